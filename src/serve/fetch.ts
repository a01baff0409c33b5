import { request as httpRequest, type IncomingMessage } from 'node:http';
import { isIP, type Socket } from 'node:net';
import { connect as connectTls } from 'node:tls';
import { UserError } from '../base/errors';
import { isObject, type JsonObject } from '../base/json';
import { visible } from '../base/visible';
import { bounds, sizeOf } from './isolate/messages';

/** Asks the allowlist, and throws if it refuses. */
export type Connect = (host: string, port: number) => Promise<Socket>;

interface Hop {
  readonly url: URL;
  readonly method: string;
  readonly headers: Readonly<Record<string, string>>;
  readonly body?: string;
}

const maxRedirects = 10;
const redirects = [301, 302, 303, 307, 308];
const methods = ['GET', 'HEAD', 'POST', 'PUT', 'PATCH', 'DELETE', 'OPTIONS'];
/** With these a request could reach another site behind an allowed address, or hide a second request. */
const ownHeaders = /^(host|connection|upgrade|expect|content-length|transfer-encoding|accept-encoding|proxy-.*)$/;

/** A program's `fetch`. Node's own cannot be told which socket to use, and each hop must use a checked one. */
export async function fetchFor(request: JsonObject, connect: Connect, signal: AbortSignal): Promise<JsonObject> {
  let hop = firstHop(request);
  for (let count = 0; count <= maxRedirects; count++) {
    const response = await send(hop, connect, signal);
    const { statusCode: status = 0, statusMessage: statusText = '', headers } = response;
    if (headers.location === undefined || !redirects.includes(status)) {
      const pairs = Object.entries(response.headersDistinct).map(([name, all = []]) => [name, all.join(', ')] as const);
      const body = await bodyOf(response);
      return { url: hop.url.href, redirected: count > 0, status, statusText, headers: pairs, body };
    }
    response.destroy();
    hop = redirected(hop, status, headers.location);
  }
  throw new UserError(`fetch gave up after ${maxRedirects} redirects.`);
}

function firstHop({ url, method = 'GET', headers = {}, body = null }: JsonObject): Hop {
  if (typeof method !== 'string' || !methods.includes(method.toUpperCase()))
    throw new UserError(`fetch takes one of these methods: ${methods.join(', ')}.`);
  if (body !== null && typeof body !== 'string') throw new UserError('fetch takes its body as a string.');
  if (!isObject(headers)) throw new UserError('fetch takes its headers as an object.');
  const given = Object.entries(headers).map(
    ([name, value]) => [name.toLowerCase(), typeof value === 'string' ? value : JSON.stringify(value)] as const,
  );
  return {
    url: webUrl(typeof url === 'string' ? url : ''),
    method: method.toUpperCase(),
    headers: without({ accept: '*/*', 'user-agent': 'mcp-latch', ...Object.fromEntries(given) }, ownHeaders),
    body: body ?? undefined,
  };
}

function redirected(hop: Hop, status: number, location: string): Hop {
  const url = webUrl(location, hop.url.href);
  const headers = url.origin === hop.url.origin ? hop.headers : without(hop.headers, /^(authorization|cookie)$/);
  const becomesGet = status === 303 ? hop.method !== 'HEAD' : status < 303 && hop.method === 'POST';
  return becomesGet ? { url, method: 'GET', headers: without(headers, /^content-/) } : { ...hop, url, headers };
}

function webUrl(text: string, base?: string): URL {
  const url = URL.parse(text, base);
  if (url?.protocol === 'http:' || url?.protocol === 'https:') return url;
  throw new UserError(`fetch takes a whole http or https URL, which "${visible(text.slice(0, 200))}" is not.`);
}

async function send(
  { url, method, headers, body }: Hop,
  connect: Connect,
  signal: AbortSignal,
): Promise<IncomingMessage> {
  const isSecure = url.protocol === 'https:';
  const host = url.hostname.replace(/^\[|\]$/g, '');
  const socket = await connect(host, url.port === '' ? (isSecure ? 443 : 80) : Number(url.port));
  try {
    signal.throwIfAborted();
    const length = body === undefined ? {} : { 'content-length': Buffer.byteLength(body) };
    const request = httpRequest({
      method,
      path: url.pathname + url.search,
      headers: { ...headers, ...length, host: url.host },
      signal,
      createConnection: () =>
        isSecure ? connectTls({ socket, host, servername: isIP(host) ? undefined : host }) : socket,
    });
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      request.on('response', resolve).on('error', reject).end(body);
      request.on('close', () => reject(new UserError('The connection closed without a response.')));
    });
    return response.once('close', () => socket.destroy());
  } catch (error) {
    socket.destroy();
    throw error;
  }
}

async function bodyOf(response: IncomingMessage): Promise<string> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of response as AsyncIterable<Buffer>) {
    bytes += chunk.length;
    if (bytes > bounds.responseBytes)
      throw new UserError(`The response is past the limit of ${sizeOf(bounds.responseBytes)}.`);
    chunks.push(chunk);
  }
  return new TextDecoder().decode(Buffer.concat(chunks));
}

function without(headers: Hop['headers'], names: RegExp): Hop['headers'] {
  return Object.fromEntries(Object.entries(headers).filter(([name]) => !names.test(name)));
}
