import { setTimeout as sleep } from 'node:timers/promises';

/** How long to wait for anything. Generous, for loaded machines; lower it while writing a test. */
export const patience = Number(process.env.MCP_LATCH_TEST_WAIT ?? 45_000);

/** Repeats `check` until its result is truthy, and returns that. For assertions, use `eventuallyPasses`. */
export async function eventually<T>(check: () => T | Promise<T>, { timeout = patience, interval = 100 } = {}) {
  const deadline = Date.now() + timeout;
  for (;;) {
    try {
      const result = await check();
      if (!result) throw new Error(`Still ${result} after ${timeout} ms: ${check}`);
      return result as Exclude<T, false>;
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
    await sleep(interval);
  }
}

/** Repeats `assertions` until none of them throws. A predicate's `false` is no pass. */
export async function eventuallyPasses(assertions: () => void | Promise<void>, options = {}) {
  await eventually(async () => (await assertions()) === undefined, options);
}
