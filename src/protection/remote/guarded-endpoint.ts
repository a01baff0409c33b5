import { Writable } from 'node:stream';
import { isObject, jsonOrNothing, valueAt, type JsonObject } from '../../base/json';
import { noticeRecorder } from '../notice-store';
import { splitLines } from '../relay/framing';
import { idOf, type RequestId } from '../relay/messages';
import type { Upstream } from '../relay/upstream';
import type { ProtectedServer } from '../server';
import { startGuarded } from '../start';

const maxUnread = 1000;

/**
 * Stands in for a protected remote server towards an HTTP client in this process. Each of its requests is answered
 * with what comes out of the relay, whichever transport the real server speaks.
 */
export class GuardedEndpoint {
  private readonly replies = new Map<RequestId | undefined, EventStream>();
  /** For what the server says unasked. */
  private listener?: EventStream;
  private readonly unread: string[] = [];
  private isClosed = false;

  private constructor(private readonly server: Upstream) {
    const ignoreOverflow = (): void => undefined;
    server.output.on('data', splitLines(this.route.bind(this), ignoreOverflow));
    server.output.once('end', () => {
      this.isClosed = true;
      for (const stream of [this.listener, ...this.replies.values()]) stream?.close();
    });
  }

  static async open(server: ProtectedServer): Promise<GuardedEndpoint> {
    const notify = noticeRecorder(server, () => undefined);
    const log = new Writable({ write: (_chunk, _encoding, done) => done() });
    return new GuardedEndpoint(await startGuarded(server, log, notify));
  }

  respond({ method = 'GET', body, signal }: RequestInit): Response {
    if (this.isClosed) return new Response('The connection has ended.', { status: 404 });
    if (method === 'GET') {
      // The client holds this stream for as long as it wants the server.
      this.listener = new EventStream(signal, () => this.close());
      for (const line of this.unread.splice(0)) this.listener.send(line);
      return this.listener.response;
    }
    const message = messageIn(body);
    if (!message) this.close();
    else this.send(message);
    const id = message?.method === undefined ? undefined : idOf(message.id);
    if (message?.method === 'notifications/cancelled') this.finish(idOf(valueAt(message, ['params', 'requestId'])));
    if (id === undefined) return new Response(null, { status: 202 });
    const reply = new EventStream(signal, () => {
      this.replies.delete(id);
      this.send({ jsonrpc: '2.0', method: 'notifications/cancelled', params: { requestId: id } });
    });
    this.replies.set(id, reply);
    return reply.response;
  }

  close(): void {
    this.server.stop();
  }

  private send(message: JsonObject): void {
    // Later, so that even a refusal finds its stream open.
    queueMicrotask(() => this.server.input.write(`${JSON.stringify(message)}\n`));
  }

  private route(line: string): void {
    const message = JSON.parse(line) as JsonObject;
    if (message.method === undefined) {
      this.replies.get(idOf(message.id))?.send(line);
      this.finish(idOf(message.id));
      return;
    }
    // On a request's own stream, progress cannot arrive after the result.
    const stream = this.replies.values().next().value ?? this.listener;
    if (stream) stream.send(line);
    else if (this.unread.length < maxUnread) this.unread.push(line);
  }

  private finish(id: RequestId | undefined): void {
    this.replies.get(id)?.close();
    this.replies.delete(id);
  }
}

export function messageIn(body: RequestInit['body']): JsonObject | undefined {
  const message = jsonOrNothing(
    typeof body === 'string' ? body : body instanceof Uint8Array ? Buffer.from(body).toString() : '',
  );
  return isObject(message) ? message : undefined;
}

class EventStream {
  readonly response: Response;
  private readonly release: () => void;
  private controller?: ReadableStreamDefaultController<Uint8Array>;

  constructor(signal: AbortSignal | null | undefined, onAbandoned: () => void) {
    const abandon = (): void => {
      if (this.controller) onAbandoned();
      this.controller?.error(signal?.reason);
      this.controller = undefined;
    };
    const body = new ReadableStream<Uint8Array>({
      start: (controller) => void (this.controller = controller),
      cancel: abandon,
    });
    this.response = new Response(body, { headers: { 'content-type': 'text/event-stream' } });
    this.release = () => signal?.removeEventListener('abort', abandon);
    signal?.addEventListener('abort', abandon);
  }

  send(line: string): void {
    this.controller?.enqueue(Buffer.from(`data: ${line}\n\n`));
  }

  close(): void {
    this.release();
    this.controller?.close();
    this.controller = undefined;
  }
}
