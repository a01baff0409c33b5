import { itemsAt, type JsonObject } from '../../base/json';
import type { ChatRuling } from './chat';
import { answerWith, maxAnswerBytes } from './helper';

/** Leaves only the runtime's built-in servers. */
const noServers = { allowedMcpServers: [] };

export interface HelperAnswer {
  readonly text: string;
  /** Why it lets no server start. */
  readonly closedBy?: string;
}

/** Denies by name, which covers every change to an entry and leaves the servers that no file declares alone. */
export function answerFor(
  { names, closedBy }: Pick<ChatRuling, 'names' | 'closedBy'>,
  chained: JsonObject,
): HelperAnswer {
  if (closedBy !== undefined) {
    const text = [answerWith({ ...chained, ...noServers })].find(fits) ?? answerWith(noServers);
    return { text, closedBy };
  }
  // The runtime rejects an answer with an empty name or half a surrogate pair, and starts no server under either.
  const listable = new Set(names.filter((name) => name !== '').map((name) => Buffer.from(name).toString()));
  const theirs = itemsAt(chained.deniedMcpServers);
  const deniedMcpServers = [...theirs, ...Array.from(listable, (serverName) => ({ serverName }))];
  const text = answerWith({ ...chained, deniedMcpServers });
  return fits(text)
    ? { text }
    : answerFor({ names, closedBy: 'there are too many unapproved servers to name' }, chained);
}

function fits(text: string): boolean {
  return Buffer.byteLength(text) < maxAnswerBytes;
}
