import { UserError } from '../../base/errors';
import type { Machine } from '../../base/machine';
import { allLists, editorList, fileLists } from '../../clients';
import type { Workspace } from '../../config/model';
import { Places } from '../../config/places';
import { withLedger, type Collision, type Ledger, type Viewpoint } from '../../edits/ledger';
import type { Scanner } from '../../scan/scanner';
import { Snapshots } from '../snapshots';
import { collisionKey, collisionsIn } from './collisions';
import { recoverLists } from './list-marks';
import { readList } from './list-on-disk';
import { bringInStep, recordOf, type ListOutcome } from './list-update';
import { fileWriter, type ListWriter } from './list-writer';
import { Planner, viewpointKey, withoutFolders, type WantedEntry } from './plan';

const maxLifted = 1000;

export interface ListsWanted {
  /** Whether the clients' files are to hold our entries, be rid of them, or be left to another window or command. */
  readonly files: 'keep' | 'clear' | 'leave';
  /** VS Code's own list, which only a running editor can write. */
  readonly setting?: { readonly writer: ListWriter; readonly keeps: boolean };
}

export interface ListsResult {
  readonly lists: readonly ListOutcome[];
  readonly collisions: readonly Collision[];
  /** A change to one of these calls for another look. */
  readonly dependsOn: readonly string[];
}

/** Brings the lists in step with the store, for this workspace and all that caused an entry before. Dry without `save`. */
export async function reconcileLists(
  scanner: Scanner,
  { workspace, editor }: Viewpoint,
  { files, setting }: ListsWanted,
  ledger: Ledger,
  save?: () => void,
): Promise<ListsResult> {
  ledger.isOn ||= files === 'keep';
  const snapshots = new Snapshots(scanner);
  const { places } = snapshots.at(workspace);
  const ofClients = fileLists.flatMap((list) => [list.file(places), ...(list.trustFiles?.(places) ?? [])]);
  const current = { workspace: { ...workspace, moved: places.moved }, editor };
  for (const viewpoint of [withoutFolders(current), current]) ledger.coverage[viewpointKey(viewpoint)] = viewpoint;

  const planner = new Planner(snapshots, ledger);
  const placesOf = (viewpoint: Viewpoint): Places => new Places(scanner.machine, viewpoint.workspace);
  const lists: ListOutcome[] = [];
  for (const list of allLists) {
    if (list.isEditorSetting ? !setting : files === 'leave') continue;
    const isKept = list.isEditorSetting ? setting?.keeps : files === 'keep';
    // A variable such as CLAUDE_CONFIG_DIR gives a client a second list, which an earlier run may have written.
    const others = isKept
      ? Object.values(ledger.coverage).map((viewpoint) => list.file(placesOf(viewpoint)))
      : ledger.lists.flatMap(({ id, file }) => (id === list.id ? file : []));
    const collisions: Collision[] = [];
    for (const file of new Set([list.file(places), ...(list.isEditorSetting ? [] : others)])) {
      const writer = (list.isEditorSetting ? setting?.writer : undefined) ?? fileWriter({ file, path: list.path });
      const wanted = isKept ? planner.wantedIn(list, file) : new Map<string, WantedEntry>();
      const record = recordOf(ledger, list, file);
      const outcome = await bringInStep(record, wanted, writer, ledger, save);
      const isChecked = wanted.size > 0 && fileLists.includes(list) && file === list.file(places);
      const fault = (isChecked ? readList(list, placesOf(current)).fault : undefined) ?? outcome.fault;
      lists.push({ ...outcome, fault });
      if (fault === undefined) collisions.push(...collisionsIn(list, wanted, snapshots, ledger));
    }
    ledger.collisions = [...ledger.collisions.filter((collision) => collision.list !== list.id), ...collisions];
  }
  ledger.collisions.sort((first, second) => first.list.localeCompare(second.list));
  forgetUnused(ledger);

  const causes = ledger.lists.flatMap(({ entries }) => entries.flatMap((entry) => entry.causes));
  const dependsOn = [...new Set([...ofClients, ...causes.map(({ file }) => file)])];
  return { lists, collisions: ledger.collisions, dependsOn };
}

/** Takes everything of ours off every list, and stops editors from putting it back until they are told to. */
export function undoLists(machine: Machine, ofEditor?: ListWriter): Promise<ListOutcome[]> {
  return withLedger(machine, async (ledger, save) => {
    const outcomes: ListOutcome[] = [];
    recoverLists(ledger, allLists, new Places(machine, { folders: [] }));
    for (const key of ledger.lists) {
      const record = recordOf(ledger, key, key.file);
      const writer = (record.id === editorList.id ? ofEditor : undefined) ?? fileWriter(record);
      outcomes.push(await bringInStep(record, new Map(), writer, ledger, save));
    }
    Object.assign(ledger, {
      isOn: false,
      isReviewed: false,
      collisions: [],
      lifted: [],
      runs: [],
    } satisfies Partial<Ledger>);
    forgetUnused(ledger);
    return outcomes;
  });
}

/** Takes our entries off one list in an editor's settings. Returns whether the list itself was our doing. */
export function undoList(machine: Machine, id: string, workspace: Workspace, writer: ListWriter): Promise<boolean> {
  const file = editorList.file(new Places(machine, workspace));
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

function forgetUnused(ledger: Ledger): void {
  const used = new Set(
    ledger.lists.flatMap(({ entries }) => entries.flatMap(({ causes }) => causes.map(({ seenIn }) => seenIn))),
  );
  ledger.coverage = Object.fromEntries(Object.entries(ledger.coverage).filter(([key]) => used.has(key)));
  const current = new Set(ledger.collisions.map(collisionKey));
  ledger.announced = ledger.announced.filter((key) => current.has(key));
}
