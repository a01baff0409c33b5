// All that MCP Latch writes outside its store follows from the decisions. This compares the two, and repairs or reports.
import type { Surveyor } from '../approval/survey';
import { UserError } from '../base/errors';
import { allLists } from '../discovery/clients';
import type { Workspace } from '../discovery/model';
import { launcherPath } from '../discovery/wrapper';
import { hasLauncher, installLauncher } from '../protection/installation';
import { helperOnDisk } from './agent-host/registration';
import type { Difference } from './difference';
import { readLedger, withLedger, type Coverage, type Ledger } from './ledger';
import { recoverLists } from './list-marks';
import { entryDifferences, type Leave, type View } from './protect/entries';
import { shellDifferences, shellFilesInUse } from './shell';
import { reconcileLists, type ListsResult, type ListsWanted } from './sync';

export interface Occasion extends Coverage, Leave {
  /** Asked under the lock, since another process may have just turned the lists off. By default, see `listsAsSet`. */
  readonly lists?: (ledger: Ledger) => ListsWanted;
  /** Writes nothing, and says what it would. */
  readonly isDry?: boolean;
  /** A recent look, which saves one where nothing is amiss. */
  readonly view?: View;
}

export interface Reconciled extends ListsResult {
  readonly differences: readonly Difference[];
}

function listsAsSet({ isOn }: Ledger): ListsWanted {
  return { files: isOn ? 'keep' : 'clear' };
}

export async function reconcile(surveyor: Surveyor, occasion: Occasion): Promise<Reconciled> {
  const { workspace, lists = listsAsSet, isDry } = occasion;
  const view = occasion.view ?? look(surveyor, workspace);
  const recovered = (ledger: Ledger): Ledger => recoverLists(ledger, allLists, view.survey.places);
  const before = recovered(readLedger(surveyor.machine));
  const seen = differencesIn(view, surveyor, before, occasion);
  const { files, setting } = lists(before);
  const mayClear = before.lists.length > 0 && (files === 'clear' || setting !== undefined);
  const hasListWork = files === 'keep' || setting?.keeps === true || mayClear;
  const hasRepairs = seen.some(({ repair }) => repair);
  const unnoted = unnotedMoves(view, before);
  const listsIn = async (ledger: Ledger, save?: () => void): Promise<ListsResult> =>
    hasListWork
      ? reconcileLists(surveyor, occasion, lists(ledger), ledger, save)
      : { lists: [], collisions: [], dependsOn: [] };
  if (isDry || !(hasListWork || hasRepairs || unnoted.length > 0))
    return { differences: seen, ...(await listsIn(before)) };

  return withLedger(surveyor.machine, async (ledger, save) => {
    for (const id of unnoted) ledger.moved[id] = view.survey.places.moved;
    // Another process may have decided since the first look.
    const differences = hasRepairs ? differencesIn(look(surveyor, workspace), surveyor, ledger, occasion) : seen;
    const repaired = differences.map((difference) => repair(difference, ledger, save));
    return { differences: repaired, ...(await listsIn(recovered(ledger), save)) };
  });
}

/** For a user who has just asked for a change to these servers. It may edit any file that holds one of them. */
export async function reconcileServers(
  surveyor: Surveyor,
  workspace: Workspace,
  asked: readonly string[],
): Promise<readonly Difference[]> {
  return (await reconcile(surveyor, { workspace, asked, lists: () => ({ files: 'leave' }) })).differences;
}

function look(surveyor: Surveyor, workspace: Workspace): View {
  const survey = surveyor.survey({ workspace });
  return { survey, servers: survey.assessAll() };
}

function differencesIn(view: View, { machine, store }: Surveyor, ledger: Ledger, leave: Leave): Difference[] {
  const entries = entryDifferences(view, store, ledger, leave);
  if (leave.asked) return entries;

  const { places, discovery } = view.survey;
  const shellFiles = shellFilesInUse(places, ledger);
  const helper = helperOnDisk(machine);
  const isWrapping = discovery.overrides?.length || discovery.declarations.some(({ wrapperId }) => wrapperId);
  const lacksLauncher = (isWrapping || shellFiles.length > 0 || helper) && !hasLauncher(machine);
  const launcher: Difference = {
    code: 'launcher',
    file: launcherPath(machine),
    repair: () => void installLauncher(machine),
  };
  return [
    ...(lacksLauncher ? [launcher] : []),
    ...entries,
    ...shellDifferences(machine, shellFiles),
    ...(helper?.lostIn ? [{ code: 'helper', file: helper.lostIn.settingsFile } as const] : []),
  ];
}

/** The protected servers that the launcher would not find, since a variable has moved their config. */
function unnotedMoves({ survey, servers }: View, { moved }: Ledger): string[] {
  if (Object.keys(survey.places.moved).length === 0) return [];
  return servers.flatMap(({ declaration: { id }, record }) => (record?.protection && !moved[id] ? id : []));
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
