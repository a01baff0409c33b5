// What the harness needs from a build of VS Code.
import { type ChildProcess, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, existsSync, mkdtempSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Page } from 'playwright-core';
import { onLoopback } from '../loopback';
import { copyFolder } from '../scratch';
import { scratchRoot } from '../scratch-home';

export interface Launch {
  /** For files that are neither the user's nor the project's. */
  workFolder: string;
  env: NodeJS.ProcessEnv;
  trusted: boolean;
}

export interface Build {
  readonly userData: string;
  readonly extensions: string;
  /** Starts the editor on a folder or a `.code-workspace` file, and returns its first window. */
  start(target: string, launch: Launch): Promise<Page>;
  newWindow(target: string): Promise<Page>;
  stop(): Promise<void>;
}

export const viewport = { width: 1280, height: 800 };

const vsix = resolve(__dirname, '../../../mcp-latch.vsix');
const installed = new Map<string, string>();

/** Installs the packaged extension and the driver with the editor's own command line, once, and copies the result. */
export function installExtensions([command, ...args]: string[], destination: string) {
  if (existsSync(destination)) return;
  if (!installed.has(command)) {
    if (!existsSync(vsix)) throw new Error('Run `npm run package` first.');
    const folder = mkdtempSync(join(scratchRoot, 'install-'));
    const extensions = join(folder, 'extensions');
    cpSync(join(__dirname, 'driver-extension'), join(extensions, 'mcp-latch-test.driver-1.0.0'), { recursive: true });
    const options = ['--user-data-dir', folder, '--extensions-dir', extensions, '--install-extension', vsix];
    const { status, stdout, stderr } = spawnSync(...onLoopback(command, [...args, ...options]), {
      env: { HOME: folder, USERPROFILE: folder, PATH: process.env.PATH },
      shell: command.endsWith('.cmd'),
    });
    if (status !== 0) throw new Error(`The extension did not install:\n${stdout}\n${stderr}`);
    installed.set(command, extensions);
  }
  copyFolder(installed.get(command), destination);
}

const running = new Set<ChildProcess>();
process.prependListener('exit', () => running.forEach(killTree));
// A signal would skip that, and the editor is in a process group of its own.
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
  process.once(signal, () => {
    running.forEach(killTree);
    process.kill(process.pid, signal);
  });
}

/** Starts a program as the leader of a process group, so that all it starts can be ended with it. */
export function startTree(command: string, args: string[], env: NodeJS.ProcessEnv) {
  const child = spawn(command, args, {
    env,
    detached: process.platform !== 'win32',
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  running.add(child);
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (output += chunk));
  const exited = once(child, 'exit');
  return {
    /** The first group of `pattern` in what the program has printed. Throws until it is there. */
    printed(pattern: RegExp) {
      const match = pattern.exec(output);
      if (!match) throw new Error(`The editor did not print ${pattern}:\n${output}`);
      return match[1];
    },
    async stop() {
      killTree(child);
      await exited;
    },
  };
}

function killTree(child: ChildProcess) {
  running.delete(child);
  try {
    // On Windows, Node puts its children in a job that ends with it.
    if (process.platform === 'win32') child.kill();
    else process.kill(-child.pid, 'SIGKILL');
  } catch {
    // It has ended already.
  }
}

/** The address at which a server of VS Code shows a folder or a workspace file. */
export function windowUrl(port: number, target: string) {
  const kind = target.endsWith('.code-workspace') ? 'workspace' : 'folder';
  return `http://127.0.0.1:${port}/?${kind}=${encodeURIComponent(decodeURIComponent(pathToFileURL(target).pathname))}`;
}
