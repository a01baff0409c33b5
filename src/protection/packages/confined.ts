// A confined server's package is fetched in a sandbox of its own, so that the server then needs no network.
import { existsSync, mkdirSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { canonicalPath, isWithin, megabyte, readText } from '../../base/files';
import { serversFolder } from '../../base/machine';
import { isInstalled, type PackageRequest } from '../../launch/package-request';
import type { Locker } from '../../locking/locker';
import { managers } from '../../locking/managers';
import { programOf, type Step } from '../../locking/managers/manager';
import { projectSettings } from '../../locking/managers/node';
import { serverEnvironment, variablesNamed } from '../environment';
import { anyHost, isLocalhost } from '../network/allowlist';
import { spawnConfined } from '../sandbox/confine';
import { OwnCode } from '../sandbox/own-code';
import { findProgram } from '../sandbox/paths';
import { privateFolder, type Plan } from '../sandbox/plan';
import type { Environment, LocalStart, ProtectedServer } from '../server';
import { environmentFor, lockerOf, lookLater, requestOf } from './locked';
import type { SpawnStep, Watching } from './steps';
import { withUvCache } from './uv-run';

const cacheVariables = [
  'npm_config_cache',
  'pnpm_config_store_dir',
  'pnpm_config_cache_dir',
  'BUN_INSTALL_CACHE_DIR',
  'UV_CACHE_DIR',
];

type Server = ProtectedServer<LocalStart>;

/** For a server that a runner starts: installs its package if need be, and has the plan start that copy. */
export async function withPackages(server: Server, plan: Plan, watching: Required<Watching>): Promise<Plan> {
  const request = requestOf(server.start);
  if (!request || isLeftToRunner(server, request))
    return withUvCache(server, plan, watching, downloader(server, plan, 'uv'));
  const locked = await confinedLocker(server, plan, request, watching).start();
  lookLater(server, confinedLocker(server, plan, request, { signal: watching.signal }));
  const { tree, interpreter } = locked.copy;
  // Nothing is derived from the tree, where the server could aim a link at any file.
  const runtime = runtimeOf(server, plan, [interpreter ?? 'node', programOf(request)]);
  return {
    ...plan,
    argv: locked.argv,
    env: { ...plan.env, ...environmentFor(locked, request, plan.env) },
    read: [...plan.read, ...runtime, ...[pythonFolder(server)].filter((folder) => existsSync(folder))],
    write: [...plan.write, tree],
    spellings: [...plan.spellings, ...(interpreter ? [join(locked.bin, 'python')] : [])],
  };
}

function isLeftToRunner({ start, machine, terms }: Server, request: PackageRequest): boolean {
  return !terms && isInstalled(request, start.cwd, machine);
}

export function confinedLocker(server: Server, plan: Plan, request: PackageRequest, watching: Watching): Locker {
  return lockerOf(server, request, watching, downloader(server, plan, request.manager, request));
}

/** A step reaches any public host, but has none of the server's variables, home or granted paths. */
function downloader(
  server: Server,
  plan: Plan,
  manager: PackageRequest['manager'],
  request?: PackageRequest,
): SpawnStep {
  const { machine, start } = server;
  return ({ argv, folder, isBuild, env: own }: Step, notify) => {
    const env = { ...start.inherited, ...start.declared };
    const { files, variables } = managers[manager].settings({ home: machine.home, env });
    const home = homeBeside(folder, files);
    const texts = Object.values(files).map((file) => readText(file, megabyte) ?? '');
    const settings = [...texts, projectSettings(start), ...argv].join('\n');
    const referred = Array.from(settings.matchAll(/\$\{(\w+)\??\}/g), ([, name = '']) => [name, env[name]] as const);
    const registryEnv: Environment = { ...variablesNamed(env, variables), ...Object.fromEntries(referred) };
    const urls = [settings, ...Object.values(registryEnv)].join('\n').match(/https?:\/\/[^\s"']+/g) ?? [];
    const python = manager === 'uv' ? [privateFolder(server, 'python')] : [];
    // The user's settings may name a cache, which is out of reach here.
    const caches = cacheVariables.map((name) => [name, join(home, name)] as const);
    const base = {
      ...Object.fromEntries(caches),
      PATH: plan.env.PATH,
      HOME: home,
      TMPDIR: home,
      UV_PYTHON_INSTALL_DIR: python[0],
    };
    const [command = '', ...args] = argv;
    const step: Plan = {
      ...plan,
      argv: [findProgram(command, plan.env.PATH ?? '', start.cwd) ?? command, ...args],
      cwd: folder,
      env: { ...serverEnvironment({ ...start, declared: {} }, base), ...(!isBuild && registryEnv), ...own },
      network: {
        allowedHosts: [anyHost],
        allowLocalhost: urls.some((url) => isLocalhost(URL.parse(url)?.hostname ?? '')),
      },
      read: [
        ...plan.runtime,
        ...runtimeOf(server, plan, request ? [programOf(request), 'node'] : []),
        ...(isBuild ? [] : Object.values(files).filter((file) => existsSync(file))),
      ],
      write: [folder, home, ...python],
    };
    return spawnConfined(machine, step, notify);
  };
}

/** The user's settings are linked in, and not copied, since they may hold a token. */
function homeBeside(folder: string, settings: Readonly<Record<string, string>>): string {
  const home = join(dirname(folder), 'home');
  if (existsSync(home)) return home;
  for (const [place, file] of Object.entries(settings)) {
    mkdirSync(dirname(join(home, place)), { recursive: true, mode: 0o700 });
    if (existsSync(file)) symlinkSync(canonicalPath(file), join(home, place));
  }
  return home;
}

function runtimeOf({ machine, folders, start }: Server, plan: Plan, programs: readonly string[]): string[] {
  const code = new OwnCode(plan.env.PATH ?? '', start.cwd, [machine.home, ...folders].map(canonicalPath));
  for (const program of programs) code.addProgram(program);
  return [...code.paths].filter(
    (path) => !plan.hidden.some((folder) => isWithin(canonicalPath(path), canonicalPath(folder))),
  );
}

function pythonFolder({ machine, id }: Server): string {
  return canonicalPath(serversFolder(machine, id, 'python'));
}
