// Files that a process keeps only while it works, and that `kill -9` leaves behind.
import { randomUUID } from 'node:crypto';
import { rmSync } from 'node:fs';
import { hostname } from 'node:os';
import { codeOf } from './errors';
import { statOf } from './files';

export const abandonedAfterMs = 30_000;

/** Names this process, and is never given twice. */
export function ownName(): string {
  return `${process.pid}_${randomUUID()}_${hostname()}`;
}

/** Removes a file if the process in `name`, which is from `ownName`, has ended or has long left the file alone. */
export function clearIfAbandoned(file: string, name: string): boolean {
  // A time far in the future is of a host whose clock is wrong, and would never grow old.
  const isOld = Math.abs(Date.now() - (statOf(file)?.mtimeMs ?? 0)) > abandonedAfterMs;
  if (!isOld && !(name.endsWith(`_${hostname()}`) && hasEnded(Number.parseInt(name)))) return false;
  rmSync(file, { force: true });
  return true;
}

export function hasEnded(pid: number): boolean {
  try {
    process.kill(pid, 0);
    return false;
  } catch (error) {
    return codeOf(error) === 'ESRCH';
  }
}
