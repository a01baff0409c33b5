import { rmSync } from 'node:fs';
import { join } from 'node:path';
import {
  digestOfTree,
  readLock,
  readLocks,
  readTree,
  writeLock,
  writeTree,
  type Lock,
  type PackageTree,
  type Release,
} from '../approval/locks';
import { UserError } from '../base/errors';
import { withLock } from '../base/lock';
import { serversFolder, type Machine } from '../base/machine';
import { visible } from '../base/visible';
import type { LockTerms } from '../scan/locking';
import { adoptEarlierData, frozenAt } from './adoption';
import { copiesIn, newCopy, type Copy } from './copies';
import { keptFolder } from './data';
import { managers } from './managers';
import type { Job, Manager } from './managers/manager';
import { notesOn, type Side } from './notes';

/** Another window may be installing a large tree. */
const patienceMs = 30 * 60_000;
const lookEveryMs = 86_400_000;

export interface LockedStart {
  readonly argv: readonly string[];
  /** Goes first on `PATH`. */
  readonly bin: string;
  readonly copy: Copy;
}

/** Everything that is done to one server's locked package. */
export class Locker {
  private readonly folder: string;
  private readonly manager: Manager;
  /** Unset for code that has no release to lock, such as a git branch. It is installed once, and nothing is stored. */
  private readonly terms: LockTerms | undefined;

  constructor(
    private readonly machine: Machine,
    private readonly id: string,
    terms: LockTerms | undefined,
    private readonly job: Job,
  ) {
    this.folder = serversFolder(machine, id);
    this.manager = managers[job.request.manager];
    this.terms = terms?.request === job.request.key ? terms : undefined;
  }

  get lock(): Lock | undefined {
    return this.terms && readLock(this.machine, this.id, this.terms.request);
  }

  /** Installs the release if it is not there, and hands it the server's data. The copy is in use until the job ends. */
  start(): Promise<LockedStart> {
    return this.alone(async () => {
      if (this.terms?.follows && this.lock) await this.follow(this.lock);
      const start = await this.installed();
      const wanted = readLocks(this.machine, this.id).flatMap(({ current, previous }) => [
        current,
        previous ?? current,
      ]);
      adoptEarlierData(this.machine, this.id, this.job);
      for (const other of copiesIn(this.folder).filter(({ name }) => name !== start.copy.name)) {
        other.giveUpData(keptFolder(this.folder));
        if (!wanted.some(({ digest }) => other.isOf(digest))) other.remove();
      }
      start.copy.use(keptFolder(this.folder), this.job.ended);
      return start;
    });
  }

  /** Installs it ahead of a launch. */
  install(): Promise<unknown> {
    return this.alone(() => this.installed());
  }

  get isLookDue(): boolean {
    const { lock, terms } = this;
    return lock !== undefined && !terms?.follows && Math.abs(Date.now() - Date.parse(lock.lookedAt)) >= lookEveryMs;
  }

  /** Asks the registry what it would install now. Other launches need not wait for that. */
  async look({ ifDue = false } = {}): Promise<void> {
    const before = await this.alone(() => {
      if (ifDue && !this.isLookDue) return undefined;
      // Noted first, so that a registry that fails is not asked at every launch.
      return this.change((lock) => ({ ...lock, lookedAt: new Date().toISOString() }));
    });
    if (!before) return;
    const current = readTree(this.machine, this.id, before.current);
    const found = await this.inScratch(async (folder) => {
      const tree = await this.manager.resolve(this.job, folder);
      if (isSame(tree, current)) return undefined;
      const side = (of: PackageTree): Side => ({ tree: of, version: this.releaseOf(of).version });
      return {
        tree,
        ...(await notesOn(side(current), side(tree), (version) => this.manager.facts(this.job, folder, version))),
      };
    });
    await this.alone(() => {
      if (this.lock?.current.digest !== before.current.digest) return;
      if (found) writeTree(this.machine, this.id, found.tree);
      const newer = found && { ...this.releaseOf(found.tree), publishedAt: found.publishedAt, notes: found.notes };
      this.change((lock) => ({ ...lock, newer }));
    });
  }

