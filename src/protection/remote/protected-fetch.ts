import type { Places } from '../../config/places';
import type { Server } from '../../scan/server';
import { underProtection } from '../resolve';
import { GuardedEndpoint, messageIn } from './guarded-endpoint';

export type Fetch = (url: string, init: RequestInit) => Promise<Response>;

/**
 * The `fetch` for every request of one admitted HTTP connection. For a protected server it goes through the relay,
 * which ends when `closed` aborts. For any other it is `send`.
 */
export function protectedFetch(
  server: Server,
  places: Places,
  headers: ReadonlyMap<string, string>,
  send: typeof fetch,
  closed: AbortSignal,
): Fetch {
  const protection = server.record?.protection;
  if (!protection) return send;
  let endpoint: Promise<GuardedEndpoint> | undefined;
  closed.addEventListener('abort', () => void endpoint?.then((open) => open.close()));
  return async (url, init) => {
    closed.throwIfAborted();
    // A client shakes hands again after the server has ended its session.
    if (!endpoint || messageIn(init.body)?.method === 'initialize') {
      void endpoint?.then((old) => old.close());
      const start = { url, headers: Object.fromEntries(headers), fetch: send };
      endpoint = GuardedEndpoint.open(underProtection(server, places, protection, start));
    }
    return (await endpoint).respond(init);
  };
}
