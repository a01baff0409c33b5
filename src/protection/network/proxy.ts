import {
  createServer,
  request as httpRequest,
  type IncomingMessage,
  type Server,
  type ServerResponse,
} from 'node:http';
import type { Socket } from 'node:net';
import { pipeline, type Duplex } from 'node:stream';
import { messageOf } from '../../base/errors';
import type { Notify } from '../notice';
import { connectAllowed, Refusal, type CurrentPolicy } from './allowlist';

const maxConnections = 512;
const ignore = (): void => undefined;

/** The only way out of a sandbox: an HTTP proxy that connects where the policy allows. It does not listen by itself. */
export class AllowlistProxy {
  private readonly http: Server = createServer(
    { requestTimeout: 0 },
    (request, response) => void this.forward(request, response),
  );
  private readonly open = new Set<Socket>();

  constructor(
    private readonly policy: CurrentPolicy,
    private readonly notify: Notify,
  ) {
    this.http.on(
      'connect',
      (request: IncomingMessage, socket: Duplex, head: Buffer) => void this.tunnel(request, socket, head),
    );
  }

  /** Takes a connection that speaks the proxy protocol. */
  accept(socket: Socket): void {
    if (this.track(socket)) this.http.emit('connection', socket);
  }

  /** Takes a plain connection that is meant for the same port of the real localhost. */
  acceptLocal(socket: Socket): void {
    if (!this.track(socket)) return;
    this.connect('localhost', socket.localPort ?? 0).then(
      (remote) => join(socket, remote),
      () => socket.destroy(),
    );
  }

  close(): void {
    for (const socket of this.open) socket.destroy();
  }

  private track(socket: Socket): boolean {
    socket.allowHalfOpen = true;
    socket.on('error', ignore).once('close', () => this.open.delete(socket));
    if (this.open.add(socket).size > maxConnections) socket.destroy();
    return !socket.destroyed;
  }

  private async connect(host: string, port: number): Promise<Socket> {
    try {
      const socket = await connectAllowed(this.policy(), host, port);
      this.track(socket);
      return socket;
    } catch (error) {
      if (error instanceof Refusal) this.notify(error.notice);
      throw error;
    }
  }

  private async tunnel({ url = '' }: IncomingMessage, socket: Duplex, head: Buffer): Promise<void> {
    try {
      const colon = url.lastIndexOf(':');
      const remote = await this.connect(url.slice(0, colon), Number(url.slice(colon + 1)));
      socket.write('HTTP/1.1 200 Connected\r\n\r\n');
      remote.write(head);
      join(socket, remote);
    } catch (error) {
      socket.end(`HTTP/1.1 ${statusOf(error)} ${reasonOf(error)}\r\nContent-Length: 0\r\n\r\n`);
    }
  }

  private async forward(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const fail = (error: unknown): void => {
      if (response.headersSent) response.destroy();
      else response.writeHead(statusOf(error), reasonOf(error)).end(`${reasonOf(error)}\n`);
    };
    try {
      const url = new URL(request.url ?? '');
      if (url.protocol !== 'http:') throw new Error('Use CONNECT for anything but plain HTTP.');
      const remote = await this.connect(url.hostname, Number(url.port || 80));
      response.once('close', () => remote.destroy());
      const headers = { ...request.headers, host: url.host, connection: 'close' };
      const options = {
        method: request.method,
        path: url.pathname + url.search,
        headers,
        createConnection: () => remote,
      };
      const outgoing = httpRequest(options, (reply) => {
        try {
          pipeline(reply, response.writeHead(reply.statusCode ?? 502, reply.rawHeaders), ignore);
        } catch (error) {
          fail(error);
        }
      });
      request.pipe(outgoing.on('error', fail));
    } catch (error) {
      fail(error);
    }
  }
}

function join(near: Duplex, far: Duplex): void {
  pipeline(near, far, ignore);
  pipeline(far, near, ignore);
}

function statusOf(error: unknown): number {
  return error instanceof Refusal ? 403 : 502;
}

function reasonOf(error: unknown): string {
  return `MCP Latch: ${messageOf(error)}`.replace(/[^ -~]/g, '?');
}
