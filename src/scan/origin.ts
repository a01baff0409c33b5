import { basename, dirname } from 'node:path';
import { fingerprintOf } from '../approval/fingerprint';
import type { Commit } from '../approval/provenance/model';
import { askGitLater } from '../base/git';
import { isObject, valueAt } from '../base/json';
import type { Machine } from '../base/machine';
import type { Document } from '../config/document';
import { parseDocument } from '../config/formats';
import { inputFinder } from '../config/inputs';
import { readLaunch } from '../config/launch';
import type { Declaration } from '../config/model';

export type Origin = Commit | 'uncommitted';

const maxCommits = 20;
const maxParents = 4;

/** The commit that gave an entry its present form. Undefined where git is missing or cannot say. */
export async function originOf(declaration: Declaration, machine: Machine): Promise<Origin | undefined> {
  return findOrigin(declaration, machine).catch(() => undefined);
}

async function findOrigin(declaration: Declaration, machine: Machine): Promise<Origin | undefined> {
  const { file, path, document } = declaration;
  const git = (...args: string[]): Promise<string> => askGitLater(dirname(file), args, machine);
  const present = entryFingerprint(document, path);
  // An entry that is merged from several files has no one history.
  if (present !== fingerprintOf(declaration)) return undefined;
  const hasPresentForm = async (revision: string): Promise<boolean> => {
    const blob = /^\d+ blob (\w+)/.exec(await git('ls-tree', revision, '--', basename(file)))?.[1];
    return (
      blob !== undefined && entryFingerprint(parseDocument(file, await git('cat-file', 'blob', blob)), path) === present
    );
  };

  if (!(await hasPresentForm('HEAD'))) return 'uncommitted';
  const format = '--format=%x00%H%x00%P%x00%an%x00%aI%x00%s';
  const log = await git('rev-list', `--max-count=${maxCommits}`, format, 'HEAD', '--', basename(file));
  for (const line of log.split('\n').filter((text) => text.startsWith('\0'))) {
    const [, hash = '', parents = '', author = '', time = '', subject = ''] = line.split('\0');
    // The oldest commit of a shallow clone has no parents, and only seems to have added everything.
    if (parents === '' || Number.isNaN(Date.parse(time)) || !(await hasPresentForm(hash))) continue;
    const inherited = await Promise.all(parents.split(' ').slice(0, maxParents).map(hasPresentForm));
    if (!inherited.includes(true)) return { hash, author, time, subject };
  }
  return undefined;
}

function entryFingerprint({ value }: Document, path: Declaration['path']): string | undefined {
  const entry = valueAt(value, path);
  if (!isObject(entry)) return undefined;
  const inputs = inputFinder(valueAt(value, [...path.slice(0, -2), 'inputs']))(entry);
  return fingerprintOf({ entry, launch: readLaunch(entry), inputs });
}
