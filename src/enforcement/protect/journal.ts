// The edits that send a client through the launcher, kept so that they can be undone to the byte.
import { readdirSync, rmSync } from 'node:fs';
import { megabyte, readText, unlessMissing } from '../../base/files';
import { isArray, type JsonPath } from '../../base/json';
import { storePath, type Machine } from '../../base/machine';
import { writePrivateFile } from '../../base/private-file';
import type { Declaration } from '../../discovery/model';
import { parseJson } from '../../protection/relay/messages';
import type { Undo } from '../config-edit';
import type { Gap } from './gaps';

export interface Wrapping {
  readonly kind: 'entry' | 'override';
  readonly path: JsonPath;
  readonly undo: Undo;
  /** What is left out of the text in `undo`. */
  readonly gaps?: readonly Gap[];
}

export function idsWithJournal(machine: Machine): string[] {
  const folder = storePath(machine, 'wrapped');
  return (unlessMissing(folder, () => readdirSync(folder)) ?? []).map((name) => name.replace(/\.json$/, ''));
}

/** A damaged journal reads as empty: the entry can still be unwrapped without it. */
export function readJournal(machine: Machine, id: string): Wrapping[] {
  const journal = parseJson(readText(journalFile(machine, id), megabyte) ?? '');
  return isArray(journal) ? (journal as unknown as Wrapping[]) : [];
}

export function writeJournal(machine: Machine, id: string, journal: readonly Wrapping[]): void {
  if (journal.length > 0) writePrivateFile(journalFile(machine, id), JSON.stringify(journal));
  else rmSync(journalFile(machine, id), { force: true });
}

/** The journal without the rewrites of an entry that has been put back since. */
export function editsInForce(machine: Machine, { id, wrapped }: Declaration): Wrapping[] {
  return readJournal(machine, id).filter(({ kind }) => wrapped || kind !== 'entry');
}

function journalFile(machine: Machine, id: string): string {
  return storePath(machine, 'wrapped', `${id}.json`);
}
