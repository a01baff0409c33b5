import { needsRestart } from '../../protection/restart';
import type { Server } from '../../scan/server';

/** What the gate has started in this window and has not ended, each server as it was at its start. */
export const runningHere: { servers: readonly Server[] } = { servers: [] };

/** Whether the server runs here under other protection than is now set for it, or none. */
export function awaitsRestart({ declaration, record }: Server): boolean {
  return runningHere.servers.some(
    (started) =>
      started.declaration.id === declaration.id && needsRestart(started.record?.protection, record?.protection),
  );
}
