import { once } from 'node:events';
import { PassThrough, Writable } from 'node:stream';
import { setTimeout as delay } from 'node:timers/promises';
import { messageOf } from '../../base/errors';
import { isObject, jsonOrNothing, valueAt, type JsonObject } from '../../base/json';
import { errorReply, idOf, refusedByLatch, versionOf, type RequestId } from '../relay/messages';
import type { Ending, Upstream } from '../relay/upstream';
import type { RemoteStart } from '../server';
import { eventsOf, type ServerEvent, type StreamPosition } from './events';
import { mirroredHeaders, postHeaders, send } from './http';

const graceMs = 1000;
const [minRetryMs, maxRetryMs] = [50, 60_000];
const streamHeaders = { accept: 'text/event-stream' };

/** A server behind Streamable HTTP, or the older HTTP with SSE, as the lines that the relay expects. */
export class RemoteServer implements Upstream {
  /** Takes one whole message with each write. */
  readonly input = new Writable({
    decodeStrings: false,
    write: (line: string, _encoding, done) => void this.take(line).then(() => done()),
  });
  readonly output = new PassThrough().setMaxListeners(0);
  readonly ended: Promise<Ending>;
  private readonly closing = new AbortController();
  private readonly open = new Map<RequestId | undefined, AbortController>();
  private session: Record<string, string | undefined> = {};
  /** Where an SSE server takes its messages. */
  private endpoint?: string;
  private isModern = false;

  constructor(
    private readonly start: RemoteStart,
    private readonly tools: readonly JsonObject[],
  ) {
    this.ended = once(this.closing.signal, 'abort').then(async () => {
      for (const request of this.open.values()) request.abort();
      const farewell = { method: 'DELETE', headers: this.session, signal: AbortSignal.timeout(graceMs) };
      if (this.session['mcp-session-id']) await send(start, start.url, farewell).catch(() => undefined);
      this.output.end();
      return this.closing.signal.reason as Ending;
    });
  }

  stop(reason?: string): void {
    if (reason !== undefined) {
      this.closing.abort({ code: 1, reason });
      return;
    }
    const close = (): void => this.closing.abort({ code: 0, reason: 'The connection was closed.' });
    setTimeout(close, this.open.size === 0 ? 0 : graceMs);
  }

  private async take(line: string): Promise<void> {
    const message = JSON.parse(line) as JsonObject;
    const isCancellation = message.method === 'notifications/cancelled';
    if (isCancellation) this.open.get(idOf(valueAt(message, ['params', 'requestId'])))?.abort();
    if ((isCancellation && this.isModern) || this.closing.signal.aborted) return;
    const id = message.method === undefined ? undefined : idOf(message.id);
    if (id !== undefined) return void this.request(id, message, line);
    // Waited for, so that the next request cannot overtake it.
    await this.post(message, line, AbortSignal.timeout(10_000)).then(
      ({ body }) => body?.cancel(),
      () => undefined,
    );
    if (message.method === 'notifications/initialized' && !this.endpoint) void this.listen();
  }

  private async request(id: RequestId, message: JsonObject, line: string): Promise<void> {
    const request = new AbortController();
    const isHandshake = message.method === 'initialize';
    this.isModern = versionOf(message) !== undefined;
    this.open.set(id, request);
    try {
      let response = await this.post(message, line, request.signal);
      if (isHandshake && [400, 404, 405].includes(response.status) && (await this.openEventStream())) {
        response = await this.post(message, line, request.signal);
      }
      if (isHandshake) this.session = { 'mcp-session-id': response.headers.get('mcp-session-id') ?? undefined };
      else if (response.status === 404 && this.session['mcp-session-id']) {
        this.stop('The server ended the session.');
        return;
      }
      if (this.endpoint && response.ok) return await response.body?.cancel();
      for await (const { data } of this.resumedEvents(response, request.signal)) {
        const reply = jsonOrNothing(data);
        const isAnswer = isObject(reply) && reply.id === id && reply.method === undefined;
        const version = isHandshake && valueAt(reply, ['result', 'protocolVersion']);
        if (typeof version === 'string') this.session['mcp-protocol-version'] = version;
        if (response.ok || isAnswer) await this.emit(data);
        if (isAnswer) return;
      }
      throw new Error(response.ok ? 'it closed the request without an answer' : `HTTP status ${response.status}`);
    } catch (error) {
      const cause = messageOf((error as Error).cause ?? error);
      if (!request.signal.aborted)
        await this.emit(JSON.stringify(errorReply(id, refusedByLatch, `The server failed: ${cause}.`)));
    } finally {
      this.open.delete(id);
    }
  }

  private post(message: JsonObject, body: string, signal: AbortSignal): Promise<Response> {
    const headers = { ...postHeaders, ...this.session, ...mirroredHeaders(message, this.tools) };
    return send(this.start, this.endpoint ?? this.start.url, { method: 'POST', headers, body, signal });
  }

  /** A server that numbers its events may close a request's stream, and expects to be asked for the rest. */
  private async *resumedEvents(response: Response, signal: AbortSignal): AsyncGenerator<ServerEvent> {
    const position: StreamPosition = {};
    const canResume = (): boolean => response.ok && position.lastEventId !== undefined;
    let events: AsyncGenerator<ServerEvent> | undefined = eventsOf(response, position);
    while (events) {
      try {
        yield* events;
      } catch (error) {
        if (error instanceof RangeError || !canResume()) throw error;
      }
      if (!canResume()) return;
      await delay(retryDelay(position), undefined, { signal });
      events = await this.getEvents(position, signal);
    }
  }

  private async getEvents(
    position: StreamPosition = {},
    signal = this.closing.signal,
  ): Promise<AsyncGenerator<ServerEvent> | undefined> {
    const headers = { ...streamHeaders, ...this.session, 'last-event-id': position.lastEventId };
    const response = await send(this.start, this.start.url, { headers, signal });
    if (response.ok && response.headers.get('content-type')?.startsWith(streamHeaders.accept))
      return eventsOf(response, position);
    await response.body?.cancel();
    return undefined;
  }

  /** Whether this is an SSE server, which names its endpoint first and then answers on the same stream. */
  private async openEventStream(): Promise<boolean> {
    const events = await this.getEvents();
    const first = await events?.next();
    if (!events || !first || first.done || first.value.type !== 'endpoint') return false;
    this.endpoint = new URL(first.value.data, this.start.url).href;
    void this.emitAll(events).then(() => this.stop('The server closed its event stream.'));
    return true;
  }

  /** Receives what the server says unasked, such as that its tools have changed. */
  private async listen(): Promise<void> {
    const position: StreamPosition = {};
    for (;;) {
      const events = await this.getEvents(position).catch(() => undefined);
      if (!events) return;
      await this.emitAll(events);
      await delay(retryDelay(position), undefined, { ref: false });
    }
  }

  private async emitAll(events: AsyncGenerator<ServerEvent>): Promise<void> {
    try {
      for await (const { data } of events) await this.emit(data);
    } catch {
      // A stream that breaks has ended like any other.
    }
  }

  private async emit(json: string): Promise<void> {
    const { signal } = this.closing;
    if (signal.aborted || this.output.write(`${json.replaceAll('\n', ' ')}\n`)) return;
    await once(this.output, 'drain', { signal }).catch(() => undefined);
  }
}

function retryDelay({ retryMs = graceMs }: StreamPosition): number {
  return Math.min(Math.max(retryMs, minRetryMs), maxRetryMs);
}
