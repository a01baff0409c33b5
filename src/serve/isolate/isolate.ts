import type { QuickJSContext, QuickJSHandle } from 'quickjs-emscripten-core';
import { messageOf } from '../../base/errors';
import { counted } from '../../base/visible';
import { CappedMemory, newContext } from './engine';
import { setUpGuest, type Guest, type HostFunctions } from './guest';
import {
  bounds,
  excessOf,
  sizeOf,
  type FromWorker,
  type Outcome,
  type RequestKind,
  type Script,
  type WorkerSetup,
} from './messages';

type Post = (message: FromWorker) => void;

const longestSleepMs = 2 ** 31 - 1;

/** Runs one program, on a worker's thread. It is not freed piece by piece: the whole instance is dropped. */
export class Isolate {
  private readonly guest: QuickJSHandle;
  private readonly requests = new Set<number>();
  private readonly timers = new Set<NodeJS.Timeout>();
  private consoleRoom: number = bounds.consoleBytes;
  private outcome: Outcome | undefined;

  static async create({ engine, memoryMb }: WorkerSetup, post: Post): Promise<Isolate> {
    const memory = new CappedMemory(memoryMb, () => halt(post, outOfMemory(memoryMb)));
    return new Isolate(await newContext(engine, memory), memory, post);
  }

  private constructor(
    private readonly vm: QuickJSContext,
    private readonly memory: CappedMemory,
    private readonly post: Post,
  ) {
    // As JSON, because the engine hands text over as C strings, which end at a NUL.
    const textOf = (json: QuickJSHandle): string => String(JSON.parse(vm.getString(json)));
    const functions: Record<keyof HostFunctions, (...args: QuickJSHandle[]) => unknown> = {
      request: (id, kind, json) =>
        this.request(vm.getNumber(id), vm.getString(kind) as RequestKind, vm.getString(json)),
      sleep: (id, ms) => this.sleep(vm.getNumber(id), vm.getNumber(ms)),
      log: (line) => this.log(textOf(line)),
      succeed: (text) => this.succeed(textOf(text)),
      fail: (text) => this.fail(textOf(text)),
    };
    const host = vm.newObject();
    for (const [name, call] of Object.entries(functions)) {
      const guarded = (...args: QuickJSHandle[]): QuickJSHandle =>
        !this.outcome && call(...args) ? vm.true : vm.false;
      vm.setProp(host, name, vm.newFunction(name, guarded));
    }
    const setUp = vm.evalCode(`(${setUpGuest.toString()})`, 'set-up', { type: 'global', strict: true }).unwrap();
    this.guest = vm.callFunction(setUp, vm.undefined, host, vm.newNumber(bounds.openRequests)).unwrap();
  }

  run({ code, catalog }: Script): void {
    const { vm } = this;
    this.enter(() => {
      // Code that closes the brace early gains nothing: it is in the same isolate either way.
      const program = vm.evalCode(`(async function () {${code}\n})`, 'program', { type: 'global' });
      if (program.error) this.callGuest('fail', program.error);
      else this.callGuest('run', program.value, vm.newString(JSON.stringify(catalog)));
    });
  }

  reply(id: number, outcome: Outcome): void {
    if (this.requests.delete(id)) this.settle(id, outcome);
  }

  private settle(id: number, { ok, text }: Outcome): void {
    const { vm } = this;
    this.enter(() =>
      vm
        .newString(ok ? text : JSON.stringify(text))
        .consume((json) => this.callGuest('settle', vm.newNumber(id), ok ? vm.true : vm.false, json)),
    );
  }

  private callGuest(name: keyof Guest, ...args: QuickJSHandle[]): void {
    this.vm.callMethod(this.guest, name, args).unwrap();
  }

  /** Lets the program go on until it has to wait. Only then is its end reported, so a reused worker is never busy. */
  private enter(step: () => void): void {
    const { runtime } = this.vm;
    try {
      step();
      while (!this.outcome && runtime.hasPendingJob()) runtime.executePendingJobs(1).unwrap();
    } catch (error) {
      this.fail(error instanceof RangeError ? 'InternalError: stack overflow' : messageOf(error));
    }
    if (this.requests.size + this.timers.size === 0) this.fail('The program awaits a promise that nothing can settle.');
    if (!this.outcome) return;
    for (const timer of this.timers) clearTimeout(timer);
    // Memory that grew goes back to the system at once only if the worker ends.
    this.post({ type: 'end', outcome: this.outcome, isReusable: !this.memory.hasGrown });
  }

  private request(id: number, kind: RequestKind, json: string): void {
    const excess = excessOf(`A ${kind} call`, json, bounds.requestBytes);
    if (excess !== undefined) halt(this.post, excess);
    if (this.requests.add(id).size > bounds.openRequests) halt(this.post, 'The program has too many calls open.');
    this.post({ type: 'request', id, kind, json });
  }

  private sleep(id: number, ms: number): void {
    if (this.timers.size === bounds.timers)
      halt(this.post, `The program set more than ${bounds.timers} timers at once.`);
    const wake = (): void => {
      this.timers.delete(timer);
      this.settle(id, { ok: true, text: '' });
    };
    const timer = setTimeout(wake, Math.min(Math.max(ms, 0), longestSleepMs));
    this.timers.add(timer);
  }

  private log(line: string): boolean {
    if (this.consoleRoom < 0) return false;
    const kept = Buffer.from(line.slice(0, this.consoleRoom)).toString('utf8', 0, this.consoleRoom);
    this.consoleRoom -= Buffer.byteLength(line) + 1;
    const cut = this.consoleRoom < 0 ? `\n[Console output was cut at ${sizeOf(bounds.consoleBytes)}.]` : '';
    this.post({ type: 'log', line: kept + cut });
    return cut === '';
  }

  private succeed(text: string): void {
    const unawaited = this.requests.size;
    if (unawaited > 0)
      this.log(`[The program did not await ${counted(unawaited, 'call')}, which may or may not have run.]`);
    const excess = excessOf('The result', text, bounds.resultBytes);
    if (excess === undefined) this.outcome = { ok: true, text };
    else this.fail(`${excess} Return only what you need.`);
  }

  private fail(message: string): void {
    // The engine refuses a huge allocation without asking for the memory.
    const text = message.startsWith('InternalError: out of memory') ? outOfMemory(this.memory.limitMb) : message;
    this.outcome ??= {
      ok: false,
      text: text.length > bounds.errorLength ? `${text.slice(0, bounds.errorLength)}…` : text,
    };
  }
}

/** Ends this thread from the middle of the program, which has no chance to catch it. */
function halt(post: Post, text: string): never {
  post({ type: 'end', outcome: { ok: false, text }, isReusable: false });
  process.exit();
}

function outOfMemory(limitMb: number): string {
  return `The program ran out of memory at its limit of ${limitMb} MB.`;
}
