// All that MCP Latch writes outside its store follows from the decisions. This compares the two, and repairs or reports.
import { usesLauncher } from '../approval/record';
import { UserError } from '../base/errors';
import { helperOnDisk } from '../blocking/agent-host/registration';
import { recoverLists } from '../blocking/deny-lists/list-marks';
import { reconcileLists, type ListsResult, type ListsWanted } from '../blocking/deny-lists/sync';
import { allLists } from '../clients';
import type { Workspace } from '../config/model';
import { launcherPath } from '../config/wrapper';
import type { Difference } from '../edits/difference';
import { readLedger, withLedger, type Ledger, type Viewpoint } from '../edits/ledger';
import { shellDifferences, shellFilesInUse } from '../edits/shell';
import { hasLauncher, installLauncher } from '../protection/installation';
import type { Scanner } from '../scan/scanner';
import type { Snapshot } from '../scan/snapshot';
import { entryDifferences, type Leave } from './entries';

export interface Occasion extends Viewpoint, Pick<Leave, 'followsDecision'> {
  /** Asked under the lock, since another process may have just turned the lists off. By default, see `listsAsSet`. */
  readonly lists?: (ledger: Ledger) => ListsWanted;
  /** Writes nothing, and says what it would. */
  readonly isDry?: boolean;
  /** A recent one, which saves a scan where nothing is amiss. */
  readonly snapshot?: Snapshot;
}

export interface Reconciled extends ListsResult {
  readonly differences: readonly Difference[];
}

function listsAsSet({ isOn }: Ledger): ListsWanted {
  return { files: isOn ? 'keep' : 'clear' };
}

export async function reconcile(scanner: Scanner, occasion: Occasion): Promise<Reconciled> {
  const { workspace, lists = listsAsSet, isDry } = occasion;
  const snapshot = occasion.snapshot ?? scanner.scan({ workspace });
  const recovered = (ledger: Ledger): Ledger => recoverLists(ledger, allLists, snapshot.places);
  const before = recovered(readLedger(scanner.machine));
  const seen = differencesIn(snapshot, scanner, before, occasion);
  const { files, setting } = lists(before);
  const mayClear = before.lists.length > 0 && (files === 'clear' || setting !== undefined);
  const hasListWork = files === 'keep' || setting?.keeps === true || mayClear;
  const unnoted = unnotedMoves(snapshot, before);
  const listsIn = async (ledger: Ledger, save?: () => void): Promise<ListsResult> =>
    hasListWork
      ? reconcileLists(scanner, occasion, lists(ledger), ledger, save)
      : { lists: [], collisions: [], dependsOn: [] };
  if (isDry || !(hasListWork || seen.length > 0 || unnoted.length > 0))
    return { differences: seen, ...(await listsIn(before)) };

  return withLedger(scanner.machine, async (ledger, save) => {
    for (const id of unnoted) ledger.moved[id] = snapshot.places.moved;
    // Another process may have been between a decision and its edit, which it has made by now.
    const mayBeOutdated = seen.some((one) => one.repair) || (seen.length > 0 && !snapshot.isCurrent());
    const differences = mayBeOutdated ? differencesIn(scanner.scan({ workspace }), scanner, ledger, occasion) : seen;
    const repaired = differences.map((difference) => repair(difference, ledger, save));
    return { differences: repaired, ...(await listsIn(recovered(ledger), save)) };
  });
}

/**
 * For a user who asks for a change to these servers, so it may edit any file that holds one. `decide` runs under the
 * same lock, or an open editor would take the moment between the two for a loss.
 */
export function reconcileServers(
  scanner: Scanner,
  workspace: Workspace,
  asked: readonly string[],
  decide: () => unknown,
): Promise<Difference[]> {
  return withLedger(scanner.machine, async (ledger, save) => {
    await decide();
    const snapshot = scanner.scan({ workspace });
    for (const id of unnotedMoves(snapshot, ledger)) ledger.moved[id] = snapshot.places.moved;
    return entryDifferences(snapshot, scanner.store, ledger, { asked }).map((one) => repair(one, ledger, save));
  });
}

function differencesIn(snapshot: Snapshot, { machine, store }: Scanner, ledger: Ledger, leave: Leave): Difference[] {
  const { places, discovery } = snapshot;
  const shellFiles = shellFilesInUse(places, ledger);
  const helper = helperOnDisk(machine);
  const isWrapping = discovery.overrides?.length || discovery.declarations.some(({ wrapperId }) => wrapperId);
  const lacksLauncher = (isWrapping || shellFiles.length > 0 || helper) && !hasLauncher(machine);
  const repair = (): void => void installLauncher(machine);
  return [
    ...(lacksLauncher ? [{ code: 'launcher', file: launcherPath(machine), repair } as const] : []),
    ...entryDifferences(snapshot, store, ledger, leave),
    ...shellDifferences(machine, shellFiles),
    ...(helper?.lostIn ? [{ code: 'helper', file: helper.lostIn.settingsFile } as const] : []),
  ];
}

/** The protected servers that the launcher would not find, since a variable has moved their config. */
function unnotedMoves({ places, servers }: Snapshot, { moved }: Ledger): string[] {
  if (Object.keys(places.moved).length === 0) return [];
  return servers.flatMap(({ declaration: { id }, record }) => (usesLauncher(record) && !moved[id] ? id : []));
}

function repair(difference: Difference, ledger: Ledger, save: () => void): Difference {
  try {
    difference.repair?.(ledger, save);
    return difference.repair ? { ...difference, isRepaired: true } : difference;
  } catch (error) {
    if (error instanceof UserError) return { ...difference, fault: error.message };
    throw error;
  }
}
