import { unlessUnreadable } from '../../base/files';
import { valueAt } from '../../base/json';
import type { Places } from '../../config/places';
import { textsIn } from './texts';
import { filesFoundFrom } from './working-folders';

const selectorOption = /^(?:--filter(?:-prod)?|-F|--workspace|-w|--scope|workspace)(?:=(.+))?$/;
const everyPackage = /^(-r|--recursive|recursive|-ws|--workspaces|workspaces|--workspace-root)$/;
const subfolderName = /^(?!\.|node_modules$)/;
const maxDepth = 4;

/** The folders of the monorepo's packages in which a command may run a script. A selector that is no plain name means all. */
export function packagesSelectedBy(argv: readonly string[], folders: readonly string[], places: Places): string[] {
  const selectors = argv.flatMap((word, index) => {
    const option = selectorOption.exec(word);
    return option ? (option[1] ?? argv[index + 1] ?? []) : [];
  });
  const meansAll =
    argv.some((word) => everyPackage.test(word)) ||
    selectors.some((selector) => !/^(@[\w.-]+\/)?\w[\w.-]*$/.test(selector) || selector.endsWith('...')) ||
    (selectors.length === 0 && /^(turbo|lerna)$/.test(argv[0] ?? ''));
  if (!meansAll && selectors.length === 0) return [];
  const { paths } = places;
  return packagesAround(folders, places).filter((folder) => {
    const [name = ''] = textsIn(valueAt(places.peek(paths.join(folder, 'package.json')), ['name']));
    // npm also takes a folder that holds packages.
    const names = [name, name.replace(/^@.*\//, ''), paths.basename(folder), paths.basename(paths.dirname(folder))];
    return meansAll || selectors.some((selector) => names.includes(selector));
  });
}

function packagesAround(folders: readonly string[], places: Places): string[] {
  const { paths } = places;
  const declaredIn = (name: string, key: string): [string, string][] =>
    filesFoundFrom(folders, name, places).flatMap((file) =>
      textsIn(valueAt(places.peek(file), [key])).map((glob): [string, string] => [paths.dirname(file), glob]),
    );
  const declared = [
    ...declaredIn('package.json', 'workspaces'),
    ...declaredIn('pnpm-workspace.yaml', 'packages'),
    ...declaredIn('lerna.json', 'packages'),
  ].filter(([, glob]) => !glob.startsWith('!'));
  // Without a list, pnpm searches every folder.
  const globs = declared.length > 0 ? declared : folders.map((folder): [string, string] => [folder, '**']);
  const found = globs.flatMap(([root, glob]) => matching(root, glob.split('/'), places));
  return [...new Set(found)].filter((folder) => places.reader.exists(paths.join(folder, 'package.json')));
}

/** Any pattern in a step matches every name, which errs towards more packages. */
function matching(folder: string, [step, ...rest]: readonly string[], places: Places, depth = 0): string[] {
  const { paths, reader } = places;
  if (step === undefined) return [folder];
  if (!/[*?{[(]/.test(step)) return matching(paths.resolve(folder, step), rest, places, depth);
  const below = places.once(`folders in ${folder}`, () =>
    (unlessUnreadable(() => reader.list(folder, subfolderName, true)) ?? [])
      .map((name) => paths.join(folder, name))
      .filter((path) => reader.isFolder(path)),
  );
  if (step !== '**') return below.flatMap((next) => matching(next, rest, places, depth));
  const deeper = depth < maxDepth ? below.flatMap((next) => matching(next, [step, ...rest], places, depth + 1)) : [];
  return [...matching(folder, rest, places, depth), ...deeper];
}
