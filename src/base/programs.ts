// Windows looks for a bare program name in the working folder first, and that is often a repository.
import { lstatSync } from 'node:fs';
import { win32 } from 'node:path';
import { unlessFailing } from './errors';
import type { Machine } from './machine';

type Environment = Machine['env'];

const runnable = ['.com', '.exe', '.bat', '.cmd'];

/** Keeps cmd.exe, and so `cmd /c npx` and npm's batch files, from looking in the working folder too. */
export const pathOnlyLookup = { NoDefaultCurrentDirectoryInExePath: '1' } as const;

/**
 * The file that a command stands for on Windows. A bare name is looked for in the absolute folders of `PATH` alone.
 * If it is in none, the result is in the system folder, where starting it fails like any missing program.
 * A path is completed only if `cwd` is given.
 */
export function windowsProgram(command: string, env: Environment, cwd?: string): string {
  const extensions = windowsVariable(env, 'PATHEXT')?.toLowerCase().split(';') ?? runnable;
  const names = [command, ...extensions.map((extension) => command + extension)].filter((name) =>
    runnable.includes(win32.extname(name).toLowerCase()),
  );
  if (/[\\/:]/.test(command)) {
    if (cwd === undefined) return command;
    return names.map((name) => win32.resolve(cwd, name)).find(isPresent) ?? win32.resolve(cwd, command);
  }
  const folders = (windowsVariable(env, 'PATH') ?? '').replaceAll('"', '').split(';');
  const files = folders
    .filter((folder) => win32.isAbsolute(folder))
    .flatMap((folder) => names.map((name) => win32.join(folder, name)));
  return files.find(isPresent) ?? systemProgram(command);
}

/** What to start for a program's name on this system. */
export function programFile(name: string, env: Environment): string {
  return process.platform === 'win32' ? windowsProgram(name, env) : name;
}

/** A program of Windows itself. */
export function systemProgram(path: string): string {
  return win32.join(process.env.SystemRoot ?? 'C:\\Windows', 'System32', path);
}

export function isBatchFile(file: string): boolean {
  return /\.(cmd|bat)$/i.test(file);
}

/** Names are read in any case. Of several spellings, Node passes on the first in sort order. */
export function windowsVariable(env: Environment, name: string): string | undefined {
  const [spelling] = Object.keys(env)
    .filter((key) => key.toUpperCase() === name)
    .sort();
  return spelling === undefined ? undefined : env[spelling];
}

/** The link is not followed, since that fails for an app execution alias such as `python.exe`. */
function isPresent(file: string): boolean {
  return unlessFailing(false, () => lstatSync(file, { throwIfNoEntry: false })?.isDirectory() === false);
}
