import { UserError } from '../../base/errors';
import type { Machine } from '../../base/machine';
import type { CurrentPolicy } from '../network/allowlist';
import type { Notify } from '../notice';
import type { Spawned } from '../process/supervise';
import { spawnInBubblewrap } from './bubblewrap';
import type { Plan } from './plan';
import { whyNoSandbox } from './support';

/** Starts the plan in this platform's sandbox, or not at all. */
export async function spawnConfined(
  machine: Machine,
  plan: Plan,
  notify: Notify,
  policy: CurrentPolicy = () => plan.network,
): Promise<Spawned> {
  if (machine.platform === 'linux') return spawnInBubblewrap(plan, notify, policy);
  const obstacle = whyNoSandbox(machine);
  if (obstacle !== undefined) throw new UserError(`The server is set to be confined. ${obstacle}`);
  const { spawnInSeatbelt } = await import('./seatbelt');
  return spawnInSeatbelt(plan, notify, policy);
}