  /** Makes the newer or the previous release current, once it is installed. `digest` is of the one that was shown. */
  take(digest: string): Promise<Release> {
    return this.alone(async () => {
      const { newer, previous } = this.lock ?? {};
      const shown = [newer, previous].find((release) => release?.digest === digest);
      if (!shown) throw new UserError('Nothing was changed: another release was found meanwhile. Look at it again.');
      const current = { version: shown.version, digest };
      await this.copyOf(digest, () => readTree(this.machine, this.id, current));
      this.change((lock) => ({
        ...lock,
        current,
        previous: shown === newer ? lock.current : undefined,
        newer: undefined,
      }));
      return current;
    });
  }

  private async installed(): Promise<LockedStart> {
    const { machine, id, terms, job } = this;
    if (!terms) return this.copyOf(job.request.key, () => this.resolve());
    const { current } = this.lock ?? (await this.firstLock(terms));
    return this.copyOf(current.digest, () => readTree(machine, id, current));
  }

  /** Written before the install, which a client may cut short. */
  private async firstLock(terms: LockTerms): Promise<Lock> {
    const asOf = terms.asOf === undefined ? frozenAt(this.folder) : new Date(terms.asOf);
    const tree = await this.resolve(terms.follows ? undefined : asOf);
    const lock = {
      request: terms.request,
      current: this.releaseOf(tree),
      lookedAt: (asOf ?? new Date()).toISOString(),
    };
    writeTree(this.machine, this.id, tree);
    writeLock(this.machine, this.id, lock);
    return lock;
  }

  private resolve(asOf?: Date): Promise<PackageTree> {
    return this.inScratch((folder) => this.manager.resolve(this.job, folder, asOf));
  }

  /** As a runner would, takes the newest release at each launch. With no registry in reach, the last one runs. */
  private async follow({ current }: Lock): Promise<void> {
    try {
      const tree = await this.resolve();
      if (digestOfTree(tree) === current.digest) return;
      await this.copyOf(digestOfTree(tree), () => tree);
      writeTree(this.machine, this.id, tree);
      this.change((lock) => ({ ...lock, current: this.releaseOf(tree), previous: undefined, newer: undefined }));
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
    }
  }

  private async copyOf(digest: string, treeOf: () => PackageTree | Promise<PackageTree>): Promise<LockedStart> {
    for (const copy of copiesIn(this.folder).filter((one) => one.isOf(digest))) {
      const start = this.manager.start(this.job, copy.tree);
      if (start) return { ...start, copy };
      copy.outdate();
    }
    const tree = await treeOf();
    const copy = newCopy(this.folder, digest);
    try {
      const interpreter = await this.manager.install(this.job, copy.tree, tree);
      const start = this.manager.start(this.job, copy.tree);
      if (!start) throw new UserError(`${visible(this.job.request.packages[0].name)} has no such program to start.`);
      copy.finish(interpreter);
      return { ...start, copy };
    } catch (error) {
      copy.remove();
      throw error;
    }
  }

  private releaseOf(tree: PackageTree): Release {
    const [{ name }] = this.job.request.packages;
    return { version: tree.packages.find((one) => one.name === name)?.version ?? '', digest: digestOfTree(tree) };
  }

  private change(change: (lock: Lock) => Lock): Lock | undefined {
    const changed = this.lock && change(this.lock);
    if (changed) writeLock(this.machine, this.id, changed);
    return changed;
  }

  /** As a copy that never becomes ready, so that a later launch clears away what a kill leaves. */
  private async inScratch<T>(work: (folder: string) => Promise<T>): Promise<T> {
    const scratch = newCopy(this.folder);
    scratch.claim();
    try {
      return await work(scratch.tree);
    } finally {
      rmSync(scratch.folder, { recursive: true, force: true });
    }
  }

  private alone<T>(work: () => T | Promise<T>): Promise<T> {
    return withLock(join(this.folder, 'lock'), work, patienceMs);
  }
}

/** The same versions with other bytes are no update, but a tarball that was published again. */
function isSame(first: PackageTree, second: PackageTree): boolean {
  const [one, other] = [first, second].map(({ packages }) => packages.map(({ name, version }) => `${name}@${version}`));
  return one?.sort().join() === other?.sort().join();
}
