import { ChildProcess } from 'node:child_process';
import { PassThrough } from 'node:stream';

/** Makes a `ChildProcess` that was never spawned look like one that is starting. Nothing runs until `release`. */
export class HeldProcess {
  private readonly streams = { stdin: new PassThrough(), stdout: new PassThrough(), stderr: new PassThrough() };
  private readonly abandonment = new AbortController();
  private real: ChildProcess | undefined;

  constructor(readonly child: ChildProcess) {
    const kill = (signal?: NodeJS.Signals): boolean => this.real?.kill(signal) ?? this.end(0);
    Object.assign(child, this.streams, { kill });
    this.streams.stdin.once('finish', () => this.real ?? this.end(0));
  }

  /** Aborts when the editor gives up on the launch. */
  get signal(): AbortSignal {
    return this.abandonment.signal;
  }

  release(spawn: (real: ChildProcess) => void): void {
    if (this.signal.aborted) return;
    const real = new ChildProcess();
    spawn(real);
    this.real = real;
    Object.assign(this.child, { pid: real.pid });
    for (const event of ['spawn', 'error', 'exit', 'close'])
      real.on(event, (...details: unknown[]) => this.child.emit(event, ...details));
    const { stdin, stdout, stderr } = this.streams;
    if (real.stdin) stdin.pipe(real.stdin).on('error', (error) => stdin.emit('error', error));
    real.stdout?.pipe(stdout);
    real.stderr?.pipe(stderr);
  }

  /** The editor shows `reason` as the server's error. */
  refuse(reason: string): void {
    this.end(1, new Error(reason));
  }

  end(code: number, error?: Error): boolean {
    if (this.signal.aborted) return false;
    this.abandonment.abort();
    // VS Code never again starts a server that ended before it ran, until the window reloads.
    this.child.emit('spawn');
    if (error && this.child.listenerCount('error') > 0) this.child.emit('error', error);
    this.streams.stdout.end();
    this.streams.stderr.end();
    this.child.emit('exit', code, null);
    return true;
  }
}
