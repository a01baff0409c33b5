import { isBuiltin } from 'node:module';
import { canonicalPath } from '../../../base/files';
import { isObject, valueAt, type Json } from '../../../base/json';
import { textsIn } from '../texts';
import type { Modules } from './modules';

const extensions = ['.js', '.mjs', '.cjs', '.jsx', '.ts', '.mts', '.cts', '.tsx', '.json', '.node'];
const maxExtended = 8;

// No parser is used: a match in a comment only pins one more file, whereas syntax that a parser rejects would hide all.
const imported =
  /\b(?:from|import|require(?:\.resolve)?)[\s(]{0,80}(?:\/\*[^*]{0,200}\*\/\s{0,80})?["'`]([^"'`\n]{1,300})["'`]/g;
/** As in `new Worker(new URL('./worker.js', import.meta.url))`. */
const mentioned = /["'`](\.\.?\/[^"'`\n]{1,300}\.[cm]?[jt]sx?)["'`]/g;

export function javascriptImports(text: string): string[] {
  return [...text.matchAll(imported), ...text.matchAll(mentioned)].map(([, specifier = '']) => specifier);
}

/** The files that an import in `folder` can mean, to Node, Bun, Deno or a TypeScript loader. */
export function resolveJavascript(specifier: string, folder: string, modules: Modules): string[] {
  const { places } = modules;
  const { paths } = places;
  if (/^\.\.?([\\/]|$)/.test(specifier) || paths.isAbsolute(specifier))
    return modulesAt(paths.resolve(folder, specifier.replace(/\?.*/, '')), modules);
  if (isBuiltin(specifier) || specifier.includes(':')) return [];
  return places
    .ancestors(folder)
    .filter((above) => places.isInRepository(above))
    .flatMap((above) => [...aliasesIn(above, specifier, modules), ...packageFrom(above, specifier, modules)])
    .flatMap((path) => modulesAt(path, modules));
}

/** A path may leave out the extension, name the compiled file in place of its source, or name a folder. */
export function modulesAt(path: string, modules: Modules): string[] {
  const { paths } = modules.places;
  const manifest = manifestIn(path, 'package.json', modules);
  const mains = entriesOf(manifest, '.').map((main) => paths.resolve(path, main));
  return [path, ...mains].flatMap((target) => [
    ...modules.at(target),
    ...modules.named(target.replace(/\.[cm]?jsx?$/, ''), extensions),
    ...(/\.[cm]?[jt]sx?$/.test(target) ? [] : modules.named(paths.join(target, 'index'), extensions)),
  ]);
}

function manifestIn(folder: string, name: string, modules: Modules): Json | undefined {
  const { places } = modules;
  const [file] = modules.at(folder).length > 0 ? modules.at(places.paths.join(folder, name)) : [];
  return file === undefined ? undefined : places.peek(file);
}

function aliasesIn(folder: string, specifier: string, modules: Modules): string[] {
  const { paths } = modules.places;
  const ofImportMaps = ['package.json', 'deno.json']
    .flatMap((name) => targetsIn(valueAt(manifestIn(folder, name, modules), ['imports']), specifier))
    .map((target) => paths.resolve(folder, target));
  const configs = ['tsconfig.json', 'jsconfig.json'].flatMap((name) => modules.at(paths.join(folder, name)));
  const ofCompiler: string[] = [];
  for (const file of configs) {
    const [config, from] = [modules.places.peek(file), paths.dirname(file)];
    const [baseUrl] = textsIn(valueAt(config, ['compilerOptions', 'baseUrl']));
    const targets = targetsIn(valueAt(config, ['compilerOptions', 'paths']), specifier);
    for (const target of baseUrl === undefined ? targets : [...targets, specifier])
      ofCompiler.push(paths.resolve(from, baseUrl ?? '.', target));
    for (const base of configs.length < maxExtended ? textsIn(valueAt(config, ['extends'])) : [])
      configs.push(...modules.at(paths.resolve(from, base.replace(/(\.json)?$/, '.json'))));
  }
  return [...ofImportMaps, ...ofCompiler];
}

/** A package of the workspace: the folder's own, or one that is linked into its `node_modules`. */
function packageFrom(folder: string, specifier: string, modules: Modules): string[] {
  const { paths, reader } = modules.places;
  const [, name = '', rest = ''] = /^((?:@[^/]+\/)?[^/]+)(.*)/.exec(specifier) ?? [];
  const installed = paths.join(folder, 'node_modules', name);
  const isInstalled = modules.at(paths.join(folder, 'node_modules')).length > 0 && reader.exists(installed);
  const isOwn = valueAt(manifestIn(folder, 'package.json', modules), ['name']) === name;
  const root = isOwn ? folder : isInstalled ? canonicalPath(installed) : undefined;
  if (root === undefined || isDependency(root)) return [];
  const entries = entriesOf(manifestIn(root, 'package.json', modules), `.${rest}`);
  return [`.${rest}`, ...entries].map((entry) => paths.resolve(root, entry));
}

export function isDependency(path: string): boolean {
  return /[\\/](node_modules|site-packages)[\\/]/.test(path);
}

function entriesOf(manifest: Json | undefined, subpath: string): string[] {
  const exported = valueAt(manifest, ['exports']);
  const hasSubpaths = isObject(exported) && Object.keys(exported).some((key) => key.startsWith('.'));
  const mains = subpath === '.' ? ['main', 'module'].flatMap((key) => textsIn(valueAt(manifest, [key]))) : [];
  return [...targetsIn(hasSubpaths ? exported : { '.': exported }, subpath), ...mains];
}

/** What `exports`, `imports` or `paths` makes of a name, under any condition. */
function targetsIn(map: Json | undefined, name: string): string[] {
  return Object.entries(isObject(map) ? map : {}).flatMap(([pattern, targets]) => {
    const withStar = (text: string): string => text.replace(/\/$/, '/*');
    const [start = '', end] = withStar(pattern).split('*');
    if (end === undefined) return name === pattern ? textsIn(targets) : [];
    if (!name.startsWith(start) || !name.endsWith(end)) return [];
    const middle = name.slice(start.length, name.length - end.length);
    return textsIn(targets).map((target) => withStar(target).replaceAll('*', () => middle));
  });
}
