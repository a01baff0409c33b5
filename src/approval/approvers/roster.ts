import * as z from 'zod/mini';
import { unlessFailing } from '../../base/errors';
import { megabyte, readText, UnreadableFile, withoutByteOrderMark } from '../../base/files';
import { storePath, type Machine } from '../../base/machine';
import { writePrivateFile } from '../../base/private-file';
import { stored, text } from '../../base/schema';
import { visible } from '../../base/visible';
import { isKey, shortCode } from './keys';

const approverSchema = stored({
  /** Chosen by whoever added it, so only the code tells two approvers apart. */
  label: text,
  kind: z.enum(['editor', 'command-line', 'other-machine']),
  /** Newest first. An editor that lost its private key has several, so that what it signed before still holds. */
  keys: z.readonly(z.array(z.custom<string>(isKey))),
});
const rosterSchema = stored({ version: z.literal(1), approvers: z.array(approverSchema) });

export type Approver = Readonly<z.infer<typeof approverSchema>>;

export function rosterFile(machine: Machine): string {
  return storePath(machine, 'approvers.json');
}

/** The approvers that the store lists. Throws `UnreadableFile`. */
export function readRoster(machine: Machine): readonly Approver[] {
  const file = rosterFile(machine);
  const content = readText(file, megabyte);
  const approvers = content === undefined ? [] : parseRoster(() => content)?.approvers;
  if (approvers) return approvers;
  throw new UnreadableFile(
    file,
    'the list of approvers is damaged or from a newer MCP Latch; restore it, or reset the approvers',
  );
}

export function writeRoster(machine: Machine, approvers: readonly Approver[]): void {
  const file = rosterFile(machine);
  const before = parseRoster(() => readText(file, megabyte) ?? '');
  writePrivateFile(file, JSON.stringify({ ...before, version: 1, approvers }, undefined, 2));
}

export function keysOf(approvers: readonly Approver[]): string[] {
  return approvers.flatMap(({ keys }) => keys);
}

/** Safe to print. */
export function describeApprover({ label, keys }: Pick<Approver, 'label' | 'keys'>): string {
  return `"${visible(label.slice(0, 80)).replaceAll('"', "'")}" (code ${shortCode(keys)})`;
}

function parseRoster(read: () => string): z.infer<typeof rosterSchema> | undefined {
  return unlessFailing(undefined, () => rosterSchema.parse(JSON.parse(withoutByteOrderMark(read()))));
}
