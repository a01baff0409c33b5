// What npm, pnpm and Bun have in common.
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { PackageTree } from '../../approval/locks';
import { UserError } from '../../base/errors';
import { ancestorsOf, megabyte, readText } from '../../base/files';
import { isObject, jsonOrNothing, valueAt, type Json } from '../../base/json';
import { visible } from '../../base/visible';
import { optionsOf, programOf, withFiles, type Facts, type Job, type Manager } from './manager';

/** Of a project's settings, only what says where packages come from is followed. */
const projectSetting = /^\s*((@[^:]+:)?registry|\/\/.+|_auth\w*|ignore-scripts|legacy-peer-deps)\s*=/;
const installOptions = /^--((@.+:)?registry|\/\/.+|cache|userconfig|tag|ignore-scripts|legacy-peer-deps)$/;

/** Runs the manager on a folder as if that were the project. */
export function runManager(job: Job, folder: string, args: readonly string[], isBuild = false): Promise<string> {
  const { request } = job;
  const argv = [programOf(request), ...args, ...optionsOf(request, isBuild ? /^--ignore-scripts$/ : installOptions)];
  const lines = projectSettings(job).split(/\r?\n/);
  const npmrc = lines.filter((line) => projectSetting.test(line) && (!isBuild || line.includes('ignore-scripts')));
  return withFiles(folder, { '.npmrc': npmrc.join('\n') }, () => job.run({ argv, folder, isBuild }));
}

export function projectSettings({ cwd }: Pick<Job, 'cwd'>, name = '.npmrc'): string {
  const isRoot = (folder: string): boolean =>
    ['package.json', 'node_modules'].some((sign) => existsSync(join(folder, sign)));
  return readText(join(ancestorsOf(cwd).find(isRoot) ?? cwd, name), megabyte) ?? '';
}

/** The folder's own name is random, and must stay out of the lock file. */
export const emptyProject = { 'package.json': '{ "name": "locked", "private": true }' };

export function specsOf({ request }: Job): string[] {
  return request.packages.map(({ word }) => word.text);
}

export function packagesIn(lockFile: string | undefined, line: RegExp): PackageTree['packages'] {
  return Array.from(lockFile?.matchAll(line) ?? [], ([, name = '', version = '']) => ({ name, version }));
}

/** From what `npm view --json` and its kin print. */
export function factsIn(output: string, name: string, version: string): Facts {
  const release = [jsonOrNothing(output)].flat()[0];
  const textAt = (...path: string[]): string | undefined => [valueAt(release, path)].find(isText);
  const hasScript = ['preinstall', 'install', 'postinstall'].some((script) => textAt('scripts', script));
  return {
    publishedAt: textAt('time', version),
    publisher: textAt('_npmUser', 'name') ?? textAt('_npmUser')?.replace(/ <.*/, ''),
    hasProvenance: valueAt(release, ['dist', 'attestations']) !== undefined,
    deprecation: textAt('deprecated'),
    scripted: hasScript ? [name] : [],
  };
}

function isText(value: Json | undefined): value is string {
  return typeof value === 'string';
}

export const startFromModules: Manager['start'] = ({ request }, folder) => {
  const [modules, bin] = [join(folder, 'node_modules'), join(folder, 'node_modules/.bin')];
  const manifestIn = (path: string): Json | undefined =>
    jsonOrNothing(readText(join(path, 'package.json'), 16 * megabyte) ?? '');
  // An alias or an address is installed under another name than it was asked for by.
  const names = Object.keys([valueAt(manifestIn(folder), ['dependencies'])].find(isObject) ?? {});
  const manifests = names.map((name) => manifestIn(join(modules, name)));
  if (names.length === 0 || manifests.includes(undefined)) return undefined;
  const program = request.program ?? defaultProgram(manifests[0]);
  const isOwn = existsSync(bin) && readdirSync(bin).some((file) => file.replace(/\.(cmd|exe)$/i, '') === program);
  if (!isOwn && request.program === undefined) return undefined;
  return { argv: [isOwn ? join(bin, program) : program, ...request.args], bin };
};

/** A package's only program, or else the one that is named after it. */
function defaultProgram(manifest: Json | undefined): string {
  const [name, bin] = [[valueAt(manifest, ['name'])].find(isText) ?? '', valueAt(manifest, ['bin'])];
  const unscoped = (text: string): string => text.replace(/.*[\\/]/, '');
  const programs = isText(bin) ? { [name]: bin } : isObject(bin) ? bin : {};
  const names = Object.keys(programs).map(unscoped);
  const program = new Set(Object.values(programs)).size === 1 ? names[0] : names.find((one) => one === unscoped(name));
  if (program === undefined) throw new UserError(`The package ${visible(name)} names no one program to start.`);
  return program;
}

export const nodeSettings: Manager['settings'] = ({ home, env }) => {
  const config = env.XDG_CONFIG_HOME ?? join(home, '.config');
  const ofPnpm = ['rc', 'config.yaml', 'auth.ini'].map((name) => [`.config/pnpm/${name}`, join(config, 'pnpm', name)]);
  return {
    files: {
      ...(Object.fromEntries(ofPnpm) as Record<string, string>),
      '.npmrc': env.npm_config_userconfig ?? env.NPM_CONFIG_USERCONFIG ?? join(home, '.npmrc'),
      '.bunfig.toml': join(home, '.bunfig.toml'),
    },
    variables: /^(p?npm|bun)_config_(registry|@.+:registry|\/\/.+|_auth|token|strict_ssl|before|min\w+_age)$/i,
  };
};
