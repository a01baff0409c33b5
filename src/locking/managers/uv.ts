import { existsSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { megabyte, readText } from '../../base/files';
import {
  earliest,
  optionsOf,
  orElse,
  programOf,
  readFiles,
  StepFailed,
  writeFiles,
  type Job,
  type Manager,
} from './manager';

const bin = process.platform === 'win32' ? 'Scripts' : 'bin';
const suffix = process.platform === 'win32' ? '.exe' : '';
const generalOptions = /^--(native-tls|system-certs|allow-insecure-host|config-file|no-config|cache-dir|offline)$/;
const indexOptions = /^(-[if]|--((default-|no-)?index|(extra-)?index-url|index-strategy|find-links|keyring-provider))$/;
const unitsMs = { hour: 3_600_000, day: 86_400_000, week: 604_800_000 };

export const uv: Manager = {
  async resolve(job, folder, asOf) {
    const specs = job.request.packages.map(({ word, source }) =>
      source === 'registry' ? word.text.replace(/@latest$/, '').replace(/@(?=\d)/, '==') : word.text,
    );
    writeFiles(folder, { 'requirements.in': specs.join('\n') });
    const attempt = async (python: readonly string[]): Promise<unknown> => {
      await runUv(job, folder, ['venv', 'venv', '--clear', '--no-project', ...python]);
      const locking = ['--generate-hashes', '--refresh', '--upgrade', '--output-file=requirements.txt'];
      const compile = (...limit: string[]): Promise<string> => compileIn(job, folder, [...locking, ...limit]);
      const own = optionsOf(job.request, /^--exclude-newer$/);
      const limit = asOf && limitOf(job, asOf);
      if (!limit) return compile(...own);
      return orElse(compile(`--exclude-newer=${limit.toISOString()}`), /is missing an upload date/, compile);
    };
    const asked = optionsOf(job.request, /^(-p|--python)$/);
    await attempt(asked).catch((error: unknown) => {
      // Like uvx, turn to a newer Python if the package needs one.
      const least = error instanceof StepFailed && /Python ?(>=\d+\.\d+)/.exec(error.output)?.[1];
      if (!least || asked.length > 0) throw error;
      return attempt([`--python=${least}`]);
    });
    const python = /^version_info = (\d+\.\d+)/m.exec(readText(join(folder, 'venv/pyvenv.cfg'), megabyte) ?? '')?.[1];
    const files = { ...readFiles(folder, ['requirements.txt']), '.python-version': python ?? '' };
    const lines = readText(join(folder, 'requirements.txt'), 32 * megabyte)?.matchAll(/^([\w.-]+)==(\S+)/gm) ?? [];
    return { files, packages: Array.from(lines, ([, name = '', version = '']) => ({ name, version })), scripted: [] };
  },

  async install(job, folder, { files }) {
    writeFiles(folder, files);
    const [asked = `--python=${files['.python-version'] ?? ''}`] = optionsOf(job.request, /^(-p|--python)$/);
    await runUv(job, folder, ['venv', 'venv', '--no-project', asked]);
    // Asked now, before any code of the package could change the link.
    const interpreter = realpathSync(join(folder, 'venv', bin, `python${suffix}`));
    const isHashed = job.request.packages.every(({ source }) => source === 'registry');
    const exactly = [...(isHashed ? ['--require-hashes'] : []), '--link-mode=copy', '--python=venv'];
    await runUv(job, folder, ['pip', 'sync', 'requirements.txt', ...exactly, ...optionsOf(job.request, indexOptions)]);
    return interpreter;
  },

  async facts(job, folder, version) {
    const [{ name }] = job.request.packages;
    writeFiles(folder, { 'requirements.in': `${name}==${version}` });
    const packages = (await compileIn(job, folder, ['--format=pylock.toml'])).split('[[packages]]').slice(1);
    const nameOf = (entry: string): string => /^name = "(.*)"/m.exec(entry)?.[1] ?? '';
    return {
      publishedAt: /upload-time = ([\w:.-]+)/.exec(packages.find((entry) => nameOf(entry) === name) ?? '')?.[1],
      // One with no wheel is built here, by its own code.
      scripted: packages.filter((entry) => !/^wheels = /m.test(entry)).map(nameOf),
    };
  },

  start({ request }, folder) {
    const programs = join(folder, 'venv', bin);
    if (!existsSync(join(programs, `python${suffix}`))) return undefined;
    const [{ word, name, source }] = request.packages;
    const written =
      source === 'registry' ? (/^[\w.-]+/.exec(word.text)?.[0] ?? name) : /([\w-]+)(\.git)?(@.*)?$/.exec(name)?.[1];
    const names = request.program === undefined ? [written ?? name, name] : [request.program.replace(/@.*/, '')];
    const own = names.map((one) => join(programs, one + suffix)).find((file) => existsSync(file));
    const program = own ?? request.program;
    return program === undefined ? undefined : { argv: [program, ...request.args], bin: programs };
  },

  settings: (job) => ({
    files: { '.config/uv/uv.toml': settingsFile(job) },
    variables: /^UV_((DEFAULT_|EXTRA_)?INDEX\w*|PYTHON(_INSTALL_MIRROR)?|NATIVE_TLS|INSECURE_HOST|EXCLUDE_NEWER)$/,
  }),
};

function settingsFile({ home, env }: Pick<Job, 'home' | 'env'>): string {
  return env.UV_CONFIG_FILE ?? join(env.APPDATA ?? env.XDG_CONFIG_HOME ?? join(home, '.config'), 'uv/uv.toml');
}

function runUv({ request, run }: Job, folder: string, args: readonly string[]): Promise<string> {
  const argv = [programOf(request), `--directory=${folder}`, ...args, ...optionsOf(request, generalOptions)];
  return run({ argv, folder });
}

function compileIn(job: Job, folder: string, args: readonly string[]): Promise<string> {
  const own = [...optionsOf(job.request, indexOptions), ...optionsOf(job.request, /^--(prerelease|resolution)$/)];
  const plainly = ['--python=venv', '--no-header', '--no-annotate'];
  return runUv(job, folder, ['pip', 'compile', 'requirements.in', ...plainly, ...own, ...args]);
}

/** Undefined where the user has a limit of their own that we cannot compare with ours. */
function limitOf(job: Job, asOf: Date): Date | undefined {
  const own =
    optionsOf(job.request, /^--exclude-newer$/)[0]?.replace(/.*?=/, '') ??
    job.env.UV_EXCLUDE_NEWER ??
    /^exclude-newer\s*=\s*["'](.*)["']/m.exec(readText(settingsFile(job), megabyte) ?? '')?.[1];
  if (own === undefined) return asOf;
  const [, count, unit] = /^(\d+) ?(hour|day|week)s?$/.exec(own) ?? [];
  const time = unit ? Date.now() - Number(count) * unitsMs[unit as keyof typeof unitsMs] : Date.parse(own);
  return unit || /^\d{4}-/.test(own) ? earliest(asOf, time) : undefined;
}
