import type { ChildProcess } from 'node:child_process';
import { Server, type Socket } from 'node:net';
import { basename, delimiter, dirname, join } from 'node:path';
import type { Writable } from 'node:stream';
import { proxyEnvironment } from '../environment';
import { allowedPorts, hasNetwork, type CurrentPolicy, type NetworkPolicy } from '../network/allowlist';
import { listeningPorts } from '../network/listening-ports';
import type { AllowlistProxy } from '../network/proxy';
import { pythonTunnel } from '../network/python-tunnel';
import type { Notify } from '../notice';
import { isRunByNode, OwnCode } from './own-code';
import { findProgram } from './paths';
import type { Plan } from './plan';

/** On the sandbox's own loopback, where it is always free. */
const proxyPort = 31_280;
const helpers = '/run/mcp-latch';
const [channelDescriptor, pythonDescriptor] = [4, 5];

/**
 * Joins a sandbox that has no network to the proxy. Our own Node opens the proxy's port inside, hands the socket out
 * and exits. No code of the server runs before that.
 */
export class Bridge {
  /** What follows descriptor 3. */
  readonly stdio = ['ipc', 'pipe'] as const;
  readonly mountOptions = [
    ...['bridge.js', 'tunnel.js'].flatMap((file) => ['--ro-bind', join(__dirname, file), join(helpers, file)]),
    ...['--ro-bind-data', String(pythonDescriptor), join(helpers, 'sitecustomize.py')],
  ];
  readonly plan: Plan;
  private proxy?: Promise<AllowlistProxy>;
  private readonly listeners: Server[] = [];

  constructor(
    plan: Plan,
    private readonly notify: Notify,
    private readonly policy: CurrentPolicy,
  ) {
    const { argv, cwd, env, read, network } = plan;
    const ports = [proxyPort, ...mirroredPorts(network)].join(' ');
    const open = `/usr/bin/env -i ELECTRON_RUN_AS_NODE=1 NODE_CHANNEL_FD=${channelDescriptor} "$0" ${helpers}/bridge.js ${ports} </dev/null >&2`;
    // The server's Node can start up meanwhile, since tunnel.js holds it back before its first script.
    const first = isRunByNode(findProgram(argv[0] ?? '', env.PATH ?? '', cwd))
      ? `export MCP_LATCH_BRIDGE_PID="$(${open} & echo $!)"`
      : open;
    const script = `${first} && unset NODE_CHANNEL_FD NODE_CHANNEL_SERIALIZATION_MODE && exec "$@" ${channelDescriptor}>&-`;
    const node = process.execPath;
    this.plan = {
      ...plan,
      argv: ['/bin/sh', '-c', script, node, ...argv],
      env: {
        ...env,
        // A server with no network can only mean a listener of its own by localhost.
        ...proxyEnvironment(proxyPort, hasNetwork(network) ? undefined : 'localhost,127.0.0.1,::1'),
        MCP_LATCH_PROXY_PORT: String(proxyPort),
        NODE_OPTIONS: `--require ${helpers}/tunnel.js ${env.NODE_OPTIONS ?? ''}`.trim(),
        PYTHONPATH: [env.PYTHONPATH, helpers].filter(Boolean).join(delimiter),
      },
      read: [...read, ...filesOfRuntime(node, 'electron' in process.versions)],
    };
  }

  attach(child: ChildProcess): void {
    (child.stdio.at(pythonDescriptor) as Writable).on('error', () => child.kill()).end(pythonTunnel);
    child.on('message', (port, listener) => {
      if (listener instanceof Server) this.serve(listener, port === proxyPort);
      else if (child.connected) child.disconnect();
    });
  }

  close(): void {
    for (const listener of this.listeners) listener.close();
    void this.proxy?.then((proxy) => proxy.close());
  }

  private serve(listener: Server, isProxy: boolean): void {
    this.listeners.push(listener);
    listener.on('connection', (socket: Socket) => {
      this.proxy ??= import('../network/proxy').then(
        ({ AllowlistProxy }) => new AllowlistProxy(this.policy, this.notify),
      );
      void this.proxy.then((proxy) => (isProxy ? proxy.accept(socket) : proxy.acceptLocal(socket)));
    });
  }
}

/** What our own Node needs to start inside. */
export function filesOfRuntime(node: string, isElectron: boolean): string[] {
  // A snap takes its loader and libraries from other snaps, which are all public and read-only.
  if (/^(\/var\/lib\/snapd)?\/snap\//.test(node)) return ['/snap', dirname(node)];
  const isInApp = isElectron && basename(dirname(node)) !== 'bin';
  return isInApp ? [dirname(node)] : [...new OwnCode('', '/', []).addProgram(node).paths];
}

/** Each is opened inside too, for clients that know nothing of proxies. */
function mirroredPorts(network: NetworkPolicy): number[] {
  return (network.allowLocalhost ? listeningPorts() : allowedPorts(network)).filter((port) => port !== proxyPort);
}
