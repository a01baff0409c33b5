import { kept } from '../../base/collections';
import type { Blob, Revision } from './history';

/** A version of a file that was not written here. Without a commit, it is older than all that was read. */
export interface Source {
  readonly blob: Blob;
  readonly commit?: Revision;
}

export interface Version {
  readonly commit: string | undefined;
  readonly blob: Blob;
}

/** Follows one file back through the user's own commits, to the versions from elsewhere that it builds on. */
export class Lineage {
  private readonly touching: readonly Revision[];
  private readonly known = new Map<string, readonly Source[]>();
  private readonly accepted = new Set<Blob>();

  /** `base` is the file in the commit that was checked out at the approval. */
  constructor(
    private readonly history: ReadonlyMap<string, Revision>,
    private readonly path: string,
    base: Version,
  ) {
    this.touching = [...history.values()].filter(({ parents }) => parents.every(({ changes }) => changes.has(path)));
    // Amending or leaving one's own commit goes back to what that commit built on.
    for (const { blob } of [base, ...this.sourcesOf(base)]) this.accepted.add(blob);
    this.known.clear();
  }

  /** `onDisk` has the file's id with each kind of line end. `incoming` are the other sides of an unfinished merge. */
  ofWorkingTree(onDisk: readonly Blob[], head: Version, incoming: readonly Version[]): readonly Source[] {
    if (onDisk.some((blob) => this.accepted.has(blob))) return [];
    if (onDisk.includes(head.blob)) return this.sourcesOf(head);
    const copied = onDisk.flatMap((blob) => this.copiedFrom(blob, Infinity));
    return copied.length > 0 ? copied : this.ofOwnWork([head, ...incoming]);
  }

  private sourcesOf(start: Version): readonly Source[] {
    const { blob } = start;
    if (this.accepted.has(blob)) return [];
    const commit = this.lastChangeUpTo(start.commit);
    // Before its first commit a file is simply absent.
    if (!commit) return blob === '' && start.commit === undefined ? [] : [{ blob }];
    return kept(this.known, commit.hash, () => {
      // Amending twice within a second can give a commit its earlier hash back.
      this.known.set(commit.hash, []);
      if (!this.isOwn(commit)) return [{ blob, commit }];
      const copied = this.copiedFrom(blob, commit.making?.time ?? Infinity);
      if (copied.length > 0) return copied;
      return this.ofOwnWork(
        commit.parents.map(({ hash, changes }) => ({ commit: hash, blob: changes.get(this.path)?.before ?? blob })),
      );
    });
  }

  private lastChangeUpTo(start: string | undefined): Revision | undefined {
    const passed = new Set([start]);
    for (const hash of passed) {
      const commit = hash === undefined ? undefined : this.history.get(hash);
      const same = commit?.parents.find(({ changes }) => !changes.has(this.path));
      if (!same) return commit;
      passed.add(same.hash);
    }
    return undefined;
  }

  /** Merging a branch that forked before the approval does not bring back the version that it forked from. */
  private ofOwnWork(parents: readonly Version[]): readonly Source[] {
    const sides = parents.map((parent) => this.sourcesOf(parent));
    const all = [...new Set(sides.flat())];
    return sides.some(({ length }) => length === 0) ? all.filter(({ commit }) => commit) : all;
  }

  private isOwn({ making, stamp, subject }: Revision): boolean {
    if (!making) return false;
    // Its parent is the commit that it replaced, which is judged in its turn.
    if (making.how === 'amended') return true;
    const alike = this.touching.filter((other) => other.stamp === stamp);
    if (alike.some((other) => isFetchedBefore(other, making.time) && other.subject === subject)) return false;
    if (making.how === 'written') return true;
    return [...this.history.values()].some((other) => other.stamp === stamp && other.making?.how === 'written');
  }

  /** `checkout <commit> -- <file>`, `merge --squash` and `reset --soft` leave another's content with no trace in the reflog. */
  private copiedFrom(blob: Blob, time: number): Source[] {
    return this.touching
      .filter((commit) => isFetchedBefore(commit, time) && commit.parents[0]?.changes.get(this.path)?.after === blob)
      .slice(0, 1)
      .map((commit) => ({ blob, commit }));
  }
}

/** A later one may be the user's own commit, squashed or rebased by the host. */
function isFetchedBefore({ making, committedAt }: Revision, time: number): boolean {
  return !making && committedAt <= time;
}
