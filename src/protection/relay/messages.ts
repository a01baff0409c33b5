import { uniqueBy } from '../../base/collections';
import { canonicalJson, isArray, isObject, itemsAt, valueAt, type Json, type JsonObject } from '../../base/json';

export type RequestId = string | number;

const versionKey = 'io.modelcontextprotocol/protocolVersion';
export const parseError = -32700;
export const invalidRequest = -32600;
/** Outside the range that JSON-RPC and MCP keep for themselves. */
export const refusedByLatch = -31000;

export function idOf(value: Json | undefined): RequestId | undefined {
  return typeof value === 'string' || typeof value === 'number' ? value : undefined;
}

/** The revision that a request names. Only requests of the generation without a handshake name one. */
export function versionOf(request: JsonObject): string | undefined {
  const version = valueAt(request, ['params', '_meta', versionKey]);
  return typeof version === 'string' ? version : undefined;
}

/** What a request of ours must repeat to pass for one from the same client. */
export function envelopeOf(request: JsonObject): JsonObject {
  const meta = valueAt(request, ['params', '_meta']);
  if (!isObject(meta) || versionOf(request) === undefined) return {};
  return {
    _meta: Object.fromEntries(Object.entries(meta).filter(([key]) => key.startsWith('io.modelcontextprotocol/'))),
  };
}

export function errorReply(id: RequestId | null, code: number, message: string): JsonObject {
  return { jsonrpc: '2.0', id, error: { code, message } };
}

/** A tool result, so that the model reads the reason. */
export function failedCall(id: RequestId, isModern: boolean, text: string): JsonObject {
  const result = { content: [{ type: 'text', text }], isError: true, resultType: isModern ? 'complete' : undefined };
  return { jsonrpc: '2.0', id, result };
}

/** What a reply says went wrong, as an error or as a failed call. */
export function failureTexts({ error, result }: JsonObject): string[] {
  const parts = isObject(result) && result.isError === true ? itemsAt(result.content) : [];
  const texts = [valueAt(error, ['message']), ...parts.slice(0, 3).map((part) => valueAt(part, ['text']))];
  return texts.filter((text) => typeof text === 'string');
}

const maxPages = 1000;

/** Follows `nextCursor` to the end of a tool list. */
export async function listAllTools(requestPage: (params: JsonObject) => Promise<JsonObject>): Promise<JsonObject[]> {
  const tools: JsonObject[] = [];
  const followed = new Set<string>();
  let cursor: string | undefined;
  for (let page = 0; page < maxPages; page++) {
    // An empty cursor is as good as any. Some servers mean "no more" by it, and then refuse it or start over.
    const result = await requestPage({ cursor }).catch((error: unknown): JsonObject => {
      if (cursor === '') return {};
      throw error;
    });
    if (isArray(result.tools)) for (const tool of result.tools) if (isObject(tool)) tools.push(tool);
    const { nextCursor } = result;
    if (typeof nextCursor !== 'string') return tools;
    if (followed.has('') && followed.has(nextCursor)) return uniqueBy(tools, canonicalJson);
    followed.add((cursor = nextCursor));
  }
  throw new Error(`its tool list has more than ${maxPages} pages`);
}
