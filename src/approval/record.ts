import * as z from 'zod/mini';
import type { Severity } from '../audit/finding';
import { listOf, optionalFlag, optionalText, stored, text, word } from '../base/schema';
import type { Declaration } from '../config/model';
import { redactText } from '../launch/secrets';
import type { StoredField } from './fields';
import type { PinKind } from './pins/pin';
import { protectionSchema } from './protection';

/** All of a stored pin but its value. */
export const pinShape = { kind: word<PinKind>(), file: text, name: text, digest: text, restricts: optionalFlag };

/** With neither, a workspace script holds the server when its change came from elsewhere. */
export const scriptSettingsShape = {
  /** Hold it for the user's own edits too. This outweighs `trustRepository`. */
  holdScripts: optionalFlag,
  /** Never hold it for a script. */
  trustRepository: optionalFlag,
};

export const storedPinSchema = stored({
  ...pinShape,
  redacted: text,
  commit: z.optional(text.check(z.regex(/^[0-9a-f]+$/))),
});

const approval = stored({
  fingerprint: text,
  /** ISO 8601, like every time in the store. */
  approvedAt: text,
  /** The key of whoever approved it. The approval holds only while that key is trusted. */
  by: text,
  /** Whether it came from an export. */
  isShared: optionalFlag,
  expiresAt: optionalText,
  fields: listOf(stored({ kind: word<StoredField['kind']>(), label: text, redacted: text, digest: text })),
  /** From every project in which the server was approved. */
  pins: listOf(storedPinSchema),
  /** Which pins were looked for. */
  pinsVersion: z.optional(z.number()),
});

const dismissal = stored({
  fingerprint: text,
  rule: text,
  /** The finding's place in the entry. 0.1.0 stored none. */
  place: optionalText,
  /** A finding that has become worse comes back. */
  severity: z.optional(word<Severity>()),
  message: text,
  reason: text,
  dismissedAt: text,
});

export const recordSchema = stored({
  /** A digest of the file and name, which binds the record to its server. */
  id: text,
  /** For display: a name that is itself a secret is masked. */
  subject: stored({ file: text, section: text, name: text, project: optionalText }),
  /** Newest first. There are several only if the user chose to keep an earlier one. */
  approvals: listOf(approval),
  /** No longer valid, and kept only to say when they were. */
  superseded: listOf(stored({ fingerprint: text, approvedAt: text })),
  /** Set when the server is denied whatever its entry says. */
  deniedAt: optionalText,
  /** `pins` is set when the entry itself is approved and only this state of its pins is refused. */
  deniedVersions: listOf(stored({ fingerprint: text, pins: optionalText })),
  dismissals: listOf(dismissal),
  ...scriptSettingsShape,
  /** When the user last approved a package, or chose to lock it. Its first launch takes the releases of that moment. */
  locksAsOf: optionalText,
  /** Unset, its package is locked wherever that needs no edit. `launcher` has its entry rewritten for the rest. */
  locking: z.optional(word<'follow' | 'launcher'>()),
  protection: z.optional(protectionSchema),
  /** The settings and tool pins from before protection was turned off. It is not in force. */
  earlierProtection: z.optional(protectionSchema),
  /** What the user chose for the clients that only an edit of the entry sends through the launcher. */
  reach: z.optional(word<'everywhere' | 'partial'>()),
});

/** All that the user has decided about one server. */
export type DecisionRecord = Readonly<z.infer<typeof recordSchema>>;
export type Approval = DecisionRecord['approvals'][number];
export type DeniedVersion = DecisionRecord['deniedVersions'][number];
export type Dismissal = DecisionRecord['dismissals'][number];
export type ScriptSettings = Pick<DecisionRecord, keyof typeof scriptSettingsShape>;
export type RecordSettings = ScriptSettings &
  Pick<DecisionRecord, 'locksAsOf' | 'locking' | 'protection' | 'earlierProtection' | 'reach'>;

/** Those of `own`, and where it has none, those of `other`. */
export function scriptSettingsOf(own: ScriptSettings | undefined, other?: ScriptSettings): ScriptSettings {
  return {
    holdScripts: own?.holdScripts ?? other?.holdScripts,
    trustRepository: own?.trustRepository ?? other?.trustRepository,
  };
}

export function usesLauncher(record: DecisionRecord | undefined): boolean {
  return record?.protection !== undefined || record?.locking === 'launcher';
}

export function emptyRecord({ id, file, section, name, project }: Declaration): DecisionRecord {
  return recordSchema.parse({ id, subject: { file, section, name: redactText(name), project } });
}
