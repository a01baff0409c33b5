import type { RequestKind, Script } from './messages';

/** The only ways out of the isolate. Each checks its own bounds, since a program can bend the code below. */
export interface HostFunctions {
  request(id: number, kind: RequestKind, json: string): void;
  sleep(id: number, ms: number): void;
  /** Whether there is room for more. */
  log(lineJson: string): boolean;
  succeed(textJson: string): void;
  fail(textJson: string): void;
}

export interface Guest {
  run(program: () => Promise<unknown>, catalogJson: string): void;
  fail(error: unknown): void;
  /** Answers a `request` or a `sleep`. */
  settle(id: number, ok: boolean, text: string): void;
}

/** Runs inside QuickJS from its source text, so it can use nothing else of this file or of Node. */
export function setUpGuest(host: HostFunctions, maxOpenRequests: number): Guest {
  const waiting = new Map<number, (ok: boolean, text: string) => void>();
  const queued: (() => void)[] = [];
  let [lastId, open, hasRoom] = [0, 0, true];

  function jsonOf(root: unknown): string | undefined {
    return JSON.stringify(root, (_key, value: unknown): unknown => {
      if (value instanceof Promise) throw new TypeError('A promise stands where a value should. Is an await missing?');
      if (value instanceof Map) return Object.fromEntries(value);
      if (value instanceof Set) return [...(value as Set<unknown>)];
      return typeof value === 'bigint' || value instanceof Error ? value.toString() : value;
    });
  }

  function textOf(value: unknown): string {
    return (typeof value === 'object' && !(value instanceof Error) ? jsonOf(value) : undefined) ?? String(value);
  }

  function printable(value: unknown): string {
    try {
      return textOf(value);
    } catch {
      return Object.prototype.toString.call(value);
    }
  }

  function fail(error: unknown): void {
    const line = error instanceof Error ? /program:(\d+)/.exec(error.stack ?? '')?.[1] : undefined;
    host.fail(JSON.stringify(`${printable(error)}${line === undefined ? '' : ` (line ${line})`}`));
  }

  function request<Reply>(kind: RequestKind, payload: object): Promise<Reply> {
    // Made now, while the stack still holds the program's line.
    const failure = new Error();
    return new Promise<string>((resolve, reject) => {
      const [id, json] = [++lastId, jsonOf(payload) ?? ''];
      waiting.set(id, (ok, text) => {
        open--;
        queued.shift()?.();
        if (ok) resolve(text);
        else reject(Object.assign(failure, { message: JSON.parse(text) as string }));
      });
      const send = (): void => {
        open++;
        host.request(id, kind, json);
      };
      if (open < maxOpenRequests) send();
      else queued.push(send);
    }).then((text) => JSON.parse(text) as Reply);
  }

  async function callTool(server: string, tool: string, args: unknown): Promise<object> {
    const result = await request<{ content?: { text?: string }[] }>('tool', { server, tool, args });
    const text = (): string | undefined => result.content?.flatMap((part) => part.text ?? []).join('\n');
    return Object.defineProperty(result, 'text', { get: text, enumerable: false });
  }

  /** Lists `names`, but answers to any other too, so that the host can say what is wrong with it. */
  function lookup(names: readonly string[], member: (name: string) => unknown): object {
    return new Proxy(Object.fromEntries(names.map((name) => [name, true])), {
      get: (_listed, name) =>
        typeof name === 'string' && (names.includes(name) || !['then', 'toJSON'].includes(name))
          ? member(name)
          : undefined,
    });
  }

  async function fetch(
    url: unknown,
    options: { method?: string; headers?: object; body?: unknown } = {},
  ): Promise<object> {
    const { method, body } = options;
    const headers: unknown = Array.isArray(options.headers) ? Object.fromEntries(options.headers) : options.headers;
    const reply = await request<{ status: number; headers: [string, string][]; body: string }>('fetch', {
      url: String(url),
      method,
      headers,
      body,
    });
    const { body: text, ...head } = reply;
    const received = new Map(reply.headers);
    return {
      ...head,
      ok: reply.status >= 200 && reply.status < 300,
      headers: Object.assign(new Map(received), {
        get: (name: string) => received.get(name.toLowerCase()) ?? null,
        has: (name: string) => received.has(name.toLowerCase()),
      }),
      text: () => Promise.resolve(text),
      json: () => Promise.resolve(text).then((json): unknown => JSON.parse(json)),
    };
  }

  function setTimeout(callback: (...args: unknown[]) => void, ms?: unknown, ...args: unknown[]): number {
    waiting.set(++lastId, () => callback(...args));
    host.sleep(lastId, Number(ms) || 0);
    return lastId;
  }

  function log(...values: unknown[]): void {
    hasRoom &&= host.log(JSON.stringify(values.map(printable).join(' ')));
  }

  Object.assign(globalThis, {
    fetch,
    setTimeout,
    clearTimeout: (id: number) => void waiting.delete(id),
    console: Object.fromEntries(['log', 'info', 'warn', 'error', 'debug', 'dir', 'table'].map((name) => [name, log])),
  });

  return {
    fail,
    run(program, catalogJson) {
      const catalog = new Map(JSON.parse(catalogJson) as Script['catalog']);
      const toolsOf = (server: string): object =>
        lookup(catalog.get(server) ?? [], (tool) => (args: unknown) => callTool(server, tool, args));
      Object.assign(globalThis, { tools: lookup([...catalog.keys()], toolsOf) });
      program()
        .then((value) => host.succeed(JSON.stringify(textOf(value))))
        .catch(fail);
    },
    settle(id, ok, text) {
      const settle = waiting.get(id);
      waiting.delete(id);
      try {
        settle?.(ok, text);
      } catch (error) {
        fail(error);
      }
    },
  };
}
