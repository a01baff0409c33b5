import { createScanner } from 'jsonc-parser';
import { megabyte, readBytes, unlessUnreadable } from '../../base/files';
import { clientWithId } from '../../clients';
import type { ClientId } from '../../config/model';
import type { Snapshot } from '../../scan/snapshot';

const maxBytes = 16 * megabyte;

/** What the agent host may find in the files that discovery could not read whole. */
export interface Unread {
  readonly names: readonly string[];
  /** A file from which it may take servers of any name. */
  readonly unbounded?: string;
}

/** Parsers recover from an error in different ways, but each takes a server's name from a key. So all keys count. */
export function unreadServers({ discovery, places, declarations }: Snapshot, clients: readonly ClientId[]): Unread {
  const troubled = new Set(discovery.problems.map(({ file }) => file));
  const sources = troubled.size > 0 ? clients.flatMap((id) => clientWithId(id)?.sources(places) ?? []) : [];
  let names: string[] = [];
  for (const file of troubled) {
    const readings = sources.filter((source) => source.file === file);
    // Other files can say where further servers are.
    const isPlain = readings.length > 0 && readings.every(({ sections, carrier }) => sections && !carrier);
    const keys = isPlain ? keysIn(file) : undefined;
    if (!keys) return { names, unbounded: file };
    for (const declaration of declarations) if (declaration.file === file) keys.delete(declaration.name);
    names = [...names, ...keys];
  }
  return { names };
}

function keysIn(file: string): Set<string> | undefined {
  const text = unlessUnreadable(() => readBytes(file, maxBytes)?.toString() ?? '');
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
