// Takes out of what 0.1.0 wrote all that is not known to be harmless. It changes no decision and asks nothing.
import type { Identity } from '../approval/approvers/identity';
import type { Store } from '../approval/store';
import { digest } from '../base/digest';
import { UserError } from '../base/errors';
import { isObject, valueAt, type Json } from '../base/json';
import type { Machine } from '../base/machine';
import { bringInStep, recordOf } from '../blocking/deny-lists/list-update';
import { fileWriter } from '../blocking/deny-lists/list-writer';
import type { WantedEntry } from '../blocking/deny-lists/plan';
import { fileLists, type ClientList } from '../clients';
import { readLaunch } from '../config/launch';
import { Reader } from '../config/reader';
import { withGaps, type Wrapping } from '../edits/gaps';
import { keyOf, readLedger, withLedger, type LedgerEntry, type LedgerList } from '../edits/ledger';
import { harmlessLaunch } from '../launch/harmless';
import { mask } from '../launch/secrets';

/**
 * Each record is masked by the key that signed it, so those of another editor wait for that editor.
 * One part that fails does not stop the others, and is thrown last.
 */
export async function maskEarlierData(store: Store, identities: readonly Identity[]): Promise<void> {
  const { machine } = store;
  const results = await Promise.allSettled([
    maskRecords(store, identities),
    maskLists(machine),
    maskWrappings(machine),
  ]);
  const failure = results.find((result) => result.status === 'rejected');
  if (failure) throw failure.reason;
}

async function maskRecords(store: Store, identities: readonly Identity[]): Promise<void> {
  const byKey = store.unmaskedBy();
  for (const identity of identities) {
    const ids = byKey.size > 0 ? byKey.get(identity.key() ?? '') : undefined;
    if (ids) await store.mask(ids, await identity.signer());
  }
}

async function maskWrappings(machine: Machine): Promise<void> {
  const isMasked = ({ kind, gaps }: Wrapping): boolean => kind !== 'entry' || gaps !== undefined;
  if (Object.values(readLedger(machine).wrappings).flat().every(isMasked)) return;
  const written = ({ undo, path }: Wrapping): Json | undefined => valueAt(new Reader().value(undo.file), path);
  await withLedger(machine, ({ wrappings }) => {
    for (const [id, edits] of Object.entries(wrappings))
      wrappings[id] = edits.map((edit) => (isMasked(edit) ? edit : withGaps(edit, written(edit), machine)));
  });
}

async function maskLists(machine: Machine): Promise<void> {
  const isAffected = ({ entries }: LedgerList): boolean => entries.some(({ value }) => isDoubtful(value));
  if (!readLedger(machine).lists.some(isAffected)) return;
  await withLedger(machine, async (ledger, save) => {
    for (const key of ledger.lists.filter(isAffected)) {
      const record = recordOf(ledger, key, key.file);
      const list = fileLists.find(({ id }) => id === record.id);
      const outcome = list && (await bringInStep(record, byName(record, list), fileWriter(record), ledger, save));
      if (outcome?.fault !== undefined) throw new UserError(outcome.fault);
    }
    // An editor's own list is rewritten by its next sync, which needs only the digest.
    ledger.lists = ledger.lists.map((record) => ({ ...record, entries: record.entries.map(withoutDoubtfulValue) }));
  });
}

/** What the list holds, with each doubtful launch replaced by the names of its servers. */
function byName({ entries }: LedgerList, list: ClientList): Map<string, WantedEntry> {
  const wanted = new Map<string, WantedEntry>();
  for (const entry of entries) {
    if (entry.causes.length === 0) wanted.set(keyOf(entry), { value: entry.value, causes: [] });
    for (const cause of entry.causes) {
      // Where no name can be listed the entry stays until the next sync, so that the server stays blocked.
      const named = isDoubtful(entry.value) && !cause.name.includes(mask) ? list.byName(cause.name) : undefined;
      const key = named === undefined ? keyOf(entry) : digest(named);
      if (!wanted.get(key)?.causes.push(cause)) wanted.set(key, { value: named ?? entry.value, causes: [cause] });
    }
  }
  return wanted;
}

function withoutDoubtfulValue(entry: LedgerEntry): LedgerEntry {
  return isDoubtful(entry.value) ? { digest: keyOf(entry), causes: entry.causes, isOurs: entry.isOurs } : entry;
}

function isDoubtful(matcher: Json | undefined): boolean {
  if (!isObject(matcher)) return false;
  const launch = readLaunch({ command: matcher.serverCommand, url: matcher.serverUrl });
  return harmlessLaunch(launch).some((word) => word.includes(mask));
}
