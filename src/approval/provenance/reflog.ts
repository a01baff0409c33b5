import { groupBy } from '../../base/collections';

/** Runs git in one checkout. Throws if it fails. */
export type Git = (args: readonly string[], input?: string) => Buffer;

/** How a commit came to be in this clone's own work. One that was only fetched or checked out has none. */
export interface Making {
  /** `replayed` is a copy of another commit, which may be anyone's. */
  readonly how: 'written' | 'amended' | 'replayed';
  /** In seconds. */
  readonly time: number;
  /** The commit that an amended one replaced. */
  readonly replaced?: string;
}

interface Entry {
  readonly commit: string;
  readonly ref: string;
  readonly time: number;
  readonly message: string;
}

export interface Reflog {
  readonly makings: ReadonlyMap<string, Making>;
  /** Every commit that a branch or a worktree has been at. */
  readonly commits: readonly string[];
}

const maxEntries = 20_000;
/** A stash, or a tool's checkpoint, holds the user's own edits in commits that no reflog entry made. */
const branchOrHead = /^refs\/(heads|remotes)\/|(^|\/)HEAD$/;

/** A commit's author is whatever its maker typed. The reflog is written by this clone alone, and is never fetched. */
export function readReflog(git: Git): Reflog {
  const all = entriesOf(git, '--all').filter(({ ref }) => branchOrHead.test(ref));
  const makings = new Map<string, Making>();
  for (const entries of groupBy(all, ({ ref }) => ref).values()) {
    for (const [index, { commit, time, message }] of entries.entries()) {
      const how = howOf(message);
      const replaced = how === 'amended' ? entries[index + 1]?.commit : undefined;
      if (how && (how !== 'amended' || replaced)) makings.set(commit, { how, time, replaced });
    }
  }
  return { makings, commits: [...new Set(all.map(({ commit }) => commit))] };
}

/** The commit that was checked out just before a time, if the reflog reaches back to it. */
export function headBefore(git: Git, timeMs: number): string | undefined {
  return entriesOf(git, 'HEAD').find(({ time }) => time < Math.floor(timeMs / 1000))?.commit;
}

/** Newest first. */
function entriesOf(git: Git, refs: string): Entry[] {
  const format = ['--date=unix', '--format=%H %gD %gs'];
  const log = git(['log', '--walk-reflogs', `--max-count=${maxEntries}`, ...format, refs, '--']).toString();
  return log.split('\n').flatMap((line) => {
    const [, commit, ref = '', time, message = ''] = /^(\w+) (\S+)@\{(\d+)\} (.*)$/s.exec(line) ?? [];
    return commit === undefined ? [] : { commit, ref, time: Number(time), message };
  });
}

/** Only the part before the first colon is git's own: a commit's subject may follow it. */
function howOf(message: string): Making['how'] | undefined {
  const [, action = '', rest = ''] = /^(.*?): (.*)$/s.exec(message) ?? [];
  if (/^(commit( \((initial|merge)\))?|revert)$/.test(action)) return 'written';
  if (action === 'commit (amend)') return 'amended';
  if (/^fast-forward$/i.test(rest)) return undefined;
  if (/^(cherry-pick|commit \(cherry-pick\))$/.test(action)) return 'replayed';
  if (/^(rebase|pull)\b.* \((pick|reword|edit|squash|fixup|continue|merge)\)$/.test(action)) return 'replayed';
  return /^(merge|pull)\b/.test(action) && rest.startsWith('Merge made by ') ? 'written' : undefined;
}
