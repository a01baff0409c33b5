import { PassThrough, type Writable } from 'node:stream';
import { serverEnvironment } from './environment';
import { adapted } from './needs/known-servers';
import type { CurrentPolicy } from './network/allowlist';
import type { Notify } from './notice';
import { withPackages } from './packages/confined';
import { lockedStart } from './packages/locked';
import type { Watching } from './packages/steps';
import { spawnInGroup } from './process/group';
import { supervise } from './process/supervise';
import { relay } from './relay/relay';
import type { Upstream } from './relay/upstream';
import { RemoteServer } from './remote/remote-server';
import { spawnConfined } from './sandbox/confine';
import { planFor } from './sandbox/plan';
import type { ProtectedServer } from './server';

/** Starts a server in its sandbox, with no relay yet. `log` gets its standard error. */
export async function startServer(
  server: ProtectedServer,
  log: Writable,
  notify: Notify,
  policy?: CurrentPolicy,
): Promise<Upstream> {
  const { machine, protection, start } = server;
  if ('url' in start) {
    return new RemoteServer(start, protection.pinned.tools);
  }
  return withPackage(log, async (watching) => {
    const local = { ...server, start };
    if (protection.mode === 'confine') {
      const plan = await withPackages(local, planFor(local), watching);
      return supervise(
        await spawnConfined(machine, adapted(plan, local), notify, policy),
        protection.memoryMb,
        log,
        notify,
      );
    }
    const locked = await lockedStart(local, watching);
    return supervise(
      spawnInGroup(locked.command, locked.args, locked.cwd, serverEnvironment(locked)),
      protection.memoryMb,
      log,
      notify,
    );
  });
}

/** Ends the look for a newer release when the server ends. */
export async function withPackage(
  log: Writable,
  start: (watching: Required<Watching>) => Promise<Upstream>,
): Promise<Upstream> {
  const ended = new AbortController();
  const upstream = await start({ log, signal: ended.signal });
  void upstream.ended.then(() => ended.abort());
  return upstream;
}

/** Installs the server's package, if it has one, and starts nothing. */
export async function fetchPackage(server: ProtectedServer, log: Writable): Promise<void> {
  if ('url' in server.start) return;
  const local = { ...server, start: server.start };
  const ended = new AbortController();
  const watching = { log, signal: ended.signal };
  await (server.protection.mode === 'confine'
    ? withPackages(local, planFor(local), watching)
    : lockedStart(local, watching));
  ended.abort();
}

/** Starts a server behind the relay, for a client in this same process. */
export async function startGuarded(server: ProtectedServer, log: Writable, notify: Notify): Promise<Upstream> {
  const upstream = await startServer(server, log, notify);
  const [input, output] = [new PassThrough(), new PassThrough()];
  const ended = relay({ input, output, log }, upstream, server, notify).finally(() => output.end());
  return { input, output, ended, stop: (reason) => upstream.stop(reason) };
}
