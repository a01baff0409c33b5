import { randomUUID } from 'node:crypto';
import { isObject, valueAt, type JsonObject } from '../../base/json';

/** Requests of our own, under ids that no client uses. */
export class Requests {
  private readonly waiting = new Map<unknown, (reply: JsonObject | Error) => void>();

  constructor(private readonly send: (message: JsonObject) => void) {}

  request(method: string, params: JsonObject, signal?: AbortSignal): Promise<JsonObject> {
    return new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      const id = `mcp-latch-${randomUUID()}`;
      const cancel = (): void => {
        this.waiting.get(id)?.(new Error(`no answer to ${method} came in time`));
        this.send({ jsonrpc: '2.0', method: 'notifications/cancelled', params: { requestId: id } });
      };
      signal?.addEventListener('abort', cancel);
      this.waiting.set(id, (reply) => {
        this.waiting.delete(id);
        signal?.removeEventListener('abort', cancel);
        if (reply instanceof Error) reject(reply);
        else if (isObject(reply.result)) resolve(reply.result);
        else reject(errorIn(reply));
      });
      this.send({ jsonrpc: '2.0', id, method, params });
    });
  }

  /** Whether `reply` answered one of these requests. */
  settle(reply: JsonObject): boolean {
    const settle = this.waiting.get(reply.id);
    settle?.(reply);
    return settle !== undefined;
  }

  failAll(error: Error): void {
    for (const settle of this.waiting.values()) settle(error);
  }
}

function errorIn(reply: JsonObject): Error {
  const message = valueAt(reply, ['error', 'message']);
  return new Error(typeof message === 'string' ? message : 'the answer held no result');
}
