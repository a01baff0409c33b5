import { isIntact, type Signed } from './approvers/keys';
import type { DecisionRecord } from './record';

export const recordVersion = 1;

/** Checks signatures, and no bytes twice. Whether the signer is trusted is not its question. */
export class Verifier {
  private readonly known = new Map<string, { text: string; signed: Signed<DecisionRecord> }>();

  /** Undefined for a format that this version cannot judge. Throws if the record is damaged. */
  record(id: string, text: string): Signed<DecisionRecord> | undefined {
    const known = this.known.get(id);
    if (known?.text === text) return known.signed;
    const signed = JSON.parse(text) as Signed<DecisionRecord> & { version: number };
    if (signed.version > recordVersion) return undefined;
    if (!isIntact('record', signed)) throw new Error('its signature is missing or does not match');
    if (signed.content.id !== id) throw new Error('it belongs to another server');
    this.known.set(id, { text, signed });
    return signed;
  }
}
