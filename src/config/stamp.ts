import { statSync, type Stats } from 'node:fs';
import { codeOf } from '../base/errors';

// A second write within one tick of the file system's clock leaves the same times; FAT's tick is two seconds.
const clockTickMs = 2000;
const tooRecent = 'too recent to rely on';
export const missing = 'missing';

/** Changes whenever the file does. Unlike mtime, ctime cannot be set back by the writer. */
export function stampOf(path: string): string {
  const stats = statsOrReason(path);
  if (typeof stats === 'string') return stats;
  if (Date.now() - stats.ctimeMs < clockTickMs) return tooRecent;
  return `${stats.dev} ${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}`;
}

export function isSameStamp(earlier: string, later: string): boolean {
  return earlier === later && later !== tooRecent;
}

export function kindOf(path: string): 'folder' | 'other' | undefined {
  const stats = statsOrReason(path);
  return typeof stats === 'string' ? undefined : stats.isDirectory() ? 'folder' : 'other';
}

function statsOrReason(path: string): Stats | string {
  try {
    return statSync(path, { throwIfNoEntry: false }) ?? missing;
  } catch (error) {
    return codeOf(error) === 'ENOTDIR' ? missing : String(codeOf(error));
  }
}
