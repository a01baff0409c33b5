import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { forgetLocks, packageFile } from '../approval/locks';
import { listFolder, statOf } from '../base/files';
import { withLock } from '../base/lock';
import { serversFolder, type Machine } from '../base/machine';
import { copiesIn } from './copies';
import { filesIn, keptFolder } from './data';

const unusedAfterMs = 90 * 86_400_000;

/** Removes a server's copies that do not run. Its data stays, for the next copy. */
export async function removeCopies(machine: Machine, id: string): Promise<void> {
  const folder = serversFolder(machine, id);
  if (copiesIn(folder).length === 0) return;
  await withLock(join(folder, 'lock'), () => {
    for (const copy of copiesIn(folder)) {
      if (copy.isInUse()) copy.outdate();
      else copy.giveUpData(keptFolder(folder));
      copy.remove();
    }
    // With nothing of its own to hand over, it takes what its runner has by then.
    if (copiesIn(folder).length === 0 && filesIn(keptFolder(folder)).size === 0)
      rmSync(packageFile(machine, id), { force: true });
  });
}

export async function unlock(machine: Machine, id: string): Promise<void> {
  forgetLocks(machine, id);
  await removeCopies(machine, id);
}

/** Their locks stay, so each comes back as it was if its server ever starts again. */
export async function removeUnusedCopies(machine: Machine): Promise<void> {
  for (const id of listFolder(serversFolder(machine))) {
    const startedAt = statOf(serversFolder(machine, id, 'lock'))?.mtimeMs ?? Date.now();
    const isInUse = (): boolean => copiesIn(serversFolder(machine, id)).some((copy) => copy.isInUse());
    if (Date.now() - startedAt > unusedAfterMs && !isInUse()) await removeCopies(machine, id);
  }
}
