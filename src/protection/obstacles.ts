import { ignoredKeys } from '../config/ignored-keys';
import type { Declaration } from '../config/model';
import { remoteKeys } from '../config/wrapper';
import { programsOf } from '../launch/unwrap';

export const oauthReason =
  'it signs in with OAuth, which only its client can do. It stays under launch approval and connects directly';

const containerTool = /^(docker|podman|nerdctl|finch)(-compose)?$/;
const oauthKeys = /^(oauth\w*|auth|oidc|authProviderType|scopes)$/;

/** Completes "Cannot guard, because …". Found from the entry alone; OAuth may show only when the server is asked. */
export function whyCannotGuard({ launch, entry, elsewhere, carrier }: Declaration): string | undefined {
  if (elsewhere !== undefined) return `it runs on another machine (${elsewhere})`;
  if (carrier === 'launch') return 'no config file declares it';
  if (launch.transport === 'ws') return 'it uses WebSocket, which is not relayed';
  if (launch.transport === 'stdio') {
    if (launch.command === undefined) return 'it is built into its client';
    const tool = programsOf(launch).find(({ name }) => containerTool.test(name));
    if (tool)
      return `${tool.name} runs it outside any sandbox of ours. Limit it with the container's own options, such as --network none and --memory`;
    return entry.sandboxEnabled === true
      ? 'VS Code already runs it in a sandbox, and the two do not nest. Remove "sandboxEnabled" to use ours'
      : undefined;
  }
  if (!/^(https?:|\$)/i.test(launch.url ?? '')) return 'only http and https addresses are relayed';
  const keys = Object.keys(entry);
  if (keys.some((key) => oauthKeys.test(key) && entry[key] !== false)) return oauthReason;
  const unknown = keys.find((key) => !remoteKeys.includes(key) && !ignoredKeys.has(key) && entry[key] !== false);
  return unknown === undefined ? undefined : `only its client knows how to apply "${unknown}"`;
}
