import { spawn } from 'node:child_process';
import { hash, randomUUID } from 'node:crypto';
import {
  chmodSync,
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
} from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { bytecodeFolder } from '../base/bytecode';
import { megabyte, readText } from '../base/files';
import { storePath, type Machine } from '../base/machine';
import { writePrivateFile } from '../base/private-file';
import { launcherPath } from '../discovery/wrapper';
import type { Environment } from './server';

/** A relay allocates little and spends its time in native code, so V8's compilers and a large heap only cost memory. */
export const relayNodeOptions = [
  '--max-semi-space-size=1',
  '--minor-gc-task-trigger=30',
  '--no-opt',
  '--no-maglev',
  '--no-sparkplug',
  '--regexp-interpret-all',
  '--single-threaded-gc',
  // For one collection after the start, which also drops the code that only the decision needed.
  '--expose-gc',
  '--bytecode-old-age=1',
  // Formatting a date, even in UTC, would load ICU's time zones.
  '--no-icu-timezone-data',
];
/** Variables of a wrapped entry that would act on the launcher itself. It sets them aside for the server. */
const setAside = ['NODE_OPTIONS', 'OPENSSL_CONF', 'HOME', 'USERPROFILE'];
const asidePrefix = 'MCP_LATCH_ASIDE_';
const editorOnly = /^(extension|webview)\b/;
const earlierCopiesKept = 3;

/**
 * Copies this build under the store and points the launcher at it, so that it outlives an upgrade of the extension
 * and needs no Node on `PATH`. Cheap when there is nothing to do. Returns the launcher's path.
 */
export function installLauncher(machine: Machine, dist = __dirname): string {
  const scripts = readdirSync(dist).filter((file) => file.endsWith('.js') && !editorOnly.test(file));
  const parts = scripts.map((file) => readFileSync(join(dist, file)));
  const copy = storePath(machine, 'lib', hash('sha256', Buffer.concat(parts)).slice(0, 16));
  if (!existsSync(copy)) copyBuild(dist, copy);
  for (const options of [[], relayNodeOptions])
    if (!existsSync(bytecodeFolder(copy, options))) precompile(copy, options);

  const launcher = launcherPath(machine);
  const script = launcherScript(machine, process.execPath, join(copy, 'cli.js'), 'electron' in process.versions);
  if (readText(launcher, megabyte) !== script) {
    const draft = `${launcher}.${randomUUID()}`;
    writePrivateFile(draft, script);
    chmodSync(draft, 0o700);
    renameSync(draft, launcher);
  }
  return launcher;
}

export function launcherScript({ platform, home }: Machine, node: string, cli: string, isElectron: boolean): string {
  const options = relayNodeOptions.join(' ');
  if (platform === 'win32') {
    const quote = (text: string): string => `"${text.replaceAll('%', '%%')}"`;
    return [
      '@echo off',
      'setlocal',
      ...(isElectron ? ['set ELECTRON_RUN_AS_NODE=1'] : []),
      'if not "%~1"=="run" goto start',
      ...setAside.flatMap((name) => [`set "${asidePrefix}${name}=%${name}%"`, `set "${name}="`]),
      `set ${quote(`USERPROFILE=${home}`)}`,
      ':start',
      `${quote(node)} ${quote(cli)} %*`,
      '',
    ].join('\r\n');
  }
  const quote = (text: string): string => `'${text.replaceAll("'", "'\\''")}'`;
  return `#!/bin/sh
# Written by MCP Latch, which replaces it when it is upgraded.
node=${quote(node)}
[ -x "$node" ] || { echo "mcp-latch: $node is gone. Open the editor, or run mcp-latch protect again." >&2; exit 2; }
${isElectron ? 'export ELECTRON_RUN_AS_NODE=1\n' : ''}[ "$1" = run ] || exec "$node" ${quote(cli)} "$@"
export ${setAside.map((name) => `${asidePrefix}${name}="$${name}"`).join(' ')}
unset ${setAside.join(' ')}
HOME=${quote(home)} exec "$node" ${options} ${quote(cli)} "$@"
`;
}

/** The environment as the client gave it to the launcher. */
export function clientEnvironment(env: Environment): Environment {
  const restored = setAside
    .filter((name) => env[asidePrefix + name])
    .map((name) => [name, env[asidePrefix + name]] as const);
  return { ...env, ...Object.fromEntries(restored) };
}

/** The launcher works without bytecode too, so this runs beside us and may fail. */
function precompile(copy: string, nodeOptions: readonly string[]): void {
  const env = { ELECTRON_RUN_AS_NODE: '1' };
  spawn(process.execPath, [...nodeOptions, join(copy, 'precompile.js')], {
    env,
    stdio: 'ignore',
    windowsHide: true,
  }).on('error', () => undefined);
}

function copyBuild(dist: string, copy: string): void {
  const copies = dirname(copy);
  mkdirSync(copies, { recursive: true, mode: 0o700 });
  // A recent copy may still be in use by a running launcher.
  const earlier = readdirSync(copies).map((name) => join(copies, name));
  earlier.sort((first, second) => statSync(second).ctimeMs - statSync(first).ctimeMs);
  for (const old of earlier.slice(earlierCopiesKept)) rmSync(old, { recursive: true, force: true });
  const draft = `${copy}.${randomUUID()}`;
  cpSync(dist, draft, { recursive: true, filter: (file) => file === dist || !editorOnly.test(basename(file)) });
  // The home may hold a package.json that would make these files ES modules.
  writePrivateFile(join(draft, 'package.json'), '{}');
  try {
    renameSync(draft, copy);
  } catch (error) {
    rmSync(draft, { recursive: true });
    if (!existsSync(copy)) throw error;
  }
}
