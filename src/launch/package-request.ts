import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { digest } from '../base/digest';
import { ancestorsOf } from '../base/files';
import type { Machine } from '../base/machine';
import { windowsVariable } from '../base/programs';
import { readLaunch } from '../config/launch';
import { packagesOf, type Package } from './packages';
import { unwrap } from './unwrap';
import { programName } from './unwrap/model';
import type { Option } from './unwrap/options';
import { readRun, type Run } from './unwrap/runners';

export type ManagerName = 'npm' | 'pnpm' | 'bun' | 'uv';

/** What one `npx`, `uvx` or kin is asked to fetch and start. */
export interface PackageRequest {
  readonly manager: ManagerName;
  /** The runner as it is written. */
  readonly runner: string;
  /** The server's own comes first. */
  readonly packages: readonly [Package, ...Package[]];
  readonly options: readonly Option[];
  /** The program among the packages' to start, where the command names it. */
  readonly program?: string;
  readonly args: readonly string[];
  /** Equal for two commands that ask for the same code. */
  readonly key: string;
}

const managers = new Map<string, ManagerName>([
  ['npx', 'npm'],
  ['npm', 'npm'],
  ['pnpx', 'pnpm'],
  ['pnpm', 'pnpm'],
  ['bunx', 'bun'],
  ['bun', 'bun'],
  ['uvx', 'uv'],
  ['uv', 'uv'],
]);

/** These bring in files, folders or a shell, of which an installed copy knows nothing. */
const otherInputs =
  /^(-[cCr]|--(call|shell-mode|prefix|workspaces?|dir|cwd|filter|directory|project|env-file|constraints?|overrides|with-(editable|requirements)))$/;

/** Undefined unless the command is a runner and nothing more, or one behind `cmd /c`. */
export function packageRequest(argv: readonly string[], env: Machine['env'] = {}): PackageRequest | undefined {
  const [runner = '', ...rest] = withoutCmd(argv, env);
  const name = programName(runner);
  const manager = managers.get(name);
  if (!manager) return undefined;
  const words = [{ text: runner, path: [] }, ...rest.map((text) => ({ text, path: [] }))] as const;
  const run = readRun({ name, words });
  if (!run || (name === 'uv' && !rest.includes('tool'))) return undefined;
  const [first, ...others] = packagesOf([run]);
  const args = argumentsOf(run, name === 'npm' ? rest : undefined);
  const hasOtherInput = run.options.some(({ flag }) => otherInputs.test(flag) || (flag === '-w' && manager !== 'uv'));
  if (!first || others.length + 1 < run.packages.length || !args || hasOtherInput) return undefined;
  return {
    manager,
    runner,
    packages: [first, ...others],
    options: run.options,
    program: run.command[0] === first.word ? undefined : run.command[0]?.text,
    args,
    key: digest([manager, run.packages.map(({ text }) => text)]).slice(0, 16),
  };
}

function withoutCmd(argv: readonly string[], env: Machine['env']): readonly string[] {
  const [command = '', ...args] = argv;
  if (programName(command) !== 'cmd') return argv;
  const { programs, launchers, scripts } = unwrap(readLaunch({ command, args }));
  const isPlain = launchers.length === 1 && scripts.every(({ isSimple }) => isSimple);
  const expanded = (word: string): string =>
    word.replace(/%(\w+)%/g, (whole, name: string) => windowsVariable(env, name.toUpperCase()) ?? whole);
  return isPlain ? (programs[0]?.argv.map(expanded) ?? []) : [];
}

/** Unlike the others, npm takes every option before `--` for itself, wherever it stands. */
function argumentsOf({ command }: Run, npmArgs: readonly string[] | undefined): string[] | undefined {
  if (command.length === 0) return undefined;
  const args = command.slice(1).map(({ text }) => text);
  if (!npmArgs || npmArgs.slice(0, -command.length).includes('--')) return args;
  const end = args.includes('--') ? args.indexOf('--') : args.length;
  return args.slice(0, end).some((word) => word.startsWith('-')) ? undefined : args.toSpliced(end, 1);
}

/** Whether the runner would start a copy that the project or the user has installed, and download nothing. */
export function isInstalled(
  { manager, packages: [{ name, word }], program }: PackageRequest,
  cwd: string,
  { home, env }: Pick<Machine, 'home' | 'env'>,
): boolean {
  if (word.text !== name || manager === 'pnpm') return false;
  if (manager === 'uv') {
    const data = env.APPDATA ?? env.XDG_DATA_HOME ?? join(home, '.local/share');
    return existsSync(join(env.UV_TOOL_DIR ?? join(data, 'uv/tools'), name));
  }
  const onPath = (env.PATH ?? env.Path ?? '').split(delimiter).filter(Boolean);
  const global = onPath.flatMap((folder) => [folder, join(folder, '../lib')]);
  const holds = (folder: string): boolean =>
    [name, join('.bin', program ?? name)].some((part) => existsSync(join(folder, 'node_modules', part)));
  return [...ancestorsOf(cwd), ...global].some(holds);
}
