import { entriesAt, type JsonObject } from '../base/json';
import type { Declaration } from '../config/model';
import { interpolate } from '../config/variables';
import { mask } from './secrets';
import { findSecrets } from './secrets/find';
import type { Unwrapped } from './unwrap';
import type { Word } from './unwrap/model';

/** A server on the network, reached by the client itself or through a bridge such as `mcp-remote`. */
export interface Remote {
  readonly url: Word;
  /** Lower case. Undefined where a variable supplies it. */
  readonly host?: string;
  readonly isPlainText: boolean;
  /** Each header's value. */
  readonly headers: readonly Word[];
  /** Variables that the client sends by name. */
  readonly sentVariables: readonly Word[];
}

const bridge = /(?:^|[\\/])(?:mcp-remote|mcp-proxy|supergateway|mcp-remote-client)(?:[@=.]|$)/;

export function remotesOf({ launch, entry }: Declaration, { programs }: Unwrapped): Remote[] {
  const remotes: Remote[] = [];
  if (launch.url !== undefined) {
    const headers = Array.from(launch.headers, ([name, text]) => ({ text, path: [...launch.paths.headers, name] }));
    remotes.push(remoteAt({ text: launch.url, path: launch.paths.url }, headers, headerVariablesOf(entry)));
  }
  programs.forEach(({ words, argv }) => {
    const at = argv.findIndex((text) => bridge.test(text));
    if (at < 0) return;
    const url = words.slice(at).find(({ text }) => /^(?:--\w+=)?(?:https?|wss?):/i.test(text));
    if (!url || remotes.some((remote) => remote.url === url)) return;
    const headers = words.filter(
      ({ text }, index) =>
        text.startsWith('--header=') ||
        /^(?:--headers?|-H|--oauth2Bearer)$/.test(words[index - 1]?.text ?? '') ||
        words[index - 2]?.text === '--headers',
    );
    remotes.push(remoteAt({ ...url, text: url.text.replace(/^--\w+=/, '') }, headers, []));
  });
  return remotes;
}

/** Codex names the variable that holds a header's value. */
export function headerVariablesOf(entry: JsonObject): (Word & { header: string; prefix: string })[] {
  const named = entriesAt(entry, 'env_http_headers').flatMap(([header, text]) =>
    typeof text === 'string' ? { text, path: ['env_http_headers', header], header, prefix: '' } : [],
  );
  const { bearer_token_env_var: text } = entry;
  if (typeof text !== 'string') return named;
  return [...named, { text, path: ['bearer_token_env_var'], header: 'Authorization', prefix: 'Bearer ' }];
}

function remoteAt(url: Word, headers: readonly Word[], sentVariables: readonly Word[]): Remote {
  const address = interpolate(url.text, ({ syntax, argument }) => (syntax === 'braced' && argument) || unknown);
  return { url, host: hostOf(address), isPlainText: /^\s*(?:http|ws):/i.test(address), headers, sentVariables };
}

/** Stands in for a variable. It is valid as a host, a port and a path. */
const unknown = '065432';
const unknownHost = new RegExp(`^${unknown}|//${unknown}(?:[/:]|$)`);

/** The host as a client's URL parser sees it, so `localhost@evil.test` is `evil.test` and `2130706433` is loopback. */
export function hostOf(address: string): string | undefined {
  if (unknownHost.test(address)) return undefined;
  const host = URL.parse(address)?.hostname.toLowerCase();
  return host ? withoutSecrets(host, address).replaceAll(unknown, '*') : undefined;
}

/** In lower case, a secret would no longer be recognised when the host is shown. */
function withoutSecrets(host: string, address: string): string {
  if (address.includes(host)) return host;
  const written = findSecrets(address).map(({ start, end }) => address.slice(start, end).toLowerCase());
  return written.reduce((masked, secret) => (secret.length < 16 ? masked : masked.replaceAll(secret, mask)), host);
}

/** Whether traffic to the host stays on this machine. */
export function isLoopback(host: string): boolean {
  return /^(?:127(?:\.\d+){3}|0\.0\.0\.0|\[::1?\]|\[::ffff:7f\w\w:\w+\]|host\.(?:docker|containers)\.internal)$|(?:^|\.)localhost\.?$/.test(
    host,
  );
}

export function isPrivateNetwork(host: string): boolean {
  return /^(?:10\.\d+|192\.168|172\.(?:1[6-9]|2\d|3[01])|169\.254)\.\d+\.\d+$|^\[f[cde]|^[\w-]+$|\.(?:local|internal|lan|svc|home\.arpa)$/.test(
    host,
  );
}
