import type { Declaration } from '../../config/model';

/** The ids of the servers that a chat of this window began without. */
export const keptFromChat = new Set<string>();

/** For the review of a server: set when approving it will not reach a chat that is open. */
export function newChatNote({ id }: Pick<Declaration, 'id'>): string | undefined {
  return keptFromChat.has(id) ? 'A chat began without this server. After approving it, start a new chat.' : undefined;
}
