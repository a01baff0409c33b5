// The only code that rests on VS Code's internals: the names of the two methods from which it starts servers.
import { ChildProcess } from 'node:child_process';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { messageOf } from '../../base/errors';
import { inert } from '../../base/visible';
import { ownHeaders, type HttpAttempt, type StdioAttempt } from './attempt';
import { HeldProcess } from './held-process';

const stdioCaller = /\bstartNodeM(pc|cp)\b/;
const httpCaller = /\b_fetchInternal\b/;
const handshake = /"(initialize|server\/discover)"/;

/** What Node passes to its internal `ChildProcess.prototype.spawn`. */
export interface SpawnOptions {
  readonly file: string;
  readonly args: readonly string[];
  readonly cwd?: string;
  readonly envPairs: readonly string[];
  readonly windowsVerbatimArguments?: boolean;
}

/** Decides on the launches of VS Code's own MCP servers. */
export interface Interceptor {
  /** `spawn` starts a process as VS Code asked for it, but for `changes`. A rejection refuses the launch. */
  spawn(held: HeldProcess, attempt: StdioAttempt, spawn: Spawn): Promise<void>;
  fetch(url: string, init: RequestInit, attempt: HttpAttempt, send: typeof fetch): Promise<Response>;
}

export type Spawn = (child: ChildProcess, changes?: Partial<SpawnOptions>) => void;

/** `env` has the variables to change. */
export type Start = (args: readonly string[], env?: Readonly<Record<string, string | undefined>>) => void;

/** Sees every other spawn, with the files on its stack. It calls `start` with the arguments, or throws. */
export interface Bystander {
  spawn(attempt: StdioAttempt, files: string, child: ChildProcess, start: Start): void;
}

/** Holds each launch of an MCP server from now on, until the function that it returns is given an interceptor. */
export function intercept(bystander: Bystander, appRoot: string): (interceptor: Interceptor) => void {
  let handOver: (interceptor: Interceptor) => void = () => undefined;
  const interceptor = new Promise<Interceptor>((resolve) => (handOver = resolve));
  const prototype = ChildProcess.prototype as unknown as {
    spawn: (this: ChildProcess, options: SpawnOptions) => unknown;
  };
  const originalSpawn = prototype.spawn;
  prototype.spawn = function (options): unknown {
    const { names, files } = callers();
    const attempt = stdioAttempt(options);
    if (!stdioCaller.test(names)) {
      let result: unknown;
      bystander.spawn(attempt, files, this, (args, env) => {
        const changed = env && { envPairs: pairsOf(new Map([...attempt.env, ...Object.entries(env)])) };
        result = originalSpawn.call(this, { ...options, ...changed, args: [...attempt.argv.slice(0, 1), ...args] });
      });
      return result;
    }
    // After a throw, VS Code would never start that server again.
    const held = new HeldProcess(this);
    const spawn: Spawn = (child, changes) => void originalSpawn.call(child, { ...options, ...changes });
    interceptor
      .then((ready) => ready.spawn(held, attempt, spawn))
      .catch((error: unknown) => held.refuse(inert(messageOf(error))));
    return 0;
  };

  globalThis.fetch = gated(globalThis.fetch, interceptor, (url) => url);
  try {
    // For unix: and pipe: URLs, VS Code uses its own copy of undici.
    const undici = createRequire(join(appRoot, 'package.json'))('undici') as { fetch: typeof fetch };
    undici.fetch = gated(undici.fetch, interceptor, socketUrl);
  } catch {
    // A fork may have none. The self-test finds out what is guarded.
  }
  return handOver;
}

function gated(
  send: typeof fetch,
  interceptor: Promise<Interceptor>,
  declaredUrl: (url: string, init: RequestInit) => string,
): typeof fetch {
  return (input, init) => {
    if (typeof input !== 'string' || !init || !httpCaller.test(callers().names)) return send(input, init);
    const attempt: HttpAttempt = {
      kind: 'http',
      url: declaredUrl(input, init),
      headers: ownHeaders(Object.entries((init.headers ?? {}) as Record<string, string>)),
      isUnderWay: !(
        init.body instanceof Uint8Array && handshake.test(Buffer.from(init.body.subarray(0, 200)).toString())
      ),
    };
    return interceptor.then((ready) => ready.fetch(input, init, attempt, send));
  };
}

/** VS Code asks for `unix:///socket#/path` as `http://localhost/path#/path`, with the socket in the dispatcher. */
function socketUrl(url: string, init: RequestInit): string {
  const dispatcher = (init.dispatcher ?? {}) as Record<symbol, { socketPath?: string } | undefined>;
  const options = Object.getOwnPropertySymbols(dispatcher).find(({ description }) => description === 'options');
  const socket = options && dispatcher[options]?.socketPath;
  return socket === undefined ? url : `unix://${socket}${url.replace(/^[^?#]*/, '')}`;
}

/** Other extensions shorten and reformat stack traces, so both settings are ours for the moment. */
function callers(): { names: string; files: string } {
  const settings = ['stackTraceLimit', 'prepareStackTrace'];
  const before = settings.map((name): unknown => Reflect.get(Error, name));
  try {
    Reflect.set(Error, 'stackTraceLimit', 20);
    Reflect.set(Error, 'prepareStackTrace', describeCallers);
    // If another extension has locked its own format in, both are in the one text.
    const [names = '', files = names] = String(new Error().stack).split('\0');
    return { names, files };
  } finally {
    settings.forEach((name, index) => Reflect.set(Error, name, before[index]));
  }
}

function describeCallers(_error: Error, sites: NodeJS.CallSite[]): string {
  const names = sites.map((site) => (site.isAsync() ? '' : site.getFunctionName()));
  return `${names.join(' ')}\0${sites.map((site) => site.getFileName()).join('\n')}`;
}

function stdioAttempt({ args = [], cwd, envPairs = [] }: Partial<SpawnOptions>): StdioAttempt {
  const env = envPairs.map(
    (pair) => [pair.slice(0, pair.indexOf('=', 1)), pair.slice(pair.indexOf('=', 1) + 1)] as const,
  );
  return { kind: 'stdio', argv: args, cwd: cwd || process.cwd(), env: new Map(env) };
}

export function pairsOf(env: ReadonlyMap<string, string | undefined>): string[] {
  return Array.from(env, ([name, value = '']) => `${name}=${value}`);
}

/** The processes that this extension host started and that still run. */
export function runningChildren(): ChildProcess[] {
  const handles = (process as unknown as { _getActiveHandles?: () => unknown[] })._getActiveHandles?.() ?? [];
  return handles.filter((handle) => handle instanceof ChildProcess);
}
