// What a server stored before it was locked: in its runner's cache, or under another of our servers with its package.
import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { packageFile } from '../approval/locks';
import { canonicalPath, listFolder, megabyte, readText, statOf } from '../base/files';
import { serversFolder, type Machine } from '../base/machine';
import { writePrivateFile } from '../base/private-file';
import { copiesIn } from './copies';
import { filesIn, keep, keptFolder } from './data';
import type { Job } from './managers/manager';
import { nodeSettings } from './managers/node';

interface Found {
  readonly root: string;
  readonly paths: readonly string[];
  /** Where `root` is in one of our trees. */
  readonly place?: string;
}

/** Copies the latest of it, once for each server. Other clients may go on using the original. */
export function adoptEarlierData(machine: Machine, id: string, job: Omit<Job, 'run'>): void {
  const [{ ecosystem, name, source }] = job.request.packages;
  const label = source === 'registry' ? `${ecosystem}:${name}` : job.request.key;
  const holdsIt = (other: string): boolean => readText(packageFile(machine, other), megabyte) === label;
  if (holdsIt(id)) return;

  const folder = canonicalPath(serversFolder(machine, id));
  const inCache = ecosystem === 'npm' ? inNpmCache : inUvCache;
  const others = (): Found[] => [
    ...inCache(canonicalPath(ecosystem === 'npm' ? npmCache(job) : uvCache(job)), name),
    ...listFolder(serversFolder(machine))
      .filter(holdsIt)
      .flatMap((other) => inServer(canonicalPath(serversFolder(machine, other)))),
  ];
  // A server that 0.1.0 confined had a cache of its own.
  const own = latestOf(inCache(join(folder, 'packages', ecosystem === 'npm' ? 'npm' : 'uv'), name));
  const found = own ?? latestOf(others());
  if (found) keep(found.root, found.paths, keptFolder(folder), 'copy', found.place);
  writePrivateFile(packageFile(machine, id), label);
  if (source === 'registry' && frozenAt(folder))
    for (const former of ['fetched', 'packages']) rmSync(join(folder, former), { recursive: true, force: true });
}

/** When 0.1.0 fetched a confined server's package, which has stayed at that release since. */
export function frozenAt(serverFolder: string): Date | undefined {
  const stamps = join(serverFolder, 'fetched');
  return listFolder(stamps).map((stamp) => statOf(join(stamps, stamp))?.mtime)[0];
}

function latestOf(all: readonly Found[]): Found | undefined {
  const timeOf = ({ root, paths }: Found): number =>
    paths.reduce((latest, path) => Math.max(latest, statOf(join(root, path))?.mtimeMs ?? 0), 0);
  return all.filter(({ paths }) => paths.length > 0).sort((first, second) => timeOf(second) - timeOf(first))[0];
}

function inServer(folder: string): Found[] {
  const kept = keptFolder(folder);
  const inCopies = copiesIn(folder).map((copy) => ({ root: copy.tree, paths: copy.data() }));
  return [{ root: kept, paths: [...filesIn(kept).keys()] }, ...inCopies];
}

function npmCache(job: Omit<Job, 'run'>): string {
  const { home, env } = job;
  const settings = readText(nodeSettings(job).files['.npmrc'] ?? '', megabyte) ?? '';
  const set = env.npm_config_cache ?? env.NPM_CONFIG_CACHE ?? /^\s*cache\s*=\s*(.*\S)/m.exec(settings)?.[1];
  const usual = env.LOCALAPPDATA === undefined ? join(home, '.npm') : join(env.LOCALAPPDATA, 'npm-cache');
  return set?.replace(/^~/, () => home) ?? usual;
}

function uvCache({ home, env }: Omit<Job, 'run'>): string {
  if (env.LOCALAPPDATA !== undefined) return env.UV_CACHE_DIR ?? join(env.LOCALAPPDATA, 'uv/cache');
  return env.UV_CACHE_DIR ?? join(env.XDG_CACHE_HOME ?? join(home, '.cache'), 'uv');
}

/** npm writes its hidden lock file when all else is installed. */
function inNpmCache(cache: string, name: string): Found[] {
  return listFolder(join(cache, '_npx')).flatMap((install) => {
    const root = join(cache, '_npx', install, 'node_modules');
    const installedAt = existsSync(join(root, name)) ? statOf(join(root, '.package-lock.json'))?.mtimeMs : undefined;
    return installedAt ? { root, paths: [...filesIn(root, installedAt).keys()], place: 'node_modules' } : [];
  });
}

/** uv writes a package's `RECORD` when the rest of it is installed. */
function inUvCache(cache: string, name: string): Found[] {
  return listFolder(join(cache, 'archive-v0')).flatMap((archive) => {
    const root = join(cache, 'archive-v0', archive);
    if (!existsSync(join(root, 'pyvenv.cfg'))) return [];
    const libraries = ['Lib', ...listFolder(join(root, 'lib')).map((python) => `lib/${python}`)];
    const records = libraries
      .map((library) => join(root, library, 'site-packages'))
      .flatMap((site) => listFolder(site).map((entry) => ({ entry, record: statOf(join(site, entry, 'RECORD')) })));
    if (!records.some(({ entry }) => entry.toLowerCase().startsWith(`${name.replaceAll('-', '_')}-`))) return [];
    const installedAt = Math.max(...records.map(({ record }) => record?.mtimeMs ?? 0));
    const paths = [...filesIn(root, installedAt).keys()].filter((path) => path.includes('/site-packages/'));
    return { root, paths, place: 'venv' };
  });
}
