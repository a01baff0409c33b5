import { spawnSync } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import type { Machine } from '../../src/base/machine';
import { launcherPath } from '../../src/config/wrapper';
import { scratchRoot } from './scratch-home';

export const cliPath = resolve(__dirname, '../../dist/cli.js');

export const isWindows = process.platform === 'win32';
export const isUnderWine = isWindows && process.env.WINEPREFIX !== undefined;

/** What every process has on Windows. */
function windowsVariables(home: string) {
  const { SystemRoot, ComSpec, PATHEXT, TEMP } = process.env;
  return {
    SystemRoot,
    ComSpec,
    PATHEXT,
    TEMP,
    APPDATA: join(home, 'AppData/Roaming'),
    LOCALAPPDATA: join(home, 'AppData/Local'),
  };
}

/** Without a filter, Node 22 on Windows misreads an accent in a path, or crashes on it. */
export function copyFolder(from: string, to: string) {
  cpSync(from, to, { recursive: true, filter: () => true });
}

/** A throw-away home and project folder. */
export class Scratch {
  readonly root = mkdtempSync(join(scratchRoot, 'case-'));
  // cmd.exe reads a batch file in another code page than we write, and splits at a space.
  readonly home = this.folder(isWindows ? 'home café' : 'home');
  readonly project = this.folder('project');
  readonly env = {
    HOME: this.home,
    USERPROFILE: this.home,
    PATH: process.env.PATH,
    ...(isWindows && windowsVariables(this.home)),
  };
  readonly machine: Machine = { platform: process.platform, home: this.home, env: this.env, name: 'test-machine' };
  readonly workspace = { folders: [this.project] };

  folder(name: string) {
    mkdirSync(join(this.root, name), { recursive: true });
    return join(this.root, name);
  }

  /** `~/x` is in the home, any other relative path in the project. */
  path(file: string) {
    return file.startsWith('~/') ? join(this.home, file.slice(2)) : resolve(this.project, file);
  }

  /** Writes text or bytes as they are and anything else as JSON. Returns the full path. */
  write(file: string, content: unknown) {
    const path = this.path(file);
    mkdirSync(dirname(path), { recursive: true });
    const isRaw = typeof content === 'string' || content instanceof Uint8Array;
    writeFileSync(path, isRaw ? content : JSON.stringify(content, null, 2));
    return path;
  }

  /** Runs the built command line in the project. */
  cli(args: string[], options = {}) {
    return spawnSync(process.execPath, [cliPath, ...args], {
      cwd: this.project,
      env: this.env,
      encoding: 'utf8',
      maxBuffer: Infinity,
      ...options,
    });
  }

  /** Runs the installed launcher as a client does, which on Windows is through cmd.exe. */
  launcher(args: string[], options = {}) {
    const all = { cwd: this.project, env: this.env, encoding: 'utf8', ...options } as const;
    if (!isWindows) return spawnSync(launcherPath(this.machine), args, all);
    const line = [launcherPath(this.machine), ...args].map((word) => `"${word}"`).join(' ');
    return spawnSync(process.env.ComSpec, ['/d', '/s', '/c', `"${line}"`], { ...all, windowsVerbatimArguments: true });
  }

  scan(...args: string[]) {
    return JSON.parse(this.cli(['scan', '--format', 'json', ...args]).stdout);
  }

  /** Approves a server as it is now, through the command line. */
  approve(nameOrId: string) {
    const { id, fingerprint, pins } = this.scan().servers.find(({ id, name }) => name === nameOrId || id === nameOrId);
    const run = this.cli(['approve', id, '--fingerprint', fingerprint, ...(pins ? ['--pins', pins] : [])]);
    if (run.status !== 0) throw new Error(run.stderr);
  }
}
