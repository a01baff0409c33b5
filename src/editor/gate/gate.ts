import type { ChildProcess } from 'node:child_process';
import { kept } from '../../base/collections';
import { messageOf } from '../../base/errors';
import { pathOnlyLookup, windowsProgram } from '../../base/programs';
import { inert } from '../../base/visible';
import type { Attempt, HttpAttempt, StdioAttempt } from '../../blocking/gate/attempt';
import { withoutBatchShell } from '../../blocking/gate/batch-shell';
import type { HeldProcess } from '../../blocking/gate/held-process';
import { pairsOf, type Interceptor, type Spawn, type SpawnOptions } from '../../blocking/gate/intercept';
import { Judge, type Ruling } from '../../blocking/gate/judge';
import { launcherFor, type ProcessLaunch } from '../../protection/handoff';
import type { Fetch } from '../../protection/remote/protected-fetch';
import type { Server } from '../../scan/server';
import type { Latch } from '../latch';
import type { Prompter } from '../prompter';
import { Admission } from './admission';
import { clientsStartedHere, hostOf } from './host';
import { RunningServers, stopProcess } from './stopping';

/** Lets a launch go ahead only if it is approved, and holds it while the user is asked. */
export class Gate implements Interceptor {
  readonly judge: Judge;
  /** Set during the self-test, which recognises its own launches. These never go ahead. */
  isProbe: ((attempt: Attempt) => boolean) | undefined;
  /** Recognises the launch of our own `serve`, which needs no approval. */
  isOwn: ((attempt: StdioAttempt, child: ChildProcess) => boolean) | undefined;
  readonly admission: Admission;
  private readonly running: RunningServers;

  /** VS Code gives all requests of one connection the same signal: redirects, OAuth and the SSE endpoint too. */
  private readonly connections = new WeakMap<AbortSignal, Promise<Fetch>>();

  constructor(
    private readonly latch: Latch,
    prompter: Prompter,
  ) {
    this.judge = new Judge(latch.scanner, hostOf(latch), () => ({
      workspace: latch.workspace(),
      readBy: clientsStartedHere(),
    }));
    this.admission = new Admission(latch, this.judge, prompter);
    this.running = new RunningServers(latch);
    latch.snapshot.onDidChange((snapshot) => snapshot && this.judge.earlier.note(snapshot));
  }

  async spawn(held: HeldProcess, attempt: StdioAttempt, spawn: Spawn): Promise<void> {
    if (this.isOwn?.(attempt, held.child)) {
      held.release(spawn);
      return;
    }
    if (this.isProbe?.(attempt)) return void setImmediate(() => held.end(0));

    const start = (ruling: Ruling, real: ChildProcess): void => {
      // The launcher quotes for a batch file by itself.
      const admitted = withoutBatchShell(attempt, ruling.places.machine) ?? attempt;
      const launcher = launcherFor(mostProtected(ruling), ruling.places, admitted, [...this.latch.store.trustedKeys()]);
      spawn(real, launcher ? spawnOptionsOf(launcher) : process.platform === 'win32' ? foundOnPath(attempt) : {});
      const forget = this.running.add(ruling.servers, (askToStop) => stopProcess(real, askToStop));
      real.once('exit', forget).once('error', forget);
    };
    await this.admission.admit(attempt, held.signal, (ruling) => held.release((real) => start(ruling, real)));
  }

  async fetch(url: string, init: RequestInit, attempt: HttpAttempt, send: typeof fetch): Promise<Response> {
    const closed = init.signal ?? new AbortController().signal;
    if (this.isProbe?.(attempt)) return new Response(null, { status: 202 });
    return (await kept(this.connections, closed, () => this.connect(attempt, closed, send)))(url, init);
  }

  /** Gives the way to send all requests of one connection. They are aborted when the approval is revoked. */
  private async connect(attempt: HttpAttempt, closed: AbortSignal, send: typeof fetch): Promise<Fetch> {
    const connection = new AbortController();
    const { signal } = connection;
    try {
      const ruling = await this.admission.admit(attempt, closed, ({ servers }) => {
        const forget = this.running.add(servers, async (askToStop) => {
          await askToStop();
          connection.abort(new Error('MCP Latch: the approval was revoked.'));
        });
        closed.addEventListener('abort', () => {
          forget();
          connection.abort(closed.reason);
        });
      });
      const { protectedFetch } = await import('../../protection/remote/protected-fetch');
      const guarded = protectedFetch(mostProtected(ruling), ruling.places, attempt.headers, send, signal);
      return (url, init) => guarded(url, { ...init, signal });
    } catch (error) {
      throw new Error(inert(messageOf(error)), { cause: error });
    }
  }
}

/** A launch that matches several entries gets the strongest protection that any of them has. */
function mostProtected({ servers }: Ruling): Server {
  const having = (mode: string): Server | undefined => servers.find(({ record }) => record?.protection?.mode === mode);
  return having('confine') ?? having('limits') ?? servers[0];
}

function spawnOptionsOf({ argv, cwd, env }: ProcessLaunch): SpawnOptions {
  return { file: argv[0] ?? '', args: argv, cwd, envPairs: pairsOf(env), windowsVerbatimArguments: false };
}

/** A `node.exe` in the repository must not stand in for an approved `node`. */
function foundOnPath({ argv: [command = ''], env }: StdioAttempt): Partial<SpawnOptions> {
  return {
    file: windowsProgram(command, Object.fromEntries(env)),
    envPairs: pairsOf(new Map([...env, ...Object.entries(pathOnlyLookup)])),
  };
}
