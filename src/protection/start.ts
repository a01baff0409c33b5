import { PassThrough, type Writable } from 'node:stream';
import { serverEnvironment } from './environment';
import type { Notify } from './notice';
import { withPackages } from './packages/download';
import { spawnInGroup } from './process/group';
import { supervise } from './process/supervise';
import { relay } from './relay/relay';
import type { Upstream } from './relay/upstream';
import { RemoteServer } from './remote/remote-server';
import { spawnConfined } from './sandbox/confine';
import { planFor } from './sandbox/plan';
import type { ProtectedServer } from './server';

/** Starts a server in its sandbox, with no relay yet. `log` gets its standard error. */
export async function startServer(server: ProtectedServer, log: Writable, notify: Notify): Promise<Upstream> {
  const { machine, protection, start } = server;
  if ('url' in start) {
    return new RemoteServer(start, protection.pinned.tools);
  }
  const local = { ...server, start };
  const spawned =
    protection.mode === 'confine'
      ? await spawnConfined(machine, await withPackages(local, planFor(local), log), notify)
      : spawnInGroup(start.command, start.args, start.cwd, serverEnvironment(start));
  return supervise(spawned, protection.memoryMb, log, notify);
}

/** Starts a server behind the relay, for a client in this same process. */
export async function startGuarded(server: ProtectedServer, log: Writable, notify: Notify): Promise<Upstream> {
  const upstream = await startServer(server, log, notify);
  const [input, output] = [new PassThrough(), new PassThrough()];
  const ended = relay({ input, output, log }, upstream, server, notify).finally(() => output.end());
  return { input, output, ended, stop: (reason) => upstream.stop(reason) };
}
