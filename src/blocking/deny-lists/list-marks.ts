// An entry of ours on a deny list looks like any other. So a file beside the list says which they are, by digest, and
// they can be found again when the store has been deleted.
import { existsSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { digest } from '../../base/digest';
import { megabyte, readText } from '../../base/files';
import { isObject, jsonOrNothing } from '../../base/json';
import { writePrivateFile } from '../../base/private-file';
import type { ClientList } from '../../clients';
import type { Places } from '../../config/places';
import { keyOf, type Ledger, type LedgerList } from '../../edits/ledger';

type Marks = Pick<Ledger, 'coverage'> & { readonly record: LedgerList };

export function markList(record: LedgerList, ledger: Ledger): void {
  const entries = record.entries
    .filter(({ isOurs }) => isOurs)
    .map((entry) => ({ digest: keyOf(entry), isOurs: true, causes: [] }));
  if (entries.length === 0 || !existsSync(dirname(record.file))) {
    rmSync(marksFile(record), { force: true });
    return;
  }
  const seenIn = new Set(record.entries.flatMap(({ causes }) => causes.map((cause) => cause.seenIn)));
  const coverage = Object.fromEntries(Object.entries(ledger.coverage).filter(([key]) => seenIn.has(key)));
  const marks: Marks = { record: { ...record, entries, fault: undefined }, coverage };
  const text = JSON.stringify({ marks, digest: digest(marks) });
  if (readText(marksFile(record), maxBytes) !== text) writePrivateFile(marksFile(record), text);
}

/** Takes into the ledger the lists that it has forgotten. They were being kept, so they are kept again. */
export function recoverLists(ledger: Ledger, lists: readonly ClientList[], places: Places): Ledger {
  for (const list of lists) {
    const key = { id: list.id, file: list.file(places) };
    if (ledger.lists.some(({ id, file }) => id === key.id && file === key.file)) continue;
    const stored = jsonOrNothing(places.attempt(() => readText(marksFile(key), maxBytes)) ?? '');
    if (!isObject(stored) || stored.digest !== digest(stored.marks ?? null)) continue;
    const { record, coverage } = stored.marks as unknown as Marks;
    ledger.lists = [...ledger.lists, { ...record, ...key }];
    ledger.coverage = { ...coverage, ...ledger.coverage };
    ledger.isOn ||= !list.isEditorSetting;
  }
  return ledger;
}

const maxBytes = 16 * megabyte;

function marksFile({ id, file }: Pick<LedgerList, 'id' | 'file'>): string {
  return join(dirname(file), `.mcp-latch-${id}.json`);
}
