import { unlessFailing } from '../base/errors';
import type { Machine } from '../base/machine';
import { readLedger } from '../edits/ledger';
import { notedEditors } from '../scan/editor-notes';
import { print } from './output';

/** A decision that nothing enforces must not look like a block. */
export function sayIfBlockingIsOff(machine: Machine): void {
  // `doctor` says what is wrong with a ledger that cannot be read.
  if (unlessFailing(true, () => readLedger(machine).isOn)) return;
  const where = unlessFailing([], () => notedEditors(machine)).length > 0 ? ' outside the editor' : '';
  print(`Blocking is off${where}. Turn it on with "mcp-latch setup".`);
}
