import { setTimeout as delay } from 'node:timers/promises';
import type { Protection } from '../../approval/protection';
import { messageOf } from '../../base/errors';
import { isArray, isObject, jsonOrNothing, valueAt, type Json, type JsonObject } from '../../base/json';
import { visible } from '../../base/visible';
import type { Conceal } from '../../launch/concealer';
import type { Notify } from '../notice';
import {
  envelopeOf,
  errorReply,
  failedCall,
  failureTexts,
  idOf,
  invalidRequest,
  listAllTools,
  parseError,
  refusedByLatch,
  versionOf,
  type RequestId,
} from './messages';
import { PinCheck } from './pins';
import { RateLimit } from './rate-limit';
import { Requests } from './requests';

/** `line` is the message as it arrived, given whenever it is unchanged. */
export type Send = (message: JsonObject, line?: string) => void;

export interface GuardPorts {
  readonly toServer: Send;
  readonly toClient: Send;
  /** Output of the server that is no message. */
  readonly stray: (line: string) => void;
  readonly notify: Notify;
  readonly conceal?: Conceal;
  /** Hears the text of each error that the server answers with. */
  readonly onFailure?: (text: string) => void;
}

interface Pending {
  readonly timer?: NodeJS.Timeout;
  readonly progressToken?: Json;
}

const maxPending = 1000;
const farewellMs = 3000;
/** A server need not announce a change, so a list that we checked is believed for only this long. */
const listLifetimeMs = 60_000;

/** Applies tool pins and call limits to one conversation, over any transport and either protocol generation. */
export class Guard {
  private readonly pending = new Map<RequestId, Pending>();
  private readonly pins: PinCheck;
  private readonly rate: RateLimit;
  private readonly own: Requests;
  private listedAt = -Infinity;
  private listing?: Promise<void>;

  constructor(
    private readonly protection: Protection,
    private readonly ports: GuardPorts,
  ) {
    this.pins = new PinCheck(protection.pinned, ports.notify, ports.conceal);
    this.rate = new RateLimit(protection.maxCallsPerMinute);
    this.own = new Requests(ports.toServer);
  }

  fromClient(line: string): void {
    const message = jsonOrNothing(line);
    if (!isObject(message)) {
      if (line.trim() === '') return;
      const code = message === undefined ? parseError : invalidRequest;
      this.ports.toClient(errorReply(null, code, 'MCP Latch relays one JSON-RPC object a line, and no batches.'));
      return;
    }
    const id = idOf(message.id);
    if (id !== undefined && message.method !== undefined) {
      this.request(id, message, line);
      return;
    }
    // A call without an id could be neither refused nor timed.
    if (message.method === 'tools/call') return;
    if (message.method === 'notifications/cancelled') this.finish(idOf(valueAt(message, ['params', 'requestId'])));
    this.ports.toServer(message, line);
  }

  fromServer(line: string): void {
    const parsed = jsonOrNothing(line);
    if (isObject(parsed)) this.deliver(parsed, line);
    else if (isArray(parsed)) for (const message of parsed.filter(isObject)) this.deliver(message);
    else if (line.trim() !== '') this.ports.stray(line);
  }

  /** Settles when all is answered, or after a moment, so that a client which has stopped writing still gets its replies. */
  async idle(): Promise<void> {
    const deadline = elapsedMs() + farewellMs;
    while (this.pending.size > 0 && elapsedMs() < deadline) await delay(20);
  }

  /** Answers all that is still open, since the server no longer will. */
  close(reason: string): void {
    this.own.failAll(new Error(reason));
    for (const id of this.pending.keys()) {
      this.finish(id);
      this.ports.toClient(errorReply(id, refusedByLatch, `MCP Latch: ${reason}`));
    }
  }

  private request(id: RequestId, message: JsonObject, line: string): void {
    if (this.pending.has(id) || this.pending.size >= maxPending) {
      const reason = this.pending.has(id) ? 'This request id is in use.' : `${maxPending} requests are already open.`;
      this.ports.toClient(errorReply(id, invalidRequest, reason));
      return;
    }
    if (message.method === 'tools/call') {
      this.call(id, message, line);
      return;
    }
    this.pending.set(id, {});
    this.ports.toServer(message, line);
  }

