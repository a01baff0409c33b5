import type { Readable, Writable } from 'node:stream';
import { messageOf } from '../../base/errors';
import { concealerFor } from '../../launch/concealer';
import type { Notify } from '../notice';
import { refusedFilesIn } from '../sandbox/refused-files';
import type { ProtectedServer } from '../server';
import { splitLines, tooLarge } from './framing';
import { Guard, type Send } from './guard';
import { errorReply, invalidRequest } from './messages';
import type { Ending, Upstream } from './upstream';

export interface ClientStreams {
  /** What the client sends. */
  readonly input: Readable;
  readonly output: Writable;
  readonly log: Writable;
}

/** Joins a client to a server through the guard, until either goes away. */
export async function relay(
  client: ClientStreams,
  server: Upstream,
  { protection, start }: Pick<ProtectedServer, 'protection' | 'start'>,
  notify: Notify,
): Promise<Ending> {
  const toClient = sender(client.output);
  const stray = (line: string): void => {
    if (!client.log.writableNeedDrain) client.log.write(`${line}\n`);
  };
  const conceal = concealerFor(start);
  const onFailure = (text: string): void => {
    for (const notice of refusedFilesIn(text, { protection, start })) notify(notice);
  };
  const guard = new Guard(protection, { toClient, toServer: sender(server.input), stray, notify, conceal, onFailure });
  const stopFor = (message: string): void => {
    notify({ kind: 'limit', message });
    server.stop(message);
  };
  const failClosed = (handle: (line: string) => void) => (line: string) => {
    try {
      handle(line);
    } catch (error) {
      stopFor(`Stopped the server over a message that could not be checked: ${messageOf(error)}`);
    }
  };

  const fromClient = splitLines(
    failClosed((line) => guard.fromClient(line)),
    () => toClient(errorReply(null, invalidRequest, `MCP Latch does not relay ${tooLarge}.`)),
  );
  const fromServer = splitLines(
    failClosed((line) => guard.fromServer(line)),
    () => stopFor(`Stopped the server for sending ${tooLarge}.`),
  );
  pump(client.input, fromClient, server.input);
  pump(server.output, fromServer, client.output);
  client.input.once('end', () => void guard.idle().then(() => server.stop()));
  for (const stream of [client.input, client.output]) stream.on('error', () => server.stop());

  const ending = await server.ended;
  guard.close(ending.reason);
  return ending;
}

function sender(stream: Writable): Send {
  return (message, line) => {
    // A carriage return is only white space in JSON, but some readers would start a new message at it.
    if (stream.writable) stream.write(`${line?.replaceAll('\r', '') ?? JSON.stringify(message)}\n`);
  };
}

/** Reads `source` only as fast as `sink` takes what comes of it. */
function pump(source: Readable, take: (chunk: Buffer) => void, sink: Writable): void {
  source.on('data', (chunk: Buffer) => {
    take(chunk);
    if (sink.writableNeedDrain) source.pause();
  });
  for (const event of ['drain', 'close']) sink.on(event, () => source.resume());
  source.resume();
}
