// `uv run --with`, and any other use of uv that has no copy to start: uv fills a cache first, and then runs offline.
import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { digest } from '../../base/digest';
import { megabyte, readText } from '../../base/files';
import { withLock } from '../../base/lock';
import { serversFolder } from '../../base/machine';
import { withoutCredentials } from '../../locking/managers/manager';
import { uv } from '../../locking/managers/uv';
import { variablesNamed } from '../environment';
import { privateFolder, type Plan } from '../sandbox/plan';
import type { LocalStart, ProtectedServer } from '../server';
import { runStep, type SpawnStep, type Watching } from './steps';

const takesValue =
  /^(-[pwicfP]|--(from|with(-editable|-requirements)?|python|(default-)?index|(extra-)?index-url|index-strategy|find-links|constraints?|overrides?|prerelease|resolution|exclude-newer|(refresh|upgrade|reinstall)-package|directory|project|env-file|config-file|cache-dir|python-preference|allow-insecure-host))$/;

export async function withUvCache(
  server: ProtectedServer<LocalStart>,
  plan: Plan,
  watching: Watching,
  spawn: SpawnStep,
): Promise<Plan> {
  const { machine, start } = server;
  const argv = fetchCommand(plan.argv);
  if (!argv) return plan;
  const folder = join(dirname(privateFolder(server, 'home')), 'packages');
  const env = { ...start.inherited, ...start.declared };
  const { files, variables } = uv.settings({ home: machine.home, env });
  const publicSettings = join(folder, 'uv.toml');
  const common = {
    UV_CACHE_DIR: join(folder, 'uv'),
    UV_TOOL_DIR: join(folder, 'uv-tools'),
    UV_PYTHON_INSTALL_DIR: join(folder, 'python'),
  };

  // The stamp is out of the server's reach, so the server cannot bring about a download.
  const stamp = join(stampsFolder(server), digest(argv));
  const download = async (): Promise<void> => {
    if (existsSync(stamp)) return;
    // Nothing that the server left behind may run while there is a network.
    for (const stale of [stampsFolder(server), folder]) {
      rmSync(stale, { recursive: true, force: true });
      mkdirSync(stale, { mode: 0o700 });
    }
    const settings = Object.values(files).map((file) => readText(file, megabyte) ?? '');
    writeFileSync(publicSettings, withoutCredentials(settings.join('\n')));
    if (argv.length > 0) await runStep({ argv, folder, env: common }, spawn, watching);
    writeFileSync(stamp, '');
  };
  if (!existsSync(stamp)) await withLock(serversFolder(machine, server.id, 'lock'), download);

  // The cache is keyed by index, so the server must still know its address.
  const publicEnv = Object.entries(variablesNamed(env, variables))
    .filter(([name]) => !/_(USERNAME|PASSWORD)$/.test(name))
    .map(([name, value = '']) => [name, withoutCredentials(value)] as const);
  // A project's own environment is read-only here, and is used as its user last synced it.
  const offline = {
    ...Object.fromEntries(publicEnv),
    ...common,
    UV_OFFLINE: '1',
    UV_NO_SYNC: '1',
    UV_CONFIG_FILE: publicSettings,
  };
  return { ...plan, env: { ...plan.env, ...offline }, write: [...plan.write, folder] };
}

/** Makes the next start fetch again. */
export function forgetUvCache(server: Pick<ProtectedServer, 'machine' | 'id'>): void {
  rmSync(stampsFolder(server), { recursive: true, force: true });
}

function stampsFolder({ machine, id }: Pick<ProtectedServer, 'machine' | 'id'>): string {
  return serversFolder(machine, id, 'fetched');
}

/** The command that fetches what `uvx …`, `uv tool run …` or `uv run --with …` needs. Empty if that is nothing. */
function fetchCommand([program = '', ...args]: readonly string[]): string[] | undefined {
  if (!/^uvx?$/.test(basename(program))) return undefined;
  const verbAt = splitAtCommand(args, takesValue).options.length;
  const verb = basename(program) === 'uvx' ? [] : args.slice(verbAt, verbAt + (args[verbAt] === 'tool' ? 2 : 1));
  const { options, command } = splitAtCommand(verb.length === 0 ? args : args.slice(verbAt + verb.length), takesValue);
  if (command === undefined || (verb.length > 0 && verb.at(-1) !== 'run')) return undefined;
  const nothing = ['python', '-S', '-c', ''];
  if (verb[0] !== 'run') {
    const from = options.some((option) => /^--from(=|$)/.test(option)) ? [] : ['--from', command];
    return [program, ...verb, ...options, ...from, ...nothing];
  }
  const extras = options.flatMap((option, index) => {
    const isExtra = /^(-w|-p|--with|--python|--(default-)?index(-url)?)(=|$)/.test(option);
    return isExtra ? options.slice(index, index + (option.includes('=') ? 1 : 2)) : [];
  });
  return extras.length === 0 ? [] : [program, 'run', '--no-project', ...extras, ...nothing];
}

/** Splits a runner's arguments at the first one that is neither an option nor an option's value. */
function splitAtCommand(args: readonly string[], takesValue: RegExp): { options: string[]; command?: string } {
  let index = 0;
  while (args[index]?.startsWith('-')) index += takesValue.test(args[index] ?? '') ? 2 : 1;
  return { options: args.slice(0, index).filter((option) => option !== '--'), command: args[index] };
}
