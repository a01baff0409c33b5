import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { megabyte, readText } from '../../base/files';
import { earliest, optionsOf, programOf, readFiles, withFiles, writeFiles, type Job, type Manager } from './manager';
import {
  emptyProject,
  factsIn,
  nodeSettings,
  packagesIn,
  projectSettings,
  runManager,
  specsOf,
  startFromModules,
} from './node';

export const bun: Manager = {
  async resolve(job, folder, asOf) {
    writeFiles(folder, emptyProject);
    const limit = asOf ? [`--minimum-release-age=${secondsSince(job, asOf)}`] : [];
    const saving = ['--lockfile-only', '--save-text-lockfile', '--exact', '--no-cache', '--ignore-scripts'];
    await runBun(job, folder, ['add', ...specsOf(job), ...saving, ...limit]);
    const files = readFiles(folder, ['package.json', 'bun.lock']);
    return { files, packages: packagesIn(files['bun.lock'], /^ {4}"[^"]+": \["(@?[^@"]+)@([^"]+)"/gm), scripted: [] };
  },

  async install(job, folder, { files }) {
    writeFiles(folder, files);
    await runBun(job, folder, ['install', '--frozen-lockfile', '--linker=hoisted', '--backend=copyfile']);
    return undefined;
  },

  async facts(job, folder, version) {
    const [{ name }] = job.request.packages;
    writeFiles(folder, emptyProject);
    return factsIn(await runBun(job, folder, ['info', `${name}@${version}`, '--json']), name, version);
  },

  start(job, folder) {
    const { request, env } = job;
    const start = startFromModules(job, folder);
    const folders = (env.PATH ?? env.Path ?? '').split(delimiter);
    const hasNode = folders.some((path) => ['node', 'node.exe'].some((name) => existsSync(join(path, name))));
    const standsInForNode = !hasNode || optionsOf(request, /^(--bun|-b)$/).length > 0;
    return start && standsInForNode ? { ...start, argv: [programOf(request), '--bun', 'run', ...start.argv] } : start;
  },

  settings: nodeSettings,
};

function runBun(job: Job, folder: string, args: readonly string[]): Promise<string> {
  const settings = { 'bunfig.toml': projectSettings(job, 'bunfig.toml') };
  return withFiles(folder, settings, () => runManager(job, folder, [...args, `--cwd=${folder}`]));
}

function secondsSince(job: Job, asOf: Date): number {
  const settings = [projectSettings(job, 'bunfig.toml'), readText(join(job.home, '.bunfig.toml'), megabyte)];
  const own = settings.map((text = '') => Number(/^\s*minimumReleaseAge\s*=\s*(\d+)/m.exec(text)?.[1]));
  const limit = earliest(asOf, ...own.map((seconds) => Date.now() - seconds * 1000));
  return Math.ceil((Date.now() - limit.getTime()) / 1000);
}
