import { visible } from '../base/visible';
import { routeOf } from '../enforcement/protect/coverage';
import { describeLapse, type Lapse } from '../enforcement/protect/lapses';

export function lapseWarning(lapse: Lapse): string {
  // Short of --off, "protect" always rewrites a user's own entry.
  const leave = routeOf(lapse.declaration) === 'entry' ? '--off' : '--partial';
  const wayOut = ` Run "mcp-latch protect ${lapse.declaration.id}" with --edit-config, or with ${leave} to leave it so.`;
  return `warning: ${describeLapse(lapse, visible)}${lapse.isMended ? '' : wayOut}`;
}