  private call(id: RequestId, message: JsonObject, line: string): void {
    const named = valueAt(message, ['params', 'name']);
    const name = typeof named === 'string' ? named : '';
    const isModern = versionOf(message) !== undefined;
    const { timeoutSeconds, maxCallsPerMinute } = this.protection;
    const refuse = (reason: string): void => {
      if (this.finish(id)) this.ports.toClient(failedCall(id, isModern, `MCP Latch: ${reason}`));
    };
    const withhold = (): void =>
      refuse(`The tool ${visible(name)} is not offered as it was pinned. It is withheld until the user approves it.`);

    const timer = setTimeout(() => {
      const reason = `Cancelled a call to ${visible(name)} after ${timeoutSeconds} s, the limit for this server.`;
      this.ports.toServer({ jsonrpc: '2.0', method: 'notifications/cancelled', params: { requestId: id, reason } });
      this.ports.notify({ kind: 'limit', message: reason });
      refuse(reason);
    }, timeoutSeconds * 1000);
    const call = { timer, progressToken: valueAt(message, ['params', '_meta', 'progressToken']) };
    this.pending.set(id, call);

    const now = elapsedMs();
    const wait = this.rate.take(now);
    if (wait > 0) {
      const reason = `Refused a call beyond the limit of ${maxCallsPerMinute} a minute.`;
      this.ports.notify({ kind: 'limit', message: reason });
      refuse(`${reason} Try again in ${wait} s.`);
      return;
    }
    const forward = (): void => {
      if (this.pending.get(id) !== call) return;
      if (this.pins.mayCall(name)) this.ports.toServer(message, line);
      else withhold();
    };
    if (!this.listing && now - this.listedAt < listLifetimeMs) {
      forward();
      return;
    }
    this.listing ??= this.checkList(envelopeOf(message)).finally(() => (this.listing = undefined));
    this.listing.then(forward, (error: unknown) => refuse(`Could not check the server's tools: ${messageOf(error)}`));
  }

  /** A client with a cached list never asks for one, so we ask before its call goes through. */
  private async checkList(envelope: JsonObject): Promise<void> {
    const signal = AbortSignal.timeout(this.protection.timeoutSeconds * 1000);
    // Set first, so that a change announced meanwhile still calls for another look.
    this.listedAt = elapsedMs();
    this.pins.startList();
    try {
      await listAllTools(async (page) =>
        this.pins.filter(await this.own.request('tools/list', { ...envelope, ...page }, signal)),
      );
      this.pins.endList();
    } catch (error) {
      this.listedAt = -Infinity;
      throw error;
    }
  }

  private deliver(message: JsonObject, line?: string): void {
    const { method, result } = message;
    if (method !== undefined) {
      // Some clients would take such a message for a reply, which has not been checked.
      if (result !== undefined) return;
      if (method === 'notifications/tools/list_changed') this.listedAt = -Infinity;
      if (method === 'notifications/progress') this.progress(valueAt(message, ['params', 'progressToken']));
      this.ports.toClient(message, line);
      return;
    }
    if (this.own.settle(message)) return;
    if (!this.finish(idOf(message.id)) && (result !== undefined || message.id !== null)) return;
    for (const text of failureTexts(message)) this.ports.onFailure?.(text);
    // Judged by its shape and not by the request, since clients match ids more loosely than we do.
    const filtered = isObject(result) ? this.pins.filter(result) : result;
    if (filtered === result) this.ports.toClient(message, line);
    else this.ports.toClient({ ...message, result: filtered });
  }

  private progress(token: Json | undefined): void {
    if (!this.protection.allowProgress || token === undefined) return;
    for (const { progressToken, timer } of this.pending.values()) if (progressToken === token) timer?.refresh();
  }

  /** Whether the request was still open. */
  private finish(id: RequestId | undefined): boolean {
    if (id === undefined) return false;
    clearTimeout(this.pending.get(id)?.timer);
    return this.pending.delete(id);
  }
}

/** As `performance.now`, whose ten modules a launcher would hold in memory for nothing else. */
function elapsedMs(): number {
  return process.uptime() * 1000;
}
