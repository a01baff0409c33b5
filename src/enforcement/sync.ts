import type { Surveyor } from '../approval/survey';
import { UserError } from '../base/errors';
import type { Machine } from '../base/machine';
import { editorList, fileLists, type ClientList } from '../discovery/clients';
import type { Workspace } from '../discovery/model';
import { Places } from '../discovery/places';
import { Reader } from '../discovery/reader';
import { collisionKey, collisionsIn } from './collisions';
import { withLedger, type Collision, type Coverage, type Ledger } from './ledger';
import { readList } from './list-on-disk';
import { bringInStep, recordOf, type ListOutcome } from './list-update';
import { fileWriter, type ListWriter } from './list-writer';
import { Looks } from './looks';
import { coverageKey, Planner, withoutFolders } from './plan';

const maxLifted = 1000;

/** A list that only a running editor can write. */
export interface EditorList {
  readonly list: ClientList;
  readonly writer: ListWriter;
}

export interface SyncOptions {
  readonly ofEditor?: readonly EditorList[];
  /** For a sync that the user did not ask for, which must not put back what an undo has just removed. */
  readonly onlyIf?: 'isOn' | 'isReviewed';
  /** Leaves the other clients' files alone, which the user has not agreed to have edited. */
  readonly onlyEditor?: boolean;
}

export interface SyncResult {
  readonly lists: readonly ListOutcome[];
  readonly collisions: readonly Collision[];
  /** A change to one of these calls for another sync. */
  readonly dependsOn: readonly string[];
}

/** Brings the lists in step with the store, for this workspace and for all that caused an entry before. */
export function syncLists(
  surveyor: Surveyor,
  current: Coverage,
  { ofEditor = [], onlyIf, onlyEditor = false }: SyncOptions = {},
): Promise<SyncResult> {
  const { machine } = surveyor;
  return withLedger(machine, async (ledger, save) => {
    if (onlyIf && !ledger[onlyIf]) return { lists: [], collisions: [], dependsOn: [] };
    ledger.isOn ||= !onlyEditor;
    for (const coverage of [withoutFolders(current), current]) ledger.coverage[coverageKey(coverage)] = coverage;
    const looks = new Looks(surveyor);
    const planner = new Planner(looks, ledger);
    const { places } = looks.at(current.workspace).survey;
    const ofFiles = (onlyEditor ? [] : fileLists)
      .flatMap((list) => (list.fallback ? [list, list.fallback] : [list]))
      .map((list) => ({
        list,
        writer: fileWriter({ file: list.file(places), path: list.path }),
      }));

    const lists: ListOutcome[] = [];
    for (const { list, writer } of [...ofFiles, ...ofEditor]) {
      const file = list.file(places);
      const wanted = planner.wantedIn(list, file);
      const outcome = await bringInStep(recordOf(ledger, list, file), wanted, writer, ledger, save);
      const fault = (wanted.size > 0 ? faultOnDisk(list, machine) : undefined) ?? outcome.fault;
      lists.push({ ...outcome, fault });
      const others = ledger.collisions.filter((collision) => collision.list !== list.id);
      ledger.collisions = [...others, ...(fault === undefined ? collisionsIn(list, wanted, looks, ledger) : [])];
    }
    ledger.collisions.sort((first, second) => first.list.localeCompare(second.list));

    forgetUnused(ledger);
    const causes = ledger.lists.flatMap(({ entries }) => entries.flatMap((entry) => entry.causes));
    const ofClients = fileLists.flatMap((list) => [list.file(places), ...(list.trustFiles?.(places) ?? [])]);
    const dependsOn = [...new Set([...ofClients, ...causes.map(({ file }) => file)])];
    return { lists, collisions: ledger.collisions, dependsOn };
  });
}

/** Takes everything of ours off every list, and stops editors from putting it back until they are told to. */
export function undoLists(machine: Machine, ofEditor: readonly EditorList[] = []): Promise<ListOutcome[]> {
  return withLedger(machine, async (ledger, save) => {
    const outcomes: ListOutcome[] = [];
    for (const key of ledger.lists) {
      const record = recordOf(ledger, key, key.file);
      const writer = ofEditor.find(({ list }) => list.id === record.id)?.writer ?? fileWriter(record);
      outcomes.push(await bringInStep(record, new Map(), writer, ledger, save));
    }
    Object.assign(ledger, { isOn: false, isReviewed: false, collisions: [], lifted: [] } satisfies Partial<Ledger>);
    forgetUnused(ledger);
    return outcomes;
  });
}

/** Takes our entries off one list in an editor's settings. Returns whether the list itself was our doing. */
export function undoList(machine: Machine, id: string, workspace: Workspace, writer: ListWriter): Promise<boolean> {
  const file = editorList.file(new Places(machine, workspace, new Reader()));
  return withLedger(machine, async (ledger, save) => {
    const record = ledger.lists.find((list) => list.id === id && list.file === file);
    if (!record) return false;
    const { fault } = await bringInStep(record, new Map(), writer, ledger, save);
    if (fault !== undefined) throw new UserError(fault);
    forgetUnused(ledger);
    return record.scaffold.length > 0;
  });
}

/** Leaves these versions of unapproved servers off the lists, from the next sync on. */
export function liftBlocks(machine: Machine, versions: readonly string[]): Promise<void> {
  return withLedger(machine, (ledger) => {
    ledger.lifted = [...new Set([...versions, ...ledger.lifted])].slice(0, maxLifted);
  });
}

function faultOnDisk(list: ClientList, machine: Machine): string | undefined {
  if (!fileLists.includes(list)) return undefined;
  const places = new Places(machine, { folders: [] }, new Reader());
  return readList(list, places).fault;
}

function forgetUnused(ledger: Ledger): void {
  const used = new Set(
    ledger.lists.flatMap(({ entries }) => entries.flatMap(({ causes }) => causes.map(({ seenIn }) => seenIn))),
  );
  ledger.coverage = Object.fromEntries(Object.entries(ledger.coverage).filter(([key]) => used.has(key)));
  const current = new Set(ledger.collisions.map(collisionKey));
  ledger.announced = ledger.announced.filter((key) => current.has(key));
}
