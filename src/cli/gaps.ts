import { groupBy } from '../base/collections';
import { visible } from '../base/visible';
import type { ClientOverview } from '../blocking/overview';
import { installedAmong, isInstalled } from '../clients/installed';
import { vscodeClient } from '../clients/vscode';
import { describeDifference, type Difference } from '../edits/difference';
import { agentHost, routeOf } from '../scan/may-start';
import type { Snapshot } from '../scan/snapshot';
import { nameOf } from './output';

const maxNamed = 3;

/** Leaves out the clients that are not installed, unless a config here is for none that is. */
export function worthNaming(
  overviews: readonly ClientOverview[],
  { declarations, places }: Snapshot,
): ClientOverview[] {
  const named = new Set(declarations.flatMap(({ clients }) => installedAmong(clients, places)));
  return overviews.filter(({ client }) => {
    const id = client === agentHost.client ? vscodeClient.id : client;
    return named.has(id) || isInstalled(id, places);
  });
}

/** The servers that nothing of ours would stop in one client, with each cause once. */
export function gapsOf({ notEnforced }: ClientOverview): { names: string; cause: string }[] {
  const byCause = groupBy(notEnforced, ({ detail }) => detail ?? '');
  return Array.from(byCause, ([cause, servers]) => {
    const more = servers.length > maxNamed ? ` and ${servers.length - maxNamed} more` : '';
    return { names: servers.slice(0, maxNamed).map(nameOf).join(', ') + more, cause };
  });
}

/** With what the user can do about it. */
export function differenceLine(difference: Difference): string {
  const { code, id, declaration, file, repair, isRepaired, fault } = difference;
  const text = describeDifference(difference, visible);
  if (isRepaired || fault !== undefined || code === 'helper') return text;
  if (repair || id === undefined) return `${text} Run "mcp-latch sync".`;
  if (code === 'leftover') return `${text} Run "mcp-latch protect ${id} --off" there.`;
  if (declaration?.file !== file) return `${text} Run "mcp-latch protect ${id}".`;
  // Short of --off, "protect" always rewrites a user's own entry.
  const leave = routeOf(declaration) === 'entry' ? '--off' : '--partial';
  return `${text} Run "mcp-latch protect ${id}" with --edit-config, or with ${leave} to leave it so.`;
}
