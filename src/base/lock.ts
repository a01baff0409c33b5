import { mkdirSync, readdirSync, rmSync, utimes, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { UserError } from './errors';
import { abandonedAfterMs, clearIfAbandoned, ownName } from './leftovers';
import { writing } from './replace-file';

/**
 * Runs `work` while no other process holds the lock kept in `folder`.
 * Each contender leaves a claim under its own name and goes ahead only if it then sees no other. Since no name is ever
 * reused, clearing away a dead process's claim cannot remove a live one.
 */
export async function withLock<T>(
  folder: string,
  work: () => T | Promise<T>,
  giveUpAfterMs = 2 * abandonedAfterMs,
): Promise<T> {
  writing(folder, () => mkdirSync(folder, { recursive: true, mode: 0o700 }));
  const deadline = Date.now() + giveUpAfterMs;
  for (let attempt = 1; Date.now() < deadline; attempt++) {
    const name = ownName();
    const claim = join(folder, name);
    writing(folder, () => writeFileSync(claim, ''));
    // Long work, such as a download, must not pass for abandoned.
    const renewal = setInterval(() => utimes(claim, new Date(), new Date(), () => undefined), abandonedAfterMs / 6);
    try {
      const isOutOfTheWay = (other: string): boolean => other === name || clearIfAbandoned(join(folder, other), other);
      if (readdirSync(folder).every(isOutOfTheWay)) return await work();
    } finally {
      clearInterval(renewal);
      rmSync(claim, { force: true });
    }
    await sleep(Math.random() * Math.min(5 * attempt, 100));
  }
  throw new UserError(`Another MCP Latch process keeps holding ${folder}. Try again.`);
}
