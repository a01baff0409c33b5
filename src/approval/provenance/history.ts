import { unlessFailing } from '../../base/errors';
import type { Commit } from './model';
import { readReflog, type Git, type Making } from './reflog';

const maxCommits = 2000;
const maxAmended = 200;

/** The id of a file's content, or '' where there is no such file. */
export type Blob = string;

export interface Revision extends Commit {
  /** Author and time of writing, which a rebase or a cherry-pick keeps. */
  readonly stamp: string;
  /** In seconds, as the commit claims it. */
  readonly committedAt: number;
  readonly making?: Making;
  /** For an amended commit, the one that it replaced. */
  readonly parents: readonly Parent[];
}

interface Parent {
  /** Undefined for the empty tree before a first commit. */
  readonly hash?: string;
  /** The files that differ. */
  readonly changes: Map<string, { readonly before: Blob; readonly after: Blob }>;
}

/**
 * The commits that lie between `base` and the tips, and those on any other branch that touch the paths.
 * Throws if there are too many.
 */
export function historyOf(
  git: Git,
  base: string | undefined,
  tips: readonly string[],
  paths: readonly string[],
): ReadonlyMap<string, Revision> {
  const { makings, commits } = readReflog(git);
  const shared = base === undefined ? '' : sharedHistory(git, [base, ...tips]);
  const excluded = (shared.match(/\w+/g) ?? []).map((hash) => `^${hash}`);
  const list = (options: readonly string[], input: readonly string[]): string[] => {
    const format = '--format=%x00%H%x00%P%x00%an%x00%ae %at%x00%ct%x00%s';
    const args = ['rev-list', '--ignore-missing', `--max-count=${maxCommits}`, format, ...options, '--stdin'];
    const lines = git(args, `${input.join('\n')}\n`).toString();
    return lines.split('\n').filter((line) => line.startsWith('\0'));
  };
  const amended = [...makings.values()].flatMap(({ replaced }) => replaced ?? []).slice(0, maxAmended);
  const between = list([], [...(base === undefined ? [] : [base]), ...tips, ...amended, ...excluded]);
  if (base !== undefined && between.length === maxCommits) throw new Error(`more than ${maxCommits} commits`);
  const others = list(
    ['--branches', '--remotes', '--tags', '--no-merges', '--full-history'],
    ['FETCH_HEAD', ...commits, ...excluded, '--', ...paths],
  );

  const revisions = new Map(
    [...others, ...between].map((line) => revisionIn(line, makings)).map((it) => [it.hash, it]),
  );
  addChanges(git, [...revisions.values()], paths);
  return revisions;
}

/** Unrelated histories share nothing, which git reports as a failure. */
function sharedHistory(git: Git, commits: readonly string[]): string {
  return unlessFailing('', () => git(['merge-base', '--octopus', ...commits]).toString());
}

function revisionIn(line: string, makings: ReadonlyMap<string, Making>): Revision {
  const [, hash = '', parents = '', author = '', stamp = '', committed = '', subject = ''] = line.split('\0');
  const making = makings.get(hash);
  const hashes = making?.replaced ? [making.replaced] : (parents.match(/\w+/g) ?? [undefined]);
  const written = new Date(Number(stamp.split(' ').at(-1)) * 1000);
  return {
    hash,
    author,
    time: (Number.isNaN(written.getTime()) ? new Date(0) : written).toISOString(),
    subject,
    stamp,
    committedAt: Number(committed),
    making,
    parents: hashes.map((parent) => ({ hash: parent, changes: new Map() })),
  };
}

function addChanges(git: Git, revisions: readonly Revision[], paths: readonly string[]): void {
  const pairs = revisions.flatMap(({ hash, parents }) => parents.map((parent) => ({ hash, parent })));
  const input = pairs.map(({ hash, parent }) => `${[hash, parent.hash].join(' ').trim()}\n`).join('');
  const args = ['diff-tree', '--stdin', '--always', '--root', '-r', '-z', '--no-renames', '--', ...pathspecOf(paths)];
  const fields = git(args, input).toString().split('\0').values();
  let index = -1;
  for (const field of fields) {
    const [, before, after] = /^:\d+ \d+ (\w+) (\w+) /.exec(field) ?? [];
    if (before === undefined || after === undefined) index += field === '' ? 0 : 1;
    else pairs[index]?.parent.changes.set(fields.next().value ?? '', { before: blobOf(before), after: blobOf(after) });
  }
  if (index !== pairs.length - 1) throw new Error('git left out a commit');
}

/** The files of a commit, by path. */
export function blobsAt(git: Git, commit: string | undefined, paths: readonly string[]): ReadonlyMap<string, Blob> {
  const tree = commit === undefined ? '' : git(['ls-tree', '-r', '-z', commit, '--', ...pathspecOf(paths)]).toString();
  return new Map([...tree.matchAll(/\d+ \w+ (\w+)\t([^\0]*)\0/g)].map(([, blob = '', path = '']) => [path, blob]));
}

/** Windows limits the length of a command line. With no paths git gives every file, which is only slower. */
function pathspecOf(paths: readonly string[]): readonly string[] {
  return paths.join(' ').length < 24_000 ? paths : [];
}

function blobOf(id: string): Blob {
  return /^0+$/.test(id) ? '' : id;
}
