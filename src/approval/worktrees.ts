// The worktrees of one repository are one project, so a decision made in one holds in the others.
import { unlessUnreadable } from '../base/files';
import { idOf } from '../config/declarations';
import type { Declaration } from '../config/model';
import { Places } from '../config/places';
import { worktreesOf } from '../config/repository';
import { foldersOf } from '../config/workspace';
import type { Candidate } from './candidate';
import { decideWithRecord, isVersionOf, type Decided } from './decide';
import { pinsOf } from './pins';
import { consultedAmong, pinsVersion, type Pins, type StoredPin } from './pins/pin';
import { decideWithGit } from './provenance';
import { withLaterPins } from './provenance/upgrade';
import { emptyRecord, scriptSettingsOf, type Approval, type DecisionRecord } from './record';
import type { Store, Stored } from './store';

/** Where a server's verdict comes from, if not from a decision on it in this folder. */
export interface Inheritance {
  readonly worktree: string;
  /** Of the record that holds the decision. */
  readonly id: string;
  /** Whether its protection and lock are that record's too. They are until the server has a record of its own. */
  readonly hasSettings: boolean;
}

type Judged = Decided & Candidate & { readonly inherited?: Inheritance };

/** The same entry, seen from another worktree. An entry of the user's has the same id there, but other pins. */
class Twin {
  readonly declaration: Declaration;

  constructor(
    own: Declaration,
    readonly worktree: string,
    private readonly root: string,
    private readonly worktrees: readonly string[],
    private readonly places: Places,
  ) {
    const file = own.scope === 'workspace' ? this.there(own.file) : own.file;
    const folder = own.scope === 'workspace' && own.folder !== undefined ? this.there(own.folder) : own.folder;
    this.declaration = { ...own, file, folder, id: idOf({ ...own, file }) };
  }

  readonly here = (path: string): string => this.moved(path, this.worktree, this.root);
  readonly there = (path: string): string => this.moved(path, this.root, this.worktree);

  /** What a pin that was approved there stands for here. A file that both worktrees name by one path stays. */
  pinsHere(pin: StoredPin, present: Pins): StoredPin[] {
    const shared = this.there(pin.file) === pin.file ? consultedAmong([pin], present) : [];
    const moved = this.here(pin.file) === pin.file ? [] : [{ ...pin, file: this.here(pin.file) }];
    return shared.length > 0 ? [...shared, ...consultedAmong(moved, present)] : moved;
  }

  /** With the pins that the entry has among the other worktree's files. */
  look(candidate: Candidate): { candidate: Candidate; places: Places } {
    const { machine, workspace, folders, reader } = this.places;
    const create = (): Places => new Places(machine, { ...workspace, folders: folders.map(this.there) }, reader);
    const places = this.places.once(`places of ${this.root} in ${this.worktree}`, create);
    const { declaration } = this;
    return { candidate: { ...candidate, declaration, pins: pinsOf(declaration, places) }, places };
  }

  /** A worktree can lie inside another, and its files are then not the outer one's. */
  private moved(path: string, from: string, to: string): string {
    const { paths } = this.places;
    const owner = this.places.ancestors(path).find((folder) => this.worktrees.includes(folder));
    return owner === from ? paths.join(to, paths.relative(from, path)) : path;
  }
}

function twinsOf(declaration: Declaration, places: Places): Twin[] {
  if (declaration.carrier === 'launch' || declaration.elsewhere !== undefined) return [];
  return foldersOf(declaration, places).flatMap((folder) => {
    const repository = places.repository(folder);
    if (!repository) return [];
    const { root } = repository;
    const all = places.once(`worktrees of ${root}`, () =>
      unlessUnreadable(() => worktreesOf(repository, places.paths)),
    );
    return all?.filter((other) => other !== root).map((other) => new Twin(declaration, other, root, all, places)) ?? [];
  });
}

/** Of every record that can decide on this entry. */
export function recordIdsOf(declaration: Declaration, places: Places): string[] {
  return [...new Set([declaration.id, ...twinsOf(declaration, places).map((twin) => twin.declaration.id)])];
}

