import { setTimeout as sleep } from 'node:timers/promises';
import type { Reconciled } from './reconcile';

const burstMs = 10_000;
const maxWritesInBurst = 20;
const pauseMs = 1000;

/** Runs one sync at a time, and one more if anything changed meanwhile. */
export class SyncLoop {
  private isWanted = false;
  private running: Promise<void> | undefined;
  private writes: number[] = [];

  constructor(
    private readonly sync: () => Promise<Reconciled | undefined>,
    private readonly onError: (error: unknown) => void,
  ) {}

  /** Resolves once a sync that began after this call has ended. */
  request(): Promise<void> {
    this.isWanted = true;
    return (this.running ??= this.run().finally(() => (this.running = undefined)));
  }

  private async run(): Promise<void> {
    while (this.isWanted) {
      // Two programs that keep undoing each other's write must not do so at full speed.
      this.writes = this.writes.filter((time) => Date.now() - time < burstMs);
      if (this.writes.length >= maxWritesInBurst) await sleep(pauseMs);
      this.isWanted = false;
      const result = await this.sync().catch(this.onError);
      const hasWritten =
        result?.lists.some(({ changes }) => changes > 0) || result?.differences.some(({ isRepaired }) => isRepaired);
      if (hasWritten) this.writes.push(Date.now());
    }
  }
}
