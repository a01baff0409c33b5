import type { ChildProcess, ChildProcessWithoutNullStreams } from 'node:child_process';
import { constants } from 'node:os';
import type { Writable } from 'node:stream';
import { finished } from 'node:stream/promises';
import { messageOf } from '../../base/errors';
import { megabyte } from '../../base/files';
import type { Notify } from '../notice';
import type { Ending, Upstream } from '../relay/upstream';
import { killDescendants, measureIntervalMs, measureTree, type Tree } from './tree';

export interface Spawned {
  readonly child: ChildProcess;
  /** Set when every descendant ends with `child`. */
  readonly isSandboxed?: boolean;
  /** Why the server may not go on, if it may not. */
  readonly breach?: () => string | undefined;
  readonly onStarted?: () => void;
  readonly kill?: () => void;
  readonly dispose: () => void;
}

const graceMs = 1000;

/** Watches a process tree's memory, and sees to it that all of it ends. */
export function supervise(spawned: Spawned, memoryMb: number, log: Writable, notify: Notify): Upstream {
  const { isSandboxed = false, breach, onStarted, dispose } = spawned;
  const child = spawned.child as ChildProcessWithoutNullStreams;
  let stoppedFor: string | undefined;
  let lastLook: Tree | undefined;
  let hasExited = false;

  function kill(): void {
    if (!hasExited) (spawned.kill ?? (() => child.kill('SIGKILL')))();
    // Those that left the process group are known from the last look.
    if (!isSandboxed && lastLook) killDescendants(lastLook).catch(() => undefined);
    lastLook = undefined;
  }

  function stop(reason?: string): void {
    stoppedFor ??= reason;
    child.stdin.end();
    if (reason === undefined) setTimeout(kill, graceMs).unref();
    else kill();
  }

  async function check(): Promise<void> {
    if (child.pid === undefined) return;
    const tree = await measureTree(child.pid, memoryMb * megabyte, isSandboxed);
    if (hasExited || stoppedFor !== undefined) return;
    lastLook = tree;
    const message =
      tree.bytes > memoryMb * megabyte ? `Stopped the server at its memory limit of ${memoryMb} MB.` : breach?.();
    if (message === undefined) return;
    stop(message);
    notify({ kind: 'limit', message });
  }

  const unwatched = (error: unknown): void =>
    stop(`Stopped the server, which could not be watched: ${messageOf(error)}`);
  const watch = setInterval(() => void check().catch(unwatched), measureIntervalMs());
  // A server that has gone takes no more input. Its exit tells the rest.
  child.stdin.on('error', () => undefined);
  child.stderr.pipe(log, { end: false });
  if (onStarted) child.stdout.pause().once('data', onStarted);

  const exited = new Promise<Ending>((resolve) => {
    child.on('error', (error) => resolve({ code: 127, reason: `The server did not start: ${error.message}` }));
    child.on('exit', (code, signal) => {
      if (signal && child.stdin.writableEnded) resolve({ code: 0, reason: 'The server was stopped.' });
      else if (signal) resolve({ code: 128 + constants.signals[signal], reason: `The server was ended by ${signal}.` });
      else resolve({ code: code ?? 1, reason: `The server exited with code ${code ?? 1}.` });
    });
  });
  const ended = exited.then(async (ending) => {
    hasExited = true;
    clearInterval(watch);
    kill();
    dispose();
    // A process that got away may hold the pipes open.
    const outputs = [child.stdout, child.stderr];
    const giveUp = setTimeout(() => outputs.map((output) => output.destroy()), 5 * graceMs);
    await Promise.allSettled(outputs.map((output) => finished(output, { writable: false })));
    clearTimeout(giveUp);
    return stoppedFor === undefined ? ending : { code: 1, reason: stoppedFor };
  });
  return { input: child.stdin, output: child.stdout, ended, stop };
}
