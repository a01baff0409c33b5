import { UnreadableFile } from '../../base/files';
import { isArray, valueAt, type Json } from '../../base/json';
import { clientLabels, type ClientList } from '../../clients';
import type { Places } from '../../config/places';

export interface ListOnDisk {
  readonly entries: readonly Json[];
  /** Why the client would not apply them. */
  readonly fault?: string;
}

export function readList(list: ClientList, places: Places): ListOnDisk {
  const file = list.file(places);
  const lead = `${clientLabels([list.client])}'s deny list is not in force, because of an error in ${file}`;
  const found = (entries: readonly Json[], fault?: string): ListOnDisk => ({
    entries,
    fault: fault && `${lead} (${fault}).`,
  });
  try {
    const entries = valueAt(places.reader.value(file), list.path) ?? [];
    if (!isArray(entries)) return found([], `"${list.path.join('.')}" must be a list`);
    const settings = places.reader.document(file);
    return found(entries, settings && list.faultIn?.(settings));
  } catch (error) {
    if (error instanceof UnreadableFile) return found([], `line ${error.line}: ${error.reason}`);
    throw error;
  }
}
