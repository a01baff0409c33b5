import * as fs from 'node:fs';
import { basename, dirname, isAbsolute, join, sep } from 'node:path';
import { UserError } from '../../base/errors';
import { canonicalPath, isWithin, megabyte, readText, statOf, unlessMissing } from '../../base/files';
import type { JsonPath } from '../../base/json';
import { replaceFile, writing } from '../../base/replace-file';

export interface EditTarget {
  readonly file: string;
  /** For a repository's file, the folders that a link may not lead out of. A user's own links are followed anywhere. */
  readonly within?: readonly string[];
  /** Where the edit is. Of a large file, only the way there is then parsed. */
  readonly focus?: JsonPath;
}

/** The file and the folders above it that did not exist before, deepest first. */
export type Created = readonly string[];

const maxBytes = 256 * megabyte;
const maxAttempts = 5;

/**
 * Replaces a file's text with what `change` makes of it; undefined stands for no file.
 * If another program writes the file meanwhile, `change` runs again on what that wrote.
 */
export function rewriteFile(target: EditTarget, change: (text: string | undefined) => string | undefined): Created {
  for (let attempt = 0; attempt < maxAttempts; attempt++) {
    const real = destinationOf(target);
    const before = readText(real, maxBytes);
    const after = change(before);
    if (after === before) return [];
    const created = missingPaths(real);
    const isUnchanged = (): boolean => destinationOf(target) === real && readText(real, maxBytes) === before;
    try {
      if (writing(target.file, () => replace(real, after, isUnchanged))) return created;
    } catch (error) {
      removeEmptyFolders(created);
      throw error;
    }
  }
  throw new UserError(`${target.file} keeps changing, so it was left as it is. Try again.`);
}

export function removeEmptyFolders(created: Created): void {
  for (const path of created) {
    if (statOf(path)?.isDirectory() && fs.readdirSync(path).length === 0) fs.rmdirSync(path);
  }
}

function replace(file: string, text: string | undefined, isUnchanged: () => boolean): boolean {
  if (text === undefined) return isUnchanged() && (fs.rmSync(file), true);
  // A rename would go through even where the user has made the file itself read-only.
  if (statOf(file)) fs.accessSync(file, fs.constants.W_OK);
  fs.mkdirSync(dirname(file), { recursive: true });
  return replaceFile(file, text, { lastLook: isUnchanged, keepsHardLinks: true });
}

function destinationOf({ file, within }: EditTarget): string {
  const real = realPathOf(file);
  if (within && !within.some((folder) => isWithin(real, canonicalPath(folder)))) {
    throw new UserError(`${file} leads out of the workspace, to ${real}, so it was left as it is.`);
  }
  return real;
}

/** Follows links even to a file that does not exist yet. A loop throws `UnreadableFile`. */
function realPathOf(path: string): string {
  const existing = unlessMissing(path, () => fs.realpathSync.native(path));
  if (existing !== undefined || dirname(path) === path) return existing ?? path;
  const folder = realPathOf(dirname(path));
  const link = unlessMissing(path, () => fs.readlinkSync(path));
  if (link === undefined) return join(folder, basename(path));
  return realPathOf(isAbsolute(link) ? link : folder + sep + link);
}

function missingPaths(path: string): string[] {
  return statOf(path) || dirname(path) === path ? [] : [path, ...missingPaths(dirname(path))];
}
