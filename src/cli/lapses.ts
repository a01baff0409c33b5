import { visible } from '../base/visible';
import { describeLapse, type Lapse } from '../enforcement/protect/lapses';

export function lapseWarning(lapse: Lapse): string {
  const wayOut = ` Run "mcp-latch protect ${lapse.declaration.id}" with --edit-config, or with --partial to leave it so.`;
  return `warning: ${describeLapse(lapse, visible)}${lapse.isMended ? '' : wayOut}`;
}
