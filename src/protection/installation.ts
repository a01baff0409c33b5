import { spawnSync } from 'node:child_process';
import { hash, randomUUID } from 'node:crypto';
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { megabyte, readText } from '../base/files';
import { storePath, type Machine } from '../base/machine';
import { writePrivateFile } from '../base/private-file';
import { programFile } from '../base/programs';
import { renamePatiently } from '../base/replace-file';
import { launcherPath } from '../config/wrapper';
import { batchLauncher, nodeProbe, posixLauncher, powerShellLauncher, type Runtime } from './launcher-scripts';

const notCopied = /^(extension|webview|compile-cache)\b/;
const earlierCopiesKept = 3;

/**
 * Copies this build under the store and points the launcher at it, so that it outlives an upgrade of the extension
 * and needs no Node on `PATH`. Cheap when there is nothing to do. Returns the launcher's path.
 */
export function installLauncher(machine: Machine, dist = __dirname): string {
  const scripts = readdirSync(dist).filter((file) => file.endsWith('.js') && !notCopied.test(file));
  const parts = scripts.map((file) => readFileSync(join(dist, file)));
  const copy = storePath(machine, 'lib', hash('sha256', Buffer.concat(parts)).slice(0, 16));
  if (!existsSync(copy)) copyBuild(dist, copy);

  const installation = { home: machine.home, cli: join(copy, 'cli.js'), runtime: runtimeFor(machine) };
  const isWindows = machine.platform === 'win32';
  if (isWindows) writeScript(launcherPath(machine), batchLauncher(installation));
  const forPowerShell = shellLauncherPath(machine, 'powerShell');
  if (isWindows && installation.runtime.isElectron && !existsSync(forPowerShell)) return launcherPath(machine);
  writeScript(shellLauncherPath(machine, 'posix'), posixLauncher(installation));
  if (isWindows) writeScript(forPowerShell, powerShellLauncher(installation));
  return launcherPath(machine);
}

/** Whether the launcher is there, and the copy of the build that it starts. */
export function hasLauncher(machine: Machine): boolean {
  const copy = /lib[\\/]([0-9a-f]{16})[\\/]cli\.js/.exec(readText(launcherPath(machine), megabyte) ?? '')?.[1];
  return copy !== undefined && existsSync(storePath(machine, 'lib', copy, 'cli.js'));
}

/**
 * What a shell calls. On Windows that is never the batch file, and exists only once a console Node was found. The name
 * is not `mcp-latch.ps1`, which PowerShell would prefer on `PATH`, and to which it does not pass a `--`.
 */
export function shellLauncherPath(machine: Machine, shell: 'posix' | 'powerShell'): string {
  const isScript = machine.platform === 'win32' && shell === 'powerShell';
  return storePath(machine, 'bin', isScript ? 'launcher.ps1' : 'mcp-latch');
}

/** On Windows the editor is a windowed program, below which a terminal client may get no keyboard. */
function runtimeFor({ platform, home, env }: Machine): Runtime {
  const own = { node: process.execPath, isElectron: 'electron' in process.versions };
  if (platform !== 'win32' || !own.isElectron) return own;
  const options = { cwd: home, encoding: 'utf8', timeout: 10_000, windowsHide: true } as const;
  const { status, stdout } = spawnSync(programFile('node.exe', env), ['-p', nodeProbe], options);
  return status === 0 ? { node: stdout.trim(), isElectron: false } : own;
}

function writeScript(file: string, script: string): void {
  if (readText(file, megabyte) !== script) writePrivateFile(file, script, 0o700);
}

function copyBuild(dist: string, copy: string): void {
  const copies = dirname(copy);
  mkdirSync(copies, { recursive: true, mode: 0o700 });
  // A recent copy may still be in use by a running launcher.
  const earlier = readdirSync(copies).map((name) => join(copies, name));
  earlier.sort((first, second) => statSync(second).ctimeMs - statSync(first).ctimeMs);
  for (const old of earlier.slice(earlierCopiesKept)) rmSync(old, { recursive: true, force: true });
  const draft = `${copy}.${randomUUID()}`;
  cpSync(dist, draft, { recursive: true, filter: (file) => file === dist || !notCopied.test(basename(file)) });
  // The home may hold a package.json that would make these files ES modules.
  writePrivateFile(join(draft, 'package.json'), '{}');
  try {
    renamePatiently(draft, copy, () => !existsSync(copy));
  } catch (error) {
    if (!existsSync(copy)) throw error;
  } finally {
    rmSync(draft, { recursive: true, force: true });
  }
}
