// Not write-file-atomic: it takes a short write on a full disk for a whole one, and has no step for a last look.
import {
  appendFileSync,
  chmodSync,
  chownSync,
  readdirSync,
  renameSync,
  rmSync,
  truncateSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { codeOf, messageOf, UserError } from './errors';
import { canonicalPath, statOf } from './files';
import { clearIfAbandoned, ownName } from './leftovers';

export interface Replacement {
  /** By default a file keeps its mode, and a new one gets the usual. */
  readonly mode?: number;
  /** Asked once the new text is safely on the disk. If it says no, the file stays as it is. */
  readonly lastLook?: () => boolean;
  /** Write into a file that has other hard links, where a rename would part it from them. */
  readonly keepsHardLinks?: boolean;
}

const draftPrefix = '.mcp-latch-draft-';
const retryDelaysMs = [10, 20, 50, 100, 200, 400, 800, 1600];
const sweptFolders = new Set<string>();

const causes: Readonly<Record<string, string>> = {
  EACCES: 'it is read-only',
  EPERM: 'it is read-only',
  EBUSY: 'another program keeps it open',
  EROFS: 'it is read-only',
  ENOSPC: 'the disk is full',
  EDQUOT: 'the disk is full',
};

/** Runs an operation that writes `path`. A failure of the system becomes a `UserError` that names the cause. */
export function writing<T>(path: string, operation: () => T): T {
  try {
    return operation();
  } catch (error) {
    const code = codeOf(error);
    if (code === undefined) throw error;
    // Node's recursive mkdir reports both of these as a missing file.
    const isHidden = code === 'ENOENT' && (error as NodeJS.ErrnoException).syscall === 'mkdir';
    const cause = isHidden ? 'it is read-only, or the disk is full' : (causes[code] ?? messageOf(error));
    throw new UserError(`${path} cannot be written: ${cause}.`);
  }
}

/** Replaces a file, or what it links to, in whole or not at all. Returns false if `lastLook` said no. */
export function replaceFile(
  path: string,
  content: string | Buffer,
  { mode, lastLook, keepsHardLinks }: Replacement = {},
): boolean {
  const file = canonicalPath(path);
  const stats = statOf(file);
  const draft = join(dirname(file), draftPrefix + ownName());
  sweep(dirname(file));
  try {
    writeFileSync(draft, content, { flag: 'wx', flush: true, mode: mode ?? (stats ? 0o600 : 0o666) });
    if (stats && process.getuid?.() === 0) chownSync(draft, stats.uid, stats.gid);
    if (stats && mode === undefined) chmodSync(draft, stats.mode);
    if (!(keepsHardLinks && stats && stats.nlink > 1)) return renamePatiently(draft, file, lastLook);
    if (lastLook?.() === false) return false;
    overwrite(file, stats.size, content.toString());
    return true;
  } finally {
    rmSync(draft, { force: true });
  }
}

/**
 * Windows refuses a rename while another program, often a virus scanner, has either file open, so it is tried again for
 * three seconds. `lastLook` is asked before each try. Returns false if it said no.
 */
export function renamePatiently(from: string, to: string, lastLook?: () => boolean): boolean {
  for (const delayMs of retryDelaysMs) {
    if (lastLook?.() === false) return false;
    try {
      renameSync(from, to);
      return true;
    } catch (error) {
      const isRefused = process.platform === 'win32' && ['EPERM', 'EACCES', 'EBUSY'].includes(codeOf(error) ?? '');
      const isReadOnly = ((statOf(to)?.mode ?? 0o200) & 0o200) === 0;
      if (!isRefused || isReadOnly) throw error;
    }
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, delayMs);
  }
  throw new UserError(`${to} cannot be written: another program keeps it open, or you may not replace it.`);
}

/** After each step the file holds the old text or the new, followed at worst by blank lines. */
function overwrite(file: string, size: number, text: string): void {
  const length = Buffer.byteLength(text);
  try {
    appendFileSync(file, '\n'.repeat(Math.max(length - size, 0)));
  } catch (error) {
    truncateSync(file, size);
    throw error;
  }
  writeFileSync(file, text + '\n'.repeat(Math.max(size - length, 0)), { flag: 'r+', flush: true });
  truncateSync(file, length);
}

/** Once for each folder, so that a thousand writes do not list it a thousand times. */
function sweep(folder: string): void {
  if (sweptFolders.has(folder)) return;
  sweptFolders.add(folder);
  try {
    for (const name of readdirSync(folder)) {
      if (name.startsWith(draftPrefix)) clearIfAbandoned(join(folder, name), name.slice(draftPrefix.length));
    }
  } catch {
    // Another user's draft in a shared folder is no reason not to write.
  }
}
