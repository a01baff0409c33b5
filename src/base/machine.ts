import { homedir, hostname } from 'node:os';
import { posix, win32, type PlatformPath } from 'node:path';

/** All that the product knows of the computer, passed in so that any platform's paths can be tested anywhere. */
export interface Machine {
  readonly platform: NodeJS.Platform;
  readonly home: string;
  readonly env: Readonly<Record<string, string | undefined>>;
  readonly name: string;
}

export function thisMachine(): Machine {
  return { platform: process.platform, home: homedir(), env: process.env, name: hostname() };
}

export function pathsOf(machine: Machine): PlatformPath {
  return machine.platform === 'win32' ? win32 : posix;
}

/** A path inside the store. No setting or variable of ours moves it. */
export function storePath(machine: Machine, ...segments: string[]): string {
  return pathsOf(machine).join(machine.home, '.mcp-latch', ...segments);
}

/** Holds each server's private home and packages. It is apart from the store, of which no part is ever mounted. */
export function serversFolder(machine: Machine, ...segments: string[]): string {
  return pathsOf(machine).join(machine.home, '.mcp-latch-servers', ...segments);
}
