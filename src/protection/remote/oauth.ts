import { isArray, jsonOrNothing, valueAt } from '../../base/json';
import type { RemoteStart } from '../server';
import { eventsOf } from './events';
import { postHeaders, send } from './http';

const wellKnown = '/.well-known/oauth-protected-resource';

/** Whether the server has its users sign in. Contacts only the server's own origin. */
export async function usesOAuth(start: RemoteStart): Promise<boolean> {
  const signal = AbortSignal.timeout(15_000);
  const body = JSON.stringify({ jsonrpc: '2.0', id: 0, method: 'ping' });
  const probe = await send(start, start.url, { method: 'POST', headers: postHeaders, body, signal });
  await probe.body?.cancel();
  if (probe.status === 401 && /\bBearer\b/i.test(probe.headers.get('www-authenticate') ?? '')) return true;
  // A server that also takes a fixed token needs no sign-in once it has accepted the entry's.
  if (probe.status !== 401 && new Headers(start.headers).has('authorization')) return false;

  // RFC 9728 puts the metadata under the resource's path, or at the root.
  const { origin, pathname } = new URL(start.url);
  for (const path of new Set([wellKnown + pathname.replace(/\/$/, ''), wellKnown])) {
    if (await isMetadata(start, origin + path, signal).catch(() => false)) return true;
  }
  return false;
}

async function isMetadata(start: RemoteStart, url: string, signal: AbortSignal): Promise<boolean> {
  const response = await send({ ...start, headers: {} }, url, { headers: { accept: 'application/json' }, signal });
  for await (const { data } of eventsOf(response)) {
    const metadata = jsonOrNothing(data);
    return (
      response.ok &&
      (isArray(valueAt(metadata, ['authorization_servers'])) || valueAt(metadata, ['resource']) !== undefined)
    );
  }
  return false;
}
