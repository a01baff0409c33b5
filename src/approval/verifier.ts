import { isIntact, type Signed } from './approvers/keys';
import { recordSchema, type DecisionRecord } from './record';

export const recordVersion = 1;

/** Checks signatures, and no bytes twice. Whether the signer is trusted is not its question. */
export class Verifier {
  private readonly known = new Map<string, { text: string; signed: Signed<DecisionRecord> }>();

  /** Undefined for a format that this version cannot judge. Throws if the record is damaged. */
  record(id: string, text: string): Signed<DecisionRecord> | undefined {
    const known = this.known.get(id);
    if (known?.text === text) return known.signed;
    const written = JSON.parse(text) as Signed<unknown> & { version: number };
    if (written.version > recordVersion) return undefined;
    // Before any default is filled in.
    if (!isIntact('record', written)) throw new Error('its signature is missing or does not match');
    const { data: content, error } = recordSchema.safeParse(written.content);
    if (error) throw new Error(`"${error.issues[0]?.path.join('.') ?? ''}" is missing or not valid`);
    if (content.id !== id) throw new Error('it belongs to another server');
    const signed = { ...written, content };
    this.known.set(id, { text, signed });
    return signed;
  }
}
