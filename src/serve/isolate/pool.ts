import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { messageOf, UserError } from '../../base/errors';
import {
  bounds,
  excessOf,
  type FromWorker,
  type Outcome,
  type RequestKind,
  type Script,
  type ToWorker,
  type WorkerSetup,
} from './messages';

export interface Execution extends Script {
  readonly memoryMb: number;
  /** Ends the program, with the reason as its error. */
  readonly signal: AbortSignal;
  /** A rejection is an error that the program may catch. */
  readonly answer: (kind: RequestKind, payload: unknown) => Promise<unknown>;
}

export interface ScriptResult extends Outcome {
  readonly console: readonly string[];
}

const maxIdleWorkers = 2;

/** Gives each running program a thread of its own, which can be ended whatever the program is doing. */
export class IsolatePool {
  private readonly engine = readFile(join(__dirname, 'quickjs.wasm')).then((bytes) => WebAssembly.compile(bytes));
  /** Each with the memory limit of the isolate that it holds ready. */
  private readonly idle = new Map<Worker, number>();
  private running = 0;

  /** Has a worker waiting for the next program. */
  async warm(memoryMb: number): Promise<void> {
    const engine = await this.engine;
    if (this.idle.size === 0) this.idle.set(this.start({ engine, memoryMb }), memoryMb);
  }

  async run(execution: Execution): Promise<ScriptResult> {
    const { code, memoryMb, signal } = execution;
    const excess = excessOf('The code', code, bounds.codeBytes);
    if (excess !== undefined) throw new UserError(excess);
    const engine = await this.engine;
    signal.throwIfAborted();
    if (this.running >= bounds.programs)
      throw new UserError(`${bounds.programs} programs are already running, which is the limit. Wait for one to end.`);

    const worker = this.takeIdle(memoryMb) ?? this.start({ engine, memoryMb });
    this.running++;
    const { isReusable, ...report } = await follow(worker, execution);
    this.running--;
    if (isReusable && this.idle.size < maxIdleWorkers) this.idle.set(worker, memoryMb);
    else void worker.terminate().then(() => this.warm(memoryMb));
    return report;
  }

  private takeIdle(memoryMb: number): Worker | undefined {
    for (const [worker, itsMemoryMb] of this.idle) {
      this.idle.delete(worker);
      if (itsMemoryMb === memoryMb) return worker;
      void worker.terminate();
    }
    return undefined;
  }

  private start(workerData: WorkerSetup): Worker {
    const worker = new Worker(join(__dirname, 'isolate.js'), {
      workerData,
      env: {},
      execArgv: [],
      // Our own standard output carries the protocol.
      stdout: true,
    });
    return worker.on('error', () => this.idle.delete(worker));
  }
}

/** Runs the program and serves its requests until it ends. */
function follow(
  worker: Worker,
  { code, catalog, signal, answer }: Execution,
): Promise<ScriptResult & { isReusable: boolean }> {
  return new Promise((resolve) => {
    const lines: string[] = [];
    const send = (message: ToWorker): void => worker.postMessage(message);
    let hasEnded = false;

    function end(outcome: Outcome, isReusable = false): void {
      hasEnded = true;
      worker.off('message', receive).off('error', crash);
      signal.removeEventListener('abort', abort);
      resolve({ ...outcome, console: lines, isReusable });
    }
    const abort = (): void => end({ ok: false, text: messageOf(signal.reason) });
    const crash = (error: unknown): void => end({ ok: false, text: `The isolate failed: ${messageOf(error)}` });

    async function reply(id: number, kind: RequestKind, json: string): Promise<void> {
      let outcome: Outcome;
      try {
        outcome = { ok: true, text: JSON.stringify(await answer(kind, JSON.parse(json))) };
      } catch (error) {
        outcome = { ok: false, text: messageOf(error) };
      }
      // The worker may by now be running another program.
      if (!hasEnded) send({ type: 'reply', id, outcome });
    }

    function receive(message: FromWorker): void {
      if (message.type === 'end') end(message.outcome, message.isReusable);
      else if (message.type === 'log') lines.push(message.line);
      else void reply(message.id, message.kind, message.json);
    }

    worker.on('message', receive).on('error', crash);
    signal.addEventListener('abort', abort);
    send({ type: 'run', program: { code, catalog } });
  });
}
