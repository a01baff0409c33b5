import { maxMessageBytes, splitLines, tooLarge } from '../relay/framing';

export interface ServerEvent {
  readonly type: string;
  readonly data: string;
}

/** Where a stream has got to, and how long its server wants a client to wait before it asks for the rest. */
export interface StreamPosition {
  lastEventId?: string;
  retryMs?: number;
}

function overflow(): never {
  throw new RangeError(`it sent ${tooLarge}`);
}

/** The events of a response. A plain JSON body counts as one. */
export async function* eventsOf(
  { headers, body }: Response,
  position: StreamPosition = {},
): AsyncGenerator<ServerEvent> {
  const chunks = (body ?? []) as AsyncIterable<Uint8Array>;
  if (headers.get('content-type')?.startsWith('text/event-stream')) {
    yield* streamedEvents(chunks, position);
    return;
  }
  const parts: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of chunks) {
    if ((size += chunk.length) > maxMessageBytes) overflow();
    parts.push(chunk);
  }
  if (size > 0) yield { type: 'message', data: Buffer.concat(parts).toString() };
}

async function* streamedEvents(
  chunks: AsyncIterable<Uint8Array>,
  position: StreamPosition,
): AsyncGenerator<ServerEvent> {
  const ready: ServerEvent[] = [];
  let [type, data] = ['message', ''];
  let id = position.lastEventId;
  const take = splitLines((line) => {
    if (line.startsWith('event:')) type = line.slice('event:'.length).trim();
    else if (line.startsWith('data:')) data += line.slice('data:'.length);
    else if (line.startsWith('id:')) id = line.slice('id:'.length).trim() || undefined;
    else if (/^retry: ?\d+\s*$/.test(line)) position.retryMs = Number(line.slice('retry:'.length));
    else if (line.trim() === '') {
      position.lastEventId = id;
      if (data.trim() !== '') ready.push({ type, data: data.trim() });
      [type, data] = ['message', ''];
    }
    if (data.length > maxMessageBytes) overflow();
  }, overflow);
  for await (const chunk of chunks) {
    take(Buffer.from(chunk));
    yield* ready.splice(0);
  }
}
