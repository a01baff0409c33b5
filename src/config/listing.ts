import { opendirSync } from 'node:fs';
import { unlessMissing, UnreadableFile } from '../base/files';

export const maxEntries = 2000;

/** The matching names in a folder, sorted. Past the limit it throws, or with `mayStopEarly` gives those found so far. */
export function namesIn(folder: string, pattern: RegExp, mayStopEarly = false): string[] {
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
