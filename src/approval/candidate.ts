import type { Declaration } from '../config/model';
import type { Pins } from './pins/pin';

export interface Candidate {
  readonly declaration: Declaration;
  readonly fingerprint: string;
  /** The fingerprints of other spellings of the entry, which its clients launch the same. */
  readonly equivalents?: readonly string[];
  readonly pins: Pins;
}

/** Whether an approval, a denial or a dismissal is of the entry as it is now. */
export function isAbout(candidate: Candidate, { fingerprint }: { readonly fingerprint: string }): boolean {
  return fingerprint === candidate.fingerprint || candidate.equivalents?.includes(fingerprint) === true;
}
