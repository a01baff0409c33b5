import * as z from 'zod/mini';
import { groupBy } from '../../base/collections';
import { megabyte, UnreadableFile } from '../../base/files';
import { isObject } from '../../base/json';
import { listOf, optionalText, stored, text } from '../../base/schema';
import type { Reader } from '../../config/reader';
import { isIntact, shortCode, type Signed, type Signer } from '../approvers/keys';
import { protectionSchema } from '../protection';
import { pinShape, scriptSettingsShape } from '../record';

const format = 'mcp-latch approvals';
const formatVersion = 1;
const maxBytes = 64 * megabyte;

/** A decision with nothing in it of the machine that made it: digests stand for values, and variables for folders. */
const sharedDecision = stored({
  place: text,
  /** For whoever reads the file, and masked if it is a secret. The digest is what is matched. */
  name: text,
  nameDigest: text,
  decision: z.enum(['approved', 'denied']),
  fingerprint: text,
  /** Each `file` is a bare file name. */
  pins: listOf(stored(pinShape)),
  pinsVersion: z.optional(z.number()),
  ...scriptSettingsShape,
  protection: z.optional(protectionSchema),
});
const contentSchema = stored({ exportedAt: text, expiresAt: optionalText, servers: listOf(sharedDecision) });

export type SharedDecision = Readonly<z.infer<typeof sharedDecision>>;
type ExportContent = z.infer<typeof contentSchema>;

/** An export whose signature holds. */
export interface Export extends Omit<ExportContent, 'servers'> {
  readonly approver: string;
  readonly byNameDigest: ReadonlyMap<string, readonly SharedDecision[]>;
}

export function exportText(content: ExportContent, signer: Signer): string {
  return JSON.stringify({ format, version: formatVersion, ...signer.sign('export', content) }, undefined, 2);
}

/** `whose` completes "it is not signed by …". Throws `UnreadableFile`. */
export function readExport(file: string, reader: Reader, trusted: ReadonlySet<string>, whose: string): Export {
  const parsed = reader.parsed(file, parseExport, maxBytes) ?? 'no such file';
  if (typeof parsed === 'string') throw new UnreadableFile(file, parsed);
  if (trusted.has(parsed.approver)) return parsed;
  throw new UnreadableFile(
    file,
    `it is signed by a key with the code ${shortCode([parsed.approver])}, not by ${whose}`,
  );
}

/** Or else what is wrong with it. */
function parseExport(json: string): Export | string {
  try {
    const value: unknown = JSON.parse(json);
    if (!isObject(value) || value.format !== format) return 'not an export of MCP Latch approvals';
    if (value.version !== formatVersion) return 'exported by another version of MCP Latch; upgrade this one';
    const signed = value as unknown as Signed<unknown>;
    if (!isIntact('export', signed)) return 'it was edited after it was signed; export it again';
    const { servers, exportedAt, expiresAt } = contentSchema.parse(signed.content);
    const byNameDigest = groupBy(servers, ({ nameDigest }) => nameDigest);
    return { approver: signed.approver, exportedAt, expiresAt, byNameDigest };
  } catch {
    return 'not an export of MCP Latch approvals, or a damaged one';
  }
}
