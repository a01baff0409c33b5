// The extensions of Claude Code and Codex start their command line from the extension host.
import type { ChildProcess } from 'node:child_process';
import { Writable } from 'node:stream';
import type { Store } from '../../approval/store';
import { messageOf, UserError } from '../../base/errors';
import { inert } from '../../base/visible';
import { redactText } from '../../launch/secrets';
import { splitLines, tooLarge } from '../../protection/relay/framing';
import { Scanner } from '../../scan/scanner';
import { holdRun, recordBlocks, runOf } from '../exec/hold';
import { Invocation, type RunVerdicts } from '../exec/invocation';
import { lockRun } from '../exec/locks';
import { settled } from '../exec/settled';
import type { StdioAttempt } from './attempt';
import type { Start } from './intercept';

export interface ClientWindow {
  readonly store: () => Store;
  readonly folders: () => readonly string[];
  /** A client is about to run without the servers in `load.blocked`. */
  readonly onBlocked: (load: RunVerdicts, client: Invocation) => void;
  readonly onRefused: (message: string) => void;
}

/** Gives a terminal client that any extension starts the decision that `mcp-latch exec` makes. */
export class ClientSpawns {
  constructor(private readonly window: ClientWindow) {}

  /** Calls `start` with the arguments to use. Throws if the client cannot be kept from starting what it must not. */
  spawn({ argv: [program = '', ...args], cwd, env }: StdioAttempt, child: ChildProcess, start: Start): void {
    const invocation = new Invocation(program, args, cwd);
    const terminal = invocation.client?.terminal;
    if (!terminal?.hold || invocation.startsNoServer) {
      start(args);
      return;
    }

    const store = this.window.store();
    // The client finds its configs by the environment that it is given. Our store stays where it is.
    const home = env.get(store.machine.platform === 'win32' ? 'USERPROFILE' : 'HOME') ?? store.machine.home;
    const scanner = new Scanner({ ...store.machine, home, env: Object.fromEntries(env) }, store);
    const decide = (folders?: readonly string[]): RunVerdicts => this.decide(invocation, scanner, folders);
    const { load, run } = this.reporting(invocation, () => {
      const decided = decide();
      return { load: decided, run: holdRun(invocation, decided, store) };
    });
    const locks = this.reporting(invocation, () => lockRun(load, store.machine));
    for (const { cleanUp } of [run, locks]) child.once('close', cleanUp).once('error', cleanUp);
    start(run.args, locks.env);

    const rewrite = terminal.rewriteInput?.(args, runOf(load), {
      decide: (folders) => runOf(this.reporting(invocation, () => decide(folders))),
      openFolders: () => [cwd, ...this.window.folders()],
    });
    if (rewrite) rewriteInput(child, rewrite);
  }

  private decide(invocation: Invocation, scanner: Scanner, folders?: readonly string[]): RunVerdicts {
    const { unseenFlag } = invocation;
    if (unseenFlag !== undefined) throw new UserError(`the servers that ${unseenFlag} brings cannot be checked first`);
    const load = settled(() => invocation.load(scanner, folders));
    const [problem] = load.problems;
    if (problem) throw new UserError(`${problem.file} cannot be read (line ${problem.line}: ${problem.message})`);
    recordBlocks(load, scanner.store, invocation.label);
    if (load.blocked.length > 0) this.window.onBlocked(load, invocation);
    return load;
  }

  private reporting<T>({ label }: Invocation, work: () => T): T {
    try {
      return work();
    } catch (error) {
      const message = inert(redactText(`MCP Latch kept ${label} from starting: ${messageOf(error)}`));
      this.window.onRefused(message);
      throw new Error(message, { cause: error });
    }
  }
}

function rewriteInput(child: ChildProcess, rewrite: (line: string) => string): void {
  const real = child.stdin;
  if (!real) return;
  const onChunk = splitLines(
    (line) => real.write(`${rewrite(line)}\n`),
    () => input.destroy(new Error(`MCP Latch cannot check ${tooLarge}.`)),
  );
  const input: Writable = new Writable({
    write(chunk: Buffer, _encoding, done) {
      onChunk(chunk);
      if (real.writableNeedDrain) real.once('drain', done);
      else done();
    },
    final: (done) => real.end(done),
    destroy(error, done) {
      real.destroy();
      done(error);
    },
  });
  real.on('error', (error) => input.destroy(error));
  child.stdin = child.stdio[0] = input;
}
