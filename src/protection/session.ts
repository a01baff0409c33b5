import type { Client, ClientCapabilities, JSONRPCMessage, Transport } from '@modelcontextprotocol/client';
import * as z from 'zod/mini';
import { version } from '../../package.json';
import { isObject, jsonOrNothing, type JsonObject } from '../base/json';
import type * as Library from './client.library';
import { splitLines, tooLarge } from './relay/framing';
import { listAllTools } from './relay/messages';
import type { Upstream } from './relay/upstream';

const firstWithoutHandshake = '2026-07-28';
/** The SDK's own schemas would drop the fields of a tool that it does not know, and those are pinned too. */
const asSent = z.custom<JsonObject>(isObject);
/** The guard and the callers' signals set the time limits. */
const never = 2 ** 31 - 1;

interface SessionOptions {
  readonly signal: AbortSignal;
  readonly capabilities?: ClientCapabilities;
  readonly skipHandshake?: boolean;
}

/** A conversation with a server of either protocol generation. */
export interface Session {
  readonly instructions?: string;
  readonly isModern: boolean;
  readonly ended: Upstream['ended'];
  listTools(signal?: AbortSignal): Promise<JsonObject[]>;
  /** A refusal by the guard is a result with `isError`, like any other failed call. Aborting cancels the call. */
  callTool(name: string, args: JsonObject, signal?: AbortSignal): Promise<JsonObject>;
  close(): Promise<void>;
}

/** Stops the server if it fails. */
export async function openSession(server: Upstream, options: SessionOptions): Promise<Session> {
  const { Client, ProtocolError } = require('./client.library') as typeof Library;
  const { signal, capabilities, skipHandshake } = options;
  let ending: Error | undefined;
  void server.ended.then(({ reason }) => (ending = new Error(reason)));
  const close = async (): Promise<void> => {
    server.stop();
    await server.ended;
  };

  async function connect(mode: 'legacy' | { pin: string }): Promise<Client> {
    const client = new Client({ name: 'mcp-latch', version }, { capabilities, versionNegotiation: { mode } });
    if (capabilities?.roots) client.setRequestHandler('roots/list', () => ({ roots: [] }));
    await client.connect(transportOver(server), { timeout: never });
    return client;
  }

  const giveUp = (): void => server.stop('The server gave no answer in time.');
  signal.addEventListener('abort', giveUp);
  if (signal.aborted) giveUp();
  // The handshake comes first, since a server of that generation may never answer anything else.
  const client = await connect(skipHandshake ? { pin: firstWithoutHandshake } : 'legacy')
    .catch((error: unknown) => {
      if (skipHandshake || !(error instanceof ProtocolError)) throw error;
      return connect({ pin: firstWithoutHandshake }).catch(() => Promise.reject(error));
    })
    .catch(async (error: unknown) => {
      const cause = error instanceof ProtocolError ? error : (ending ?? error);
      await close();
      throw cause;
    })
    .finally(() => signal.removeEventListener('abort', giveUp));

  const request = (method: string, params: JsonObject, signal?: AbortSignal): Promise<JsonObject> =>
    client
      .request({ method, params }, asSent, { signal, timeout: never, allowInputRequired: true })
      .catch((error: unknown) => {
        throw error instanceof ProtocolError ? error : (ending ?? error);
      });
  return {
    instructions: client.getInstructions(),
    isModern: client.getProtocolEra() === 'modern',
    ended: server.ended,
    listTools: (signal) =>
      listAllTools((page) => request('tools/list', page, signal)).catch((error: unknown) => {
        if (error instanceof ProtocolError && !client.getServerCapabilities()?.tools) return [];
        throw error;
      }),
    callTool: (name, args, signal) => request('tools/call', { name, arguments: args }, signal),
    close,
  };
}

/** Closing it leaves the server running, for a try with the other generation. */
function transportOver(server: Upstream): Transport {
  const { input, output } = server;
  let handshake: { id: unknown; protocolVersion: unknown } | undefined;
  const receive = splitLines(
    (line) => {
      const message = jsonOrNothing(line);
      if (!isObject(message)) return;
      // The SDK refuses a server that is careless about these, which the relay and some clients do not.
      const result = handshake &&
        message.id === handshake.id &&
        isObject(message.result) && {
          result: {
            capabilities: {},
            ...message.result,
            protocolVersion: handshake.protocolVersion,
            serverInfo: { name: '', version: '' },
          },
        };
      transport.onmessage?.({ ...message, ...result, jsonrpc: '2.0' } as JSONRPCMessage);
    },
    () => server.stop(`The server sent ${tooLarge}.`),
  );
  const transport: Transport = {
    start: () => Promise.resolve(void output.on('data', receive).resume()),
    close: () => Promise.resolve(void output.off('data', receive)),
    send(message) {
      if ('method' in message && 'id' in message && message.method === 'initialize')
        handshake = { id: message.id, protocolVersion: message.params?.protocolVersion };
      // Replies must not pile up for a server that asks and does not read.
      if (input.writable && ('method' in message || !input.writableNeedDrain))
        input.write(`${JSON.stringify(message)}\n`);
      return Promise.resolve();
    },
  };
  void server.ended.then(() => transport.onclose?.());
  return transport;
}
