import { opendirSync } from 'node:fs';
import { unlessMissing, UnreadableFile } from '../base/files';

export const maxEntries = 2000;

export interface ListOptions {
  /** Past the limit, give the names found so far and no error. */
  readonly mayStopEarly?: boolean;
}

/** The matching names in a folder, sorted. A huge folder costs no more than one at the limit. */
export function namesIn(folder: string, pattern: RegExp, { mayStopEarly }: ListOptions = {}): string[] {
  const names: string[] = [];
  unlessMissing(folder, () => {
    const listing = opendirSync(folder, { bufferSize: 256 });
    try {
      for (let count = 0, entry; (entry = listing.readSync()); count++) {
        if (count === maxEntries && mayStopEarly) return;
        if (count === maxEntries)
          throw new UnreadableFile(folder, `holds more than the limit of ${maxEntries} entries`);
        if (pattern.test(entry.name)) names.push(entry.name);
      }
    } finally {
      listing.closeSync();
    }
  });
  return names.sort();
}
