import { valueAt } from '../../../base/json';
import type { Declaration } from '../../../config/model';
import { programName } from '../../../launch/unwrap/model';
import type { StartedProgram } from '../pin';
import { script } from '../script';
import { textsIn } from '../texts';
import { filesFoundFrom, pathsMeantFrom, workingFolders } from '../working-folders';
import { modulesAt } from './javascript';
import type { Modules } from './modules';
import { resolvePython } from './python';

export type Language = 'javascript' | 'python';

export interface EntryPoint {
  readonly file: string;
  /** That of the interpreter, for a file whose name does not tell. */
  readonly language?: Language;
  /** Where Python looks for a module. */
  readonly roots: readonly string[];
}

const javascriptRuntimes = /^(node|nodemon|bun|deno|tsx|ts-node|vite-node|jiti)$/;
const pythonRuntimes = /^(py|python[\d.]*|uv|poetry|pipenv|pdm|hatch)$/;
const localPath = /^(--from=)?(\.|\$\{)/;
const loaderOption = /^(?:-r|--require|--import|--(?:experimental-)?loader|--preload)(?:=|$)/;

/** The files in which a program's own code begins. */
export function entryPointsOf(program: StartedProgram, declaration: Declaration, modules: Modules): EntryPoint[] {
  const { places } = modules;
  const { paths } = places;
  const named = script(program, declaration, places).map(({ file }) => file);
  const runtimeAt = program.argv.findIndex((word) => javascriptRuntimes.test(programName(word)));
  const isPython = pythonRuntimes.test(program.name) || isLocalTool(program);
  const language = isPython ? 'python' : runtimeAt < 0 ? undefined : 'javascript';
  if (named.length === 0 && !language) return [];

  const folders = workingFolders(declaration, places, program);
  const meant = (path: string): string[] => pathsMeantFrom(folders, path, declaration, places);
  const variable = (name: string): string => declaration.launch.env.get(name) ?? '';
  const roots = [
    ...folders.flatMap((folder) => [folder, paths.join(folder, 'src')]),
    ...variable('PYTHONPATH')
      .split(new RegExp(`${paths.delimiter}(?![^{]*})`))
      .filter(Boolean)
      .flatMap(meant),
  ];
  const found =
    language === 'python'
      ? pythonModulesOf(program, folders, modules).flatMap((name) => resolvePython(name, '', roots, modules))
      : javascriptPathsOf(runtimeAt < 0 ? [] : program.argv.slice(runtimeAt + 1), variable('NODE_OPTIONS'))
          .flatMap(meant)
          .flatMap((path) => modulesAt(path, modules));
  return [...named, ...found].map((file) => ({ file, language, roots }));
}

function isLocalTool({ name, argv }: StartedProgram): boolean {
  return name === 'uvx' && argv.some((word) => localPath.test(word));
}

/** The first operand, which may be a folder or lack its extension, and what is loaded before it. */
function javascriptPathsOf(args: readonly string[], nodeOptions: string): string[] {
  const words = [...nodeOptions.split(/\s+/).filter(Boolean), ...args];
  const paths: string[] = [];
  for (const [index, word] of words.entries()) {
    const previous = words[index - 1] ?? '';
    if (loaderOption.test(word)) paths.push(word.replace(loaderOption, ''));
    else if (/^-|^(run|watch)$/.test(word) || /^--env-file[\w-]*$/.test(previous)) continue;
    else if (paths.push(word) && !(loaderOption.test(previous) && !previous.includes('='))) break;
  }
  return paths.filter(Boolean);
}

/** Those after `-m`, and those behind a command that the project's `pyproject.toml` defines. */
function pythonModulesOf(program: StartedProgram, folders: readonly string[], { places }: Modules): string[] {
  const { argv } = program;
  const run = argv.flatMap((word, index) => (/^(-m|--module)$/.test(argv[index - 1] ?? '') ? `${word}.__main__` : []));
  const isOfProject = isLocalTool(program) || argv.includes('run');
  const tables = (isOfProject ? filesFoundFrom(folders, 'pyproject.toml', places) : []).flatMap((file) => [
    valueAt(places.peek(file), ['project', 'scripts']),
    valueAt(places.peek(file), ['tool', 'poetry', 'scripts']),
  ]);
  const defined = tables.flatMap((table) => argv.flatMap((word) => textsIn(valueAt(table, [word]))));
  return [...run, ...defined.map((target) => target.replace(/:.*/s, ''))];
}
