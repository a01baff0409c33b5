// Preloaded into Node programs in a sandbox. Node's fetch, and most database clients, ignore the
// proxy variables, so this sends their connections through the proxy. It grants nothing: the proxy still decides.
import { existsSync } from 'node:fs';
import type { IncomingMessage } from 'node:http';
import net, { type AddressInfo, type Socket, type TcpNetConnectOpts } from 'node:net';
import { listeningPorts } from '../protection/network/listening-ports';

type Target = [options: Partial<TcpNetConnectOpts> & { path?: string }, onConnect: (() => void) | null];

const proxyPort = Number(process.env.MCP_LATCH_PROXY_PORT);
const normalize = (net as unknown as { _normalizeArgs(args: unknown[]): Target })._normalizeArgs.bind(net);
const connect = Reflect.get(net.Socket.prototype, 'connect') as (this: Socket, ...args: unknown[]) => Socket;

// The proxy's port is open once that process has gone.
const bridge = process.env.MCP_LATCH_BRIDGE_PID;
delete process.env.MCP_LATCH_BRIDGE_PID;
while (bridge && existsSync(`/proc/${bridge}`)) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1);

net.Socket.prototype.connect = function (this: Socket, ...args: unknown[]): Socket {
  const [options, onConnect] = Array.isArray(args[0]) ? (args[0] as Target) : normalize(args);
  const host = options.host ?? 'localhost';
  if (options.path || listensInside(host, Number(options.port))) return connect.apply(this, args);

  const connectTo = (target: object): void => {
    if (!this.destroyed) connect.call(this, { ...options, ...target }, ...(onConnect ? [onConnect] : []));
  };
  const onAnswer = ({ statusCode, statusMessage }: IncomingMessage, tunnel: Socket, head: Buffer): void => {
    if (statusCode === 200 && !this.destroyed) {
      tunnel.unshift(head);
      offer(tunnel, this, (port) => connectTo({ host: '127.0.0.1', port, family: 4, lookup: undefined }));
      return;
    }
    tunnel.destroy();
    this.destroy(Object.assign(new Error(statusMessage), { code: 'ECONNREFUSED' }));
  };
  Object.assign(this, { connecting: true });
  import('node:http')
    .then(({ request }) =>
      request({
        host: '127.0.0.1',
        port: proxyPort,
        method: 'CONNECT',
        path: `${host}:${options.port ?? 0}`,
        agent: false,
      })
        .on('error', (error) => this.destroy(error))
        .on('connect', onAnswer)
        .end(),
    )
    .catch((error: unknown) => this.destroy(error as Error));
  return this;
};

/** The proxy, a mirrored port, or a listener of the server's own. */
function listensInside(host: string, port: number): boolean {
  if (!/^(localhost|127(\.\d+){3}|0\.0\.0\.0|::1?)$/.test(host)) return false;
  return port === proxyPort || listeningPorts(host.includes(':') ? ['tcp6'] : undefined).includes(port);
}

/** A TLS socket can only be pointed at an address, so the open tunnel gets one for a single connection. */
function offer(tunnel: Socket, user: Socket, onPort: (port: number) => void): void {
  const door = net.createServer({ allowHalfOpen: true, noDelay: true }, (near) => {
    door.close();
    near.unref().on('error', () => tunnel.destroy());
    tunnel.once('close', () => near.end());
    near.pipe(tunnel).pipe(near);
  });
  tunnel.unref().on('error', (error) => user.destroy(error));
  user.once('close', () => door.close());
  door.listen({ port: 0, host: '127.0.0.1', exclusive: true }, () => onPort((door.address() as AddressInfo).port));
}
