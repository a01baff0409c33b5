import { isObject, jsonOrNothing } from '../base/json';
import { storedPolicy } from './network/stored-policy';
import { noticeRecorder } from './notice-store';
import { lockedStart, type PackagedServer } from './packages/locked';
import { spawnInGroup } from './process/group';
import { supervise } from './process/supervise';
import { splitLines, tooLarge } from './relay/framing';
import { relay } from './relay/relay';
import type { Upstream } from './relay/upstream';
import { RemoteServer } from './remote/remote-server';
import type { ProtectedServer } from './server';
import { startServer, withPackage } from './start';

/** Runs an approved server under its protection on this process's own stdio. Returns the exit code. */
export async function launch(server: ProtectedServer): Promise<number> {
  const { stdin: input, stdout: output, stderr: log } = process;
  const notify = noticeRecorder(server, (line) => log.write(`${line}\n`));
  const upstream = tieToClient(await startServer(server, log, notify, storedPolicy(server)));
  return (await relay({ input, output, log }, upstream, server, notify)).code;
}

/** For an approved server that has no protection: nothing is held back, but it still ends with its client. */
export async function launchUnprotected(
  server: Omit<PackagedServer, 'start'>,
  start: ProtectedServer['start'],
): Promise<number> {
  if ('url' in start) return passThrough(new RemoteServer(start, []));
  const upstream = await withPackage(process.stderr, async (watching) => {
    const { command, args, cwd, inherited, declared } = await lockedStart({ ...server, start }, watching);
    return supervise(
      spawnInGroup(command, args, cwd, { ...inherited, ...declared }),
      Infinity,
      watching.log,
      () => undefined,
    );
  });
  return passThrough(upstream);
}

/** For a trial start: the server is under its protection, but has no pins yet. */
export async function launchOnTrial(server: ProtectedServer): Promise<number> {
  const { stderr } = process;
  const notify = noticeRecorder(server, (line) => stderr.write(`${line}\n`));
  return passThrough(await startServer(server, stderr, notify));
}

async function passThrough(upstream: Upstream): Promise<number> {
  const { stdin, stdout } = process;
  if (upstream instanceof RemoteServer) {
    const send = (line: string): unknown => isObject(jsonOrNothing(line)) && upstream.input.write(line);
    stdin.on(
      'data',
      splitLines(send, () => upstream.stop(`The client sent ${tooLarge}.`)),
    );
  } else stdin.pipe(upstream.input);
  stdin.once('end', () => upstream.stop());
  upstream.output.pipe(stdout).on('error', () => upstream.stop());
  return (await tieToClient(upstream).ended).code;
}

function tieToClient(upstream: Upstream): Upstream {
  process.stderr.on('error', () => undefined);
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => upstream.stop());
  // The end of the input goes unseen while it is held back, or if the client passed its end of the pipe on.
  setInterval(() => process.ppid === clientPid || upstream.stop('The client has gone.'), 1000).unref();
  void upstream.ended.then(({ code, reason }) => {
    if (code !== 0) process.stderr.write(`MCP Latch: ${reason}\n`);
    process.stdin.destroy();
  });
  return upstream;
}

const clientPid = process.ppid;
