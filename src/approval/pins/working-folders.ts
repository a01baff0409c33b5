import { clientWithId } from '../../clients';
import type { Declaration } from '../../config/model';
import type { Places } from '../../config/places';
import { foldersOf } from '../../config/workspace';
import type { Dialect } from '../../launch/dialect';
import { Resolver } from '../../launch/resolver';
import type { StartedProgram } from './pin';

/** A pin must cover what any client could make of a path. */
const dialect: Dialect = { syntaxes: ['editor', 'env', 'config', 'plugin', 'braced', 'bare'], expandsHome: true };
const folderOption = /^(?:--prefix|--dir|--directory|--project|--cwd|-C|--workspace|-w)(?:=(.+))?$/;

/** Each place that a path in an entry can mean. A relative one starts at `base`, or else at the open folder. */
export function pathsMeantBy(path: string, declaration: Declaration, places: Places, base?: string): string[] {
  const folders = foldersOf(declaration, places);
  return (folders.length > 0 ? folders : [undefined]).map((folder) => {
    // Other variables differ between the editor and a terminal, and must not move a pin.
    const variables = { PWD: folder, HOME: places.home() };
    const resolved = new Resolver(declaration, places, { dialect, folder, variables }).path(path);
    return places.paths.resolve(base ?? folder ?? places.home(), resolved);
  });
}

/** Like `pathsMeantBy`, for a program that may work in any of `folders`. */
export function pathsMeantFrom(
  folders: readonly string[],
  path: string,
  declaration: Declaration,
  places: Places,
): string[] {
  return (folders.length > 0 ? folders : [undefined]).flatMap((base) => pathsMeantBy(path, declaration, places, base));
}

/**
 * Where a program may work: the open folder, which always counts because some clients ignore `cwd`; the entry's `cwd`;
 * and any folder that `argv` selects.
 */
export function workingFolders(
  declaration: Declaration,
  places: Places,
  { argv, from }: Omit<StartedProgram, 'name'>,
): readonly string[] {
  const folders = from === undefined ? startingFolders(declaration, places) : [from];
  if (!argv.some((word) => folderOption.test(word))) return folders;
  const chosen = argv.flatMap((word, index) => {
    const option = folderOption.exec(word);
    const path = option && (option[1] ?? argv[index + 1]);
    return path ? pathsMeantFrom(folders, path, declaration, places) : [];
  });
  return [...new Set([...folders, ...chosen])];
}

function startingFolders(declaration: Declaration, places: Places): readonly string[] {
  const { clients, launch } = declaration;
  const ignoresProject = clients.length > 0 && clients.every((id) => clientWithId(id)?.ignoresProject);
  const folders = ignoresProject ? [] : foldersOf(declaration, places);
  return launch.cwd === undefined
    ? folders
    : [...new Set([...folders, ...pathsMeantBy(launch.cwd, declaration, places)])];
}

/**
 * A file that tools look for in their working folder and above it, whether or not a repository ends there. The one in
 * the home folder is the user's own.
 */
export function filesFoundFrom(folders: readonly string[], name: string, places: Places): readonly string[] {
  return places.once(`${name} above ${folders.join('\0')}`, () => {
    const searched = new Set(folders.flatMap((folder) => places.ancestors(folder)));
    searched.delete(places.home());
    return [...searched].map((folder) => places.paths.join(folder, name));
  });
}
