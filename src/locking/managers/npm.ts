import { isObject, jsonOrNothing, valueAt } from '../../base/json';
import { earliest, optionsOf, readFiles, writeFiles, type Job, type Manager } from './manager';
import { emptyProject, factsIn, nodeSettings, runManager, specsOf, startFromModules } from './node';

const dayMs = 86_400_000;
const quietly = ['--no-audit', '--no-fund', '--no-update-notifier', '--global=false', '--ignore-scripts'];

export const npm: Manager = {
  async resolve(job, folder, asOf) {
    writeFiles(folder, emptyProject);
    const limit = asOf ? [`--before=${(await limitOf(job, folder, asOf)).toISOString()}`] : optionsOf(job.request, own);
    const saving = ['--save', '--save-exact', '--package-lock', '--lockfile-version=3'];
    const fresh = ['--package-lock-only', '--prefer-online', '--omit-lockfile-registry-resolved'];
    await runManager(job, folder, [
      'install',
      `--prefix=${folder}`,
      ...specsOf(job),
      ...saving,
      ...fresh,
      ...quietly,
      ...limit,
    ]);
    const files = readFiles(folder, ['package.json', 'package-lock.json']);
    const installed = valueAt(jsonOrNothing(files['package-lock.json'] ?? ''), ['packages']);
    const all = Object.entries(isObject(installed) ? installed : {}).flatMap(([path, entry]) => {
      const { name = path.replace(/.*node_modules\//, ''), version, hasInstallScript } = isObject(entry) ? entry : {};
      const isPackage = path !== '' && typeof name === 'string' && typeof version === 'string';
      return isPackage ? { name, version, hasInstallScript } : [];
    });
    return {
      files,
      packages: all.map(({ name, version }) => ({ name, version })),
      scripted: all.filter(({ hasInstallScript }) => hasInstallScript).map(({ name }) => name),
    };
  },

  async install(job, folder, { files, scripted }) {
    writeFiles(folder, files);
    await runManager(job, folder, ['ci', `--prefix=${folder}`, '--package-lock', '--prefer-online', ...quietly]);
    // The lock file knows only of the scripts that the registry declares.
    const mayBuild = scripted.length > 0 || job.request.packages.some(({ source }) => source !== 'registry');
    const forbids = async (): Promise<boolean> => /^true\b/m.test(await settingsOf(job, folder, 'ignore-scripts'));
    if (mayBuild && !(await forbids()))
      await runManager(job, folder, ['rebuild', `--prefix=${folder}`, '--no-update-notifier'], true);
    return undefined;
  },

  async facts(job, folder, version) {
    const [{ name }] = job.request.packages;
    const view = ['view', `${name}@${version}`, '--json', `--prefix=${folder}`, '--no-update-notifier'];
    return factsIn(await runManager(job, folder, view), name, version);
  },

  start: startFromModules,
  settings: nodeSettings,
};

const own = /^--(before|min-release-age)$/;

function settingsOf(job: Job, folder: string, ...args: string[]): Promise<string> {
  return runManager(job, folder, ['config', 'get', ...args, `--prefix=${folder}`, '--no-update-notifier']);
}

async function limitOf(job: Job, folder: string, asOf: Date): Promise<Date> {
  const settings = await settingsOf(job, folder, 'before', 'min-release-age', ...optionsOf(job.request, own));
  const [before = '', days = ''] = [/^before=(.*)/m, /^min-release-age=(.*)/m].map((line) => line.exec(settings)?.[1]);
  return earliest(asOf, Date.parse(before), Date.now() - Number.parseFloat(days) * dayMs);
}
