import { unescape } from 'node:querystring';
import type { Declaration } from '../../config/model';

/** A process that the editor is about to start. */
export interface StdioAttempt {
  readonly kind: 'stdio';
  readonly argv: readonly string[];
  readonly cwd: string;
  /** The whole environment, the host's included. */
  readonly env: ReadonlyMap<string, string>;
}

/** The first request of a connection. */
export interface HttpAttempt {
  readonly kind: 'http';
  readonly url: string;
  /** Names in lower case, without those that the protocol itself adds. */
  readonly headers: ReadonlyMap<string, string>;
  /** Set when the handshake is over: the connection was opened before the gate was in place. */
  readonly isUnderWay?: boolean;
}

export type Attempt = StdioAttempt | HttpAttempt;

/** What the gate needs to know of the editor that it runs in. */
export interface Host {
  /** Of VS Code, such as `1.151.0`. */
  readonly version: string;
  /** Where the editor is installed. */
  readonly appRoot: string;
  /** The folders that hold installed extensions. */
  readonly extensionFolders: readonly string[];
  /** A setting's value from outside the workspace. */
  userSetting(key: string): unknown;
}

const protocolHeader =
  /^(accept|content-(type|length)|user-agent|last-event-id|mcp-(session-id|protocol-version|method|name))$/;

export function ownHeaders(headers: Iterable<readonly [string, string]>): Map<string, string> {
  const all = Array.from(headers, ([name, value]) => [name.toLowerCase(), value.trim()] as const);
  return new Map(all.filter(([name]) => !protocolHeader.test(name)));
}

/** VS Code lower-cases the host, adds a root path and decodes escapes before it sends a request. */
export function plainUrl(url: string): string {
  const socket = /^(?:unix|pipe):(?:\/\/[^/]*)?(.*)$/s.exec(url)?.[1];
  if (socket !== undefined) return `unix:${unescape(socket)}`;
  const [, origin = '', rest = url] = /^(\w+:\/\/[^/?#]*)\/?(.*)$/s.exec(url) ?? [];
  return origin.replace(/^\w+|[^@]*$/g, (part) => part.toLowerCase()) + (origin && rest ? '/' : '') + unescape(rest);
}

/** A launch with one of VS Code's own rewrites taken back. */
export interface Unrewritten extends StdioAttempt {
  /** Variables that the rewrite sets, so that they say nothing about the declaration. */
  readonly exempt: readonly string[];
  /** Set when the rewrite replaced the command: whether it could have been this one. */
  readonly isProgram?: (command: string) => boolean;
  /** Whether VS Code would apply this rewrite to a declaration. */
  appliesTo(declaration: Declaration): boolean;
}
