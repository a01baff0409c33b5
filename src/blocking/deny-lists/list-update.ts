import { digest } from '../../base/digest';
import { UserError } from '../../base/errors';
import { canonicalJson } from '../../base/json';
import type { ClientList } from '../../clients';
import { keyOf, type Ledger, type LedgerEntry, type LedgerList, type ListCause } from '../../edits/ledger';
import { mask } from '../../launch/secrets';
import { markList } from './list-marks';
import type { ListWriter } from './list-writer';
import type { WantedEntry } from './plan';

export interface ListOutcome {
  readonly id: string;
  readonly file: string;
  readonly added: readonly ListCause[];
  readonly lifted: readonly ListCause[];
  /** How many entries went on or off. One that was found by its mark has no known cause. */
  readonly changes: number;
  readonly entries: number;
  /** Why the list could not be written, or would be ignored. */
  readonly fault?: string;
}

export function recordOf(ledger: Ledger, { id, path }: Pick<ClientList, 'id' | 'path'>, file: string): LedgerList {
  const known = ledger.lists.find((record) => record.id === id && record.file === file);
  return known ?? { id, file, path, entries: [], scaffold: [], created: [] };
}

/** Makes one list hold `wanted` beside the user's own entries, and the ledger say so. A dry run has no `save`. */
export async function bringInStep(
  before: LedgerList,
  wanted: ReadonlyMap<string, WantedEntry>,
  writer: ListWriter,
  ledger: Ledger,
  save?: () => void,
): Promise<ListOutcome> {
  const { id, file } = before;
  const unchanged = { id, file, added: [], lifted: [], changes: 0, entries: wanted.size };
  if (wanted.size === 0 && !ledger.lists.includes(before)) return unchanged;
  let record = before;
  const note = (change: Partial<LedgerList> | undefined): void => {
    const index = ledger.lists.indexOf(record);
    record = { ...record, ...change };
    ledger.lists = ledger.lists.toSpliced(index < 0 ? Infinity : index, 1, ...(change ? [record] : []));
  };

  try {
    const listed = writer.read();
    const present = new Set(listed?.map(digest));
    const ours = new Map(before.entries.filter(({ isOurs }) => isOurs).map((old) => [keyOf(old), old]));
    const entries = [...wanted].map(([key, entry]) => toLedger(key, entry, ours.has(key) || !present.has(key)));
    const missing = [...wanted].flatMap(([key, { value, causes }]) =>
      value === undefined || present.has(key) ? [] : { value, causes },
    );
    const stale = [...ours].filter(([key]) => !wanted.has(key)).map(([, entry]) => entry);

    if (save && missing.length + stale.length > 0) {
      // Claimed before they are written, so that a crash in between cannot leave entries that nobody will lift.
      const container = listed ? [] : [{ kind: 'container', path: before.path } as const];
      note({ entries: [...entries, ...stale], scaffold: [...before.scaffold, ...container] });
      save();
      const { scaffold, created } = await writer.write({
        add: missing.map(({ value }) => value),
        remove: stale.map(keyOf),
      });
      const redone = new Set(scaffold.map(canonicalJson));
      const earlier = before.scaffold.filter((step) => !redone.has(canonicalJson(step)));
      note({ scaffold: [...earlier, ...scaffold], created: [...new Set([...before.created, ...created])] });
    }
    if (save) markList({ ...record, entries }, ledger);
    if (save && entries.length === 0) await writer.clear(record);
    note(entries.length === 0 ? undefined : { entries, fault: undefined });
    if (entries.length === 0) bequeath(record, ledger);
    return {
      ...unchanged,
      added: missing.flatMap(({ causes }) => causes),
      lifted: stale.flatMap(({ causes }) => causes),
      changes: missing.length + stale.filter((entry) => present.has(keyOf(entry))).length,
    };
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    // The causes are noted all the same, so that their folders are looked at again once the file is mended.
    const known = new Set(record.entries.map(keyOf));
    const unwritten = [...wanted].filter(([key]) => !known.has(key)).map(([key, entry]) => toLedger(key, entry, false));
    note({
      fault: error.message,
      entries: [...record.entries.filter((entry) => entry.isOurs || wanted.has(keyOf(entry))), ...unwritten],
    });
    return { ...unchanged, fault: error.message };
  }
}

function toLedger(key: string, { value, causes }: WantedEntry, isOurs: boolean): LedgerEntry {
  const isSecret = causes.some(({ name }) => name.includes(mask));
  return isSecret ? { digest: key, causes, isOurs } : { value, causes, isOurs };
}

/** What made room for one list may have come to hold another in the same file, and then goes with that one. */
function bequeath({ file, scaffold, created }: LedgerList, ledger: Ledger): void {
  const ofWholeFile = scaffold.filter((step) => step.kind === 'root' || step.path.length === 0);
  ledger.lists = ledger.lists.map((heir) =>
    heir.file === file
      ? { ...heir, scaffold: [...ofWholeFile, ...heir.scaffold], created: [...created, ...heir.created] }
      : heir,
  );
}
