// An approval by 0.1.0 knows nothing of imports, of most env files and package scripts, or of commits. They are taken
// as they are when this version first sees them. That note needs no signature: without it, they are only taken again.
import * as z from 'zod/mini';
import { digest } from '../../base/digest';
import { unlessFailing } from '../../base/errors';
import { megabyte, readText, statOf, UnreadableFile } from '../../base/files';
import { storePath } from '../../base/machine';
import { writePrivateFile } from '../../base/private-file';
import type { Places } from '../../config/places';
import { foldersOf } from '../../config/workspace';
import { isAbout, type Candidate } from '../candidate';
import { consultedAmong, pinsVersion, type StoredPin } from '../pins/pin';
import { storedPinSchema, type Approval } from '../record';
import type { Store, Stored } from '../store';
import { commitAround, provenanceOf, withCommits } from './trace';

const noteSchema = z.array(storedPinSchema);
const maxBytes = 16 * megabyte;

/** The record with the pins added that its approvals of this entry are too old to have. Throws `UnreadableFile`. */
export function withLaterPins(stored: Stored, candidate: Candidate, store: Store, places: Places): Stored {
  const { record } = stored;
  const lacksPins = (approval: Approval): boolean => approval.pinsVersion === undefined && isAbout(candidate, approval);
  if (!candidate.pins.reachesFurther || !record?.approvals.some(lacksPins)) return stored;
  const complete = (approval: Approval): Approval => {
    const key = digest([approval.approvedAt, approval.fingerprint, foldersOf(candidate.declaration, places)]).slice(
      0,
      16,
    );
    const file = storePath(store.machine, 'upgraded', `${record.id}-${key}.json`);
    const take = (): StoredPin[] => {
      const pins = pinsAtUpgrade(approval, candidate, upgradeTimeOf(record.id, store), places);
      // A home that cannot be written to must not stop a scan.
      unlessFailing(undefined, () => writePrivateFile(file, JSON.stringify(pins)));
      return pins;
    };
    const pins = places.once(file, () => {
      const noted = readNote(file) ?? take();
      const isNoted = (pin: StoredPin): boolean => pin.kind === 'script' && noted.some(({ file }) => file === pin.file);
      return [...approval.pins.filter((pin) => !isNoted(pin)), ...noted];
    });
    return { ...approval, pinsVersion, pins };
  };
  const approvals = record.approvals.map((approval) => (lacksPins(approval) ? complete(approval) : approval));
  return { ...stored, record: { ...record, approvals } };
}

function readNote(file: string): StoredPin[] | undefined {
  const text = readText(file, maxBytes);
  try {
    return text === undefined ? undefined : noteSchema.parse(JSON.parse(text));
  } catch {
    throw new UnreadableFile(file, 'it is damaged; reset the server to decide again');
  }
}

/** The first start of this version rewrites every record, also those of folders that it does not look at. */
function upgradeTimeOf(id: string, store: Store): number | undefined {
  const isRewritten = ![...store.unmaskedBy().values()].flat().includes(id);
  return isRewritten ? statOf(store.fileOf(id))?.mtimeMs : undefined;
}

/** What was pulled between the upgrade and this first look gets no digest, and so counts as a change. */
function pinsAtUpgrade(approval: Approval, { pins }: Candidate, time: number | undefined, places: Places): StoredPin[] {
  const named = consultedAmong(approval.pins, pins).filter(({ kind }) => kind === 'script');
  const later = pins.items.filter(({ since }) => since !== undefined);
  // The reflog counts in seconds, and the upgrade's own second is before the upgrade.
  const commitThen = (file: string): string | undefined =>
    commitAround(file, places, (checkout) => (time && checkout.headBefore(time + 1000)) || checkout.head());
  const all = withCommits([...named, ...later], commitThen);
  const moves = later
    .filter(({ kind, file }) => kind === 'script' && commitThen(file) !== commitAround(file, places))
    .map((after) => ({ file: after.file, after }));
  const provenance = provenanceOf(moves, { approvedAt: approval.approvedAt, pins: all }, places);
  return all.map((pin) => (provenance.get(pin.file)?.from === 'elsewhere' ? { ...pin, digest: 'unknown' } : pin));
}
