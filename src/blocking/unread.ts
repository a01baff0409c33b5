// The servers that a client could still find in a file of which discovery made nothing or only a part. One stray byte,
// or nesting or padding past our limits, must not be a way past a block.
import { createScanner } from 'jsonc-parser';
import { megabyte, readBytes, unlessUnreadable } from '../base/files';
import { isObject, jsonOrNothing, valueAt } from '../base/json';
import { clientsOf } from '../clients';
import { parseDocument } from '../config/formats';
import type { ClientId, Problem } from '../config/model';
import { membersOfMap } from '../config/sections';
import type { Source } from '../config/source';
import type { Snapshot } from '../scan/snapshot';

/** For a deny list. It holds in every folder, so it gets only what stands where a server does. */
export function likelyServers(snapshot: Snapshot, client: ClientId): (Source & { readonly name: string })[] {
  const problems = snapshot.discovery.problems.filter(({ isOfEntry }) => !isOfEntry);
  return sourcesWith(problems, [client], snapshot).flatMap((source) => {
    const known = snapshot.declarations.filter(({ file }) => file === source.file);
    const knownNames = new Set(known.map(({ name, qualifiedName }) => qualifiedName ?? name));
    return namesIn(source).flatMap((name) => (knownNames.has(name) ? [] : { ...source, name }));
  });
}

/**
 * For one chat. Parsers recover from an error in different ways, but each takes a server's name from a key, so all keys
 * count. `unbounded` is a file that may bring servers of any name.
 */
export function possibleNames(
  snapshot: Snapshot,
  clients: readonly ClientId[],
): { names: string[]; unbounded?: string } {
  const { problems } = snapshot.discovery;
  const sources = sourcesWith(problems, clients, snapshot);
  let names: string[] = [];
  for (const file of new Set(problems.map((problem) => problem.file))) {
    const readings = sources.filter((source) => source.file === file);
    // Other files can say where further servers are.
    const isPlain = readings.length > 0 && readings.every(({ sections, carrier }) => sections && !carrier);
    const keys = isPlain ? keysIn(file) : undefined;
    if (!keys) return { names, unbounded: file };
    for (const declaration of snapshot.declarations) if (declaration.file === file) keys.delete(declaration.name);
    names = [...names, ...keys];
  }
  return { names };
}

function sourcesWith(problems: readonly Problem[], clients: readonly ClientId[], { places }: Snapshot): Source[] {
  const troubled = new Set(problems.map(({ file }) => file));
  const sources = troubled.size > 0 ? clientsOf({ clients }).flatMap((client) => client.sources(places)) : [];
  return sources.filter(({ file }) => troubled.has(file));
}

function namesIn({ file, sections }: Source): string[] {
  const text = new TextDecoder().decode(unlessUnreadable(() => readBytes(file, 256 * megabyte)));
  const root = jsonOrNothing(text) ?? parseDocument(file, text).value;
  return (isObject(root) ? (sections?.(root) ?? []) : [])
    .filter(({ unread }) => !unread)
    .flatMap(({ path, qualify, members = membersOfMap }) =>
      members(valueAt(root, path) ?? null).map(({ name }) => qualify?.(name) ?? name),
    );
}

function keysIn(file: string): Set<string> | undefined {
  const text = unlessUnreadable(() => readBytes(file, 16 * megabyte)?.toString() ?? '');
  // Parsers differ on whether these end a comment.
  if (text === undefined || /[\u2028\u2029]/.test(text)) return undefined;
  const [scanner, keys] = [createScanner(text, true), new Set<string>()];
  let key = '';
  for (scanner.scan(); scanner.getTokenOffset() < text.length; scanner.scan()) {
    const start = text[scanner.getTokenOffset()];
    if (start === '"') key = scanner.getTokenValue();
    // VS Code splits a setting's key at its dots.
    if (start === ':') keys.add(/^mcp\.servers\.([^.]*)/.exec(key)?.[1] ?? key).add(key);
  }
  return keys;
}
