import type { Declaration } from '../config/model';
import type { Pins } from './pins/pin';
import type { Provenances } from './provenance/model';

export interface Candidate {
  readonly declaration: Declaration;
  readonly fingerprint: string;
  /** The fingerprints of other spellings of the entry, which its clients launch the same. */
  readonly equivalents?: readonly string[];
  readonly pins: Pins;
  /** Of the scripts that have moved. One that has none here counts as a change from elsewhere. */
  readonly provenances?: Provenances;
}

/** Whether an approval, a denial or a dismissal is of the entry as it is now. */
export function isAbout(candidate: Candidate, { fingerprint }: { readonly fingerprint: string }): boolean {
  return fingerprint === candidate.fingerprint || candidate.equivalents?.includes(fingerprint) === true;
}
