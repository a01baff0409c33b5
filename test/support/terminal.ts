import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { eventually } from './eventually';
import { onLoopback } from './loopback';

/** One shell command on a pseudo-terminal, with only loopback in reach. */
export class Terminal {
  screen = '';
  private answered = 0;
  private readonly child;
  private readonly closed: Promise<number>;

  constructor(line: string, options: { cwd: string; env: object }) {
    this.child = spawn(...onLoopback('script', ['-qec', line, '/dev/null']), options);
    this.closed = once(this.child, 'close').then(([code]) => code);
    this.child.stdout.on('data', (chunk) => (this.screen += chunk));
  }

  get questions() {
    return this.screen.split(' > ').length - 1;
  }

  /** Waits for the next question, and returns what was printed up to it. */
  async answer(keys: string, meanwhile = (): unknown => undefined) {
    await this.until(() => this.questions > this.answered);
    const shown = this.screen.split(' > ')[this.answered++];
    meanwhile();
    this.child.stdin.write(keys);
    return shown;
  }

  /** The exit code. A question that nobody answers is an error. */
  async ended() {
    await this.until(() => this.child.exitCode !== null || this.questions > this.answered);
    if (this.questions > this.answered) throw new Error(`One question too many:\n${this.screen}`);
    return this.closed;
  }

  kill() {
    this.child.kill();
  }

  private until(condition: () => boolean) {
    return eventually(condition, { timeout: 120_000 }).catch((cause) => {
      throw new Error(`The terminal shows:\n${this.screen}`, { cause });
    });
  }
}
