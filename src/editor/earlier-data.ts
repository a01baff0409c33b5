import { CommandLineIdentity } from '../approval/approvers/identity';
import { maskEarlierData } from '../reconcile/earlier-data';
import type { Latch } from './latch';

/** At every start, since a window or a command line of 0.1.0 may have written since the last. */
export async function maskEarlierDataInEditor(latch: Latch): Promise<void> {
  try {
    await maskEarlierData(latch.store, [latch.identity, new CommandLineIdentity(latch.machine)]);
  } catch (error) {
    latch.logError(error);
  }
}
