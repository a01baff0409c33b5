import { orElse, readFiles, writeFiles, type Job, type Manager } from './manager';
import { emptyProject, factsIn, nodeSettings, packagesIn, runManager, specsOf, startFromModules } from './node';

const minuteMs = 60_000;
const dayMinutes = 1440;
/** A server's files keep their place from one release to the next, and a write to one stays out of pnpm's store. */
const layout = ['--config.node-linker=hoisted', '--config.package-import-method=copy'];

/** The waiting time was applied when the lock was made. */
const asLocked = [...layout, '--config.minimum-release-age=0'];

export const pnpm: Manager = {
  async resolve(job, folder, asOf) {
    writeFiles(folder, { ...emptyProject, ...workspaceOf(job) });
    const add = (...limit: string[]): Promise<string> =>
      runPnpm(job, folder, ['add', ...specsOf(job), '--lockfile-only', '--save-exact', '--ignore-scripts', ...limit]);
    const addAged = (minutes: number): Promise<string> =>
      orElse(add(`--config.minimum-release-age=${minutes}`), /ERR_PNPM_MISSING_TIME/, add);
    if (!asOf) await add();
    else {
      // It takes whole minutes.
      const age = Math.ceil((Date.now() - asOf.getTime()) / minuteMs);
      const own = Number.parseInt(await runPnpm(job, folder, ['config', 'get', 'minimumReleaseAge']));
      const waitsUnasked = async (): Promise<boolean> =>
        Number.parseInt(await runPnpm(job, folder, ['--version'])) >= 11;
      if (!Number.isNaN(own) || age >= dayMinutes || !(await waitsUnasked())) await addAged(Math.max(age, own || 0));
      // Since version 11 it prefers releases that are a day old.
      else await orElse(addAged(dayMinutes), /ERR_PNPM_NO_MATURE/, () => addAged(age));
    }
    const files = readFiles(folder, ['package.json', 'pnpm-lock.yaml', 'pnpm-workspace.yaml']);
    const packages = packagesIn(files['pnpm-lock.yaml'], /^ {2}'?(@?[^@\s]+)@(\S+?)'?:\n {4}resolution/gm);
    return { files, packages, scripted: [] };
  },

  async install(job, folder, { files }) {
    writeFiles(folder, files);
    await runPnpm(job, folder, ['install', '--frozen-lockfile', '--ignore-scripts', ...asLocked]);
    if ((await runPnpm(job, folder, ['config', 'get', 'ignore-scripts'])).trim() !== 'true')
      await runPnpm(job, folder, ['rebuild', ...asLocked], true);
    return undefined;
  },

  async facts(job, folder, version) {
    const [{ name }] = job.request.packages;
    return factsIn(await runPnpm(job, folder, ['view', `${name}@${version}`, '--json']), name, version);
  },

  start: startFromModules,
  settings: nodeSettings,
};

function runPnpm(job: Job, folder: string, args: readonly string[], isBuild?: boolean): Promise<string> {
  return runManager(job, folder, [`--dir=${folder}`, ...args], isBuild);
}

/** As under `dlx`, only the packages that the command names may run install scripts. JSON is YAML. */
function workspaceOf({ request: { packages, options } }: Job): Record<string, string> {
  const allowed = options.filter(({ flag }) => flag === '--allow-build').map(({ value }) => value.text);
  const names = [...packages.filter(({ source }) => source === 'registry').map(({ name }) => name), ...allowed];
  const allowBuilds = Object.fromEntries(names.map((name) => [name, true]));
  const settings = { packages: [], ignoreWorkspaceRootCheck: true, strictDepBuilds: false, allowBuilds };
  return { 'pnpm-workspace.yaml': JSON.stringify(settings) };
}