/** Decides by the server's own record, and where that leaves it pending, by those of the other worktrees. */
export function decideInWorktrees(
  candidate: Candidate,
  stored: Stored,
  read: (id: string) => Stored,
  store: Store,
  places: Places,
): Judged {
  const own = decideWithGit(candidate, withLaterPins(stored, candidate, store, places), places);
  const { status, formerlyApprovedAt } = own.verdict;
  // Going back to a version that was replaced here asks again, whatever another worktree still holds.
  if ((status !== 'new' && status !== 'changed') || stored.refusal !== undefined || formerlyApprovedAt) return own;

  const inherit = (twin: Twin): Judged | undefined => {
    const { id } = twin.declaration;
    const theirs = completeRecord(twin, candidate, id === candidate.declaration.id ? stored : read(id), store);
    if (!theirs) return undefined;
    const record = withInherited(stored.record, theirs, twin, candidate);
    const decided = decideWithGit(candidate, { ...stored, record }, places);
    const { baseline, status } = decided.verdict;
    // An absolute path names the other worktree's script, which is no pin here and must not have moved there.
    const leadsThere = baseline && consultedAmong(baseline.pins, candidate.pins).length < baseline.pins.length;
    if (status === 'approved' && leadsThere && !isApprovedThere(twin, candidate, theirs)) return undefined;
    return { ...decided, inherited: { worktree: twin.worktree, id, hasSettings: !stored.record } };
  };
  const all = twinsOf(candidate.declaration, places).flatMap((twin) => unlessUnreadable(() => inherit(twin)) ?? []);
  const having = (wanted: string): Judged | undefined => all.find(({ verdict }) => verdict.status === wanted);
  return having('denied') ?? having('approved') ?? (status === 'new' ? having('changed') : undefined) ?? own;
}

/** With the shared decisions, and the pins that an approval by 0.1.0 lacks, as the other worktree has them. */
function completeRecord(twin: Twin, own: Candidate, stored: Stored, store: Store): DecisionRecord | undefined {
  const { record, team } = stored;
  if (!team && !record?.approvals.some((approval) => approval.pinsVersion === undefined)) return record;
  const { candidate, places } = twin.look(own);
  return decideWithRecord(candidate, withLaterPins(stored, candidate, store, places)).record;
}

function isApprovedThere(twin: Twin, own: Candidate, record: DecisionRecord): boolean {
  const { candidate, places } = twin.look(own);
  return decideWithGit(candidate, { record }, places).verdict.status === 'approved';
}

/** The other worktree's decisions in the terms of this one, with the server's own settings if it has a record. */
function withInherited(
  own: DecisionRecord | undefined,
  theirs: DecisionRecord,
  twin: Twin,
  candidate: Candidate,
): DecisionRecord {
  const moved = (approval: Approval): Approval => ({
    ...approval,
    pinsVersion: approval.pinsVersion ?? (approval.isShared ? undefined : pinsVersion),
    pins: approval.pins.flatMap((pin) => twin.pinsHere(pin, candidate.pins)),
  });
  const isDeniedAsItIs = theirs.deniedVersions.some((version) => isVersionOf(candidate, version, theirs));
  const { protection, locking, locksAsOf, dismissals } = theirs;
  const settings = own ?? {
    ...emptyRecord(candidate.declaration),
    ...scriptSettingsOf(theirs),
    dismissals,
    locksAsOf,
    // Leave to edit a repository's file was given for the other worktree alone.
    locking: locking === 'launcher' ? undefined : locking,
    reach: theirs.reach === 'partial' ? theirs.reach : undefined,
    protection: protection && {
      ...protection,
      readPaths: protection.readPaths.map(twin.here),
      writePaths: protection.writePaths.map(twin.here),
    },
  };
  const isDenied = theirs.deniedAt !== undefined;
  return {
    ...settings,
    approvals: isDenied ? [] : theirs.approvals.map(moved),
    deniedAt: isDeniedAsItIs ? theirs.deniedAt : undefined,
    deniedVersions: [...(own?.deniedVersions ?? []), ...theirs.deniedVersions],
  };
}
