import type { Severity } from '../audit/finding';
import { redactText } from '../audit/secrets';
import type { Declaration, Subject } from '../discovery/model';
import type { StoredField } from './fields';
import type { StoredPin } from './pins/pin';
import type { Protection } from './protection';

export interface Approval {
  readonly fingerprint: string;
  /** ISO 8601, like every time in the store. */
  readonly approvedAt: string;
  /** The key of whoever approved it. The approval holds only while that key is trusted. */
  readonly by: string;
  /** Whether it came from an export. */
  readonly isShared?: boolean;
  readonly expiresAt?: string;
  readonly fields: readonly StoredField[];
  /** From every project in which the server was approved. */
  readonly pins: readonly StoredPin[];
}

export interface DeniedVersion {
  readonly fingerprint: string;
  /** Set when the entry itself is approved and only this state of its pins is refused. */
  readonly pins?: string;
}

export interface Dismissal {
  readonly fingerprint: string;
  readonly rule: string;
  /** The finding's place in the entry. 0.1.0 stored none. */
  readonly place?: string;
  /** A finding that has become worse comes back. */
  readonly severity?: Severity;
  readonly message: string;
  readonly reason: string;
  readonly dismissedAt: string;
}

/** All that the user has decided about one server. */
export interface DecisionRecord {
  /** A digest of the file and name, which binds the record to its server. */
  readonly id: string;
  /** For display: a name that is itself a secret is masked. */
  readonly subject: Subject;
  /** Newest first. There are several only if the user chose to keep an earlier one. */
  readonly approvals: readonly Approval[];
  /** No longer valid, and kept only to say when they were. */
  readonly superseded: readonly Pick<Approval, 'fingerprint' | 'approvedAt'>[];
  /** Set when the server is denied whatever its entry says. */
  readonly deniedAt?: string;
  readonly deniedVersions: readonly DeniedVersion[];
  readonly dismissals: readonly Dismissal[];
  /** Hold the server when a workspace script that its command names changes. */
  readonly holdScripts?: boolean;
  readonly protection?: Protection;
  /** What the user chose for the clients that only an edit of the entry sends through the launcher. */
  readonly reach?: 'everywhere' | 'partial';
}

export type Settings = Pick<DecisionRecord, 'protection' | 'holdScripts' | 'reach'>;

export function emptyRecord({ id, file, section, name, project }: Declaration): DecisionRecord {
  return {
    id,
    subject: { file, section, name: redactText(name), project },
    approvals: [],
    superseded: [],
    deniedVersions: [],
    dismissals: [],
  };
}
