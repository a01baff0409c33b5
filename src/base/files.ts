import {
  accessSync,
  closeSync,
  constants,
  fstatSync,
  openSync,
  readdirSync,
  readSync,
  realpathSync,
  statSync,
  type Stats,
} from 'node:fs';
import { dirname, sep, type PlatformPath } from 'node:path';
import { codeOf, messageOf, unlessFailing, UserError } from './errors';

export const megabyte = 1024 * 1024;

export class UnreadableFile extends UserError {
  constructor(
    readonly file: string,
    readonly reason: string,
    readonly line = 1,
  ) {
    super(`${file}: ${reason}`);
  }
}

const reasons: Readonly<Record<string, string>> = {
  EACCES: 'permission denied',
  EPERM: 'permission denied',
  ELOOP: 'its links form a loop',
  ERR_ENCODING_INVALID_ENCODED_DATA: 'not UTF-8 text; save it as UTF-8',
};

/** Runs a file operation. A path that leads nowhere gives undefined; any other failure names the file and cause. */
export function unlessMissing<T>(file: string, operation: () => T): T | undefined {
  try {
    return operation();
  } catch (error) {
    const code = codeOf(error) ?? '';
    if (code === 'ENOENT' || code === 'ENOTDIR') return undefined;
    throw error instanceof UnreadableFile ? error : new UnreadableFile(file, reasons[code] ?? messageOf(error));
  }
}

export function unlessUnreadable<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (error instanceof UnreadableFile) return undefined;
    throw error;
  }
}

export function statOf(file: string): Stats | undefined {
  return unlessMissing(file, () => statSync(file, { throwIfNoEntry: false }));
}

/** The names in a folder, and none if it is missing. */
export function listFolder(folder: string): string[] {
  return unlessMissing(folder, () => readdirSync(folder)) ?? [];
}

export function mayAccess(path: string, mode: number): boolean {
  return unlessFailing(false, () => (accessSync(path, mode), true));
}

/** Reads a regular file of bounded size. A FIFO, a device or an endless `/proc` file can neither block nor flood us. */
export function readBytes(file: string, maxBytes: number): Buffer | undefined {
  const stats = statOf(file);
  if (!stats) return undefined;
  if (!stats.isFile()) throw new UnreadableFile(file, `not a regular file, but a ${kindOf(stats)}`);
  return unlessMissing(file, () => {
    const descriptor = openSync(file, constants.O_RDONLY | constants.O_NONBLOCK);
    try {
      const { size } = fstatSync(descriptor);
      if (size > maxBytes) throw new UnreadableFile(file, `larger than the limit of ${maxBytes / megabyte} MB`);
      const bytes = Buffer.allocUnsafe(size);
      return bytes.subarray(0, readSync(descriptor, bytes, 0, size, 0));
    } finally {
      closeSync(descriptor);
    }
  });
}

/** Like `readBytes`. A byte order mark is kept. */
export function readText(file: string, maxBytes: number): string | undefined {
  const bytes = readBytes(file, maxBytes);
  return bytes && unlessMissing(file, () => new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(bytes));
}

export function withoutByteOrderMark(text: string): string {
  return text.replace(/^\uFEFF/, '');
}

function kindOf(stats: Stats): string {
  return stats.isDirectory() ? 'folder' : stats.isFIFO() ? 'FIFO' : 'device or socket';
}

/** The one spelling of a path: links resolved, and the case that the disk holds. */
export function canonicalPath(path: string): string {
  return unlessFailing(path, () => realpathSync.native(path));
}

/** `path` and each folder above it, nearest first. */
export function ancestorsOf(path: string, paths: Pick<PlatformPath, 'dirname'> = { dirname }): string[] {
  const parent = paths.dirname(path);
  return parent === path ? [path] : [path, ...ancestorsOf(parent, paths)];
}

export function isWithin(path: string, folder: string): boolean {
  return path === folder || path.startsWith(folder.endsWith(sep) ? folder : folder + sep);
}
