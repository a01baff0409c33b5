import { megabyte, readBytes } from '../../base/files';
import { isObject, valueAt, type Json } from '../../base/json';
import { clientWithId } from '../../clients';
import { parseDocument } from '../../config/formats';
import type { ClientId } from '../../config/model';
import { membersOfMap } from '../../config/sections';
import type { Source } from '../../config/source';
import type { Snapshot } from '../../scan/snapshot';

export interface Recovered {
  readonly file: string;
  readonly name: string;
  readonly folder?: string;
}

/**
 * The servers that a client could still find in a file of which discovery made nothing or only a part: one stray byte,
 * or nesting or padding past our limits, must not be a way to stay off the lists.
 */
export function recoverNames(client: ClientId, { discovery, places, declarations }: Snapshot): Recovered[] {
  const troubled = new Set(discovery.problems.flatMap(({ file, isOfEntry }) => (isOfEntry ? [] : file)));
  if (troubled.size === 0) return [];
  const known = new Set(declarations.map(({ file, name, qualifiedName }) => `${file}\0${qualifiedName ?? name}`));
  return (clientWithId(client)?.sources(places) ?? [])
    .filter(({ file }) => troubled.has(file))
    .flatMap((source) => namesIn(source).map((name) => ({ file: source.file, name, folder: source.folder })))
    .filter(({ file, name }) => !known.has(`${file}\0${name}`));
}

function namesIn({ file, sections }: Source): string[] {
  const root = leniently(file);
  return (isObject(root) ? (sections?.(root) ?? []) : [])
    .filter(({ unread }) => !unread)
    .flatMap(({ path, qualify, members = membersOfMap }) =>
      members(valueAt(root, path) ?? null).map(({ name }) => qualify?.(name) ?? name),
    );
}

function leniently(file: string): Json | undefined {
  let text = '';
  try {
    text = new TextDecoder().decode(readBytes(file, 256 * megabyte));
    return JSON.parse(text) as Json;
  } catch {
    return parseDocument(file, text).value;
  }
}
