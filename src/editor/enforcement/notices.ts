import * as vscode from 'vscode';
import { UserError } from '../../base/errors';
import { counted, inert } from '../../base/visible';
import { collisionKey, describeCollision, distinctCollisions } from '../../blocking/deny-lists/collisions';
import type { ListOutcome } from '../../blocking/deny-lists/list-update';
import { liftBlocks } from '../../blocking/deny-lists/sync';
import { editorList } from '../../clients';
import { describeDifference, type Difference } from '../../edits/difference';
import { withLedger } from '../../edits/ledger';
import { reconcileServers } from '../../reconcile/reconcile';
import { routeOf } from '../../scan/may-start';
import type { Latch } from '../latch';
import { offer } from '../prompts';

const explainedKey = 'explained policy message';
// A half-typed config collides for a moment too.
const settleMs = 2000;

/** One window tells of each collision, once. */
export async function announceCollisions(latch: Latch, sync: () => Promise<void>): Promise<void> {
  await new Promise((resolve) => setTimeout(resolve, settleMs));
  const news = await withLedger(latch.machine, (ledger) => {
    const untold = ledger.collisions.filter((collision) => !ledger.announced.includes(collisionKey(collision)));
    ledger.announced = [...new Set([...ledger.announced, ...untold.map(collisionKey)])];
    return untold;
  });
  const [first, ...others] = distinctCollisions(news);
  if (!first) return;

  const more = others.length > 0 ? ` The same goes for ${counted(others.length, 'other')}.` : '';
  const isHere = latch.snapshot.value?.servers.some(({ declaration }) => declaration.id === first.blocked.id);
  const versions = news.flatMap(({ blocked }) => blocked.version ?? []);
  const [review, lift] = ['Review', 'Lift the Block'];
  const choice = await vscode.window.showWarningMessage(
    `${describeCollision(first, inert)}${more} Lifting the block lets both start outside VS Code's gate.`,
    ...(isHere ? [review] : []),
    ...(versions.length > 0 ? [lift] : []),
  );
  if (choice === review) await vscode.commands.executeCommand('mcpLatch.review', first.blocked.id);
  if (choice !== lift) return;
  await liftBlocks(latch.machine, versions);
  await sync();
}

/** VS Code blames an organization for what its list blocks. */
export async function explainPolicyMessage({ context }: Latch, lists: readonly ListOutcome[]): Promise<void> {
  const [first] = lists.find(({ id }) => id === editorList.id)?.added ?? [];
  if (!first || context.workspaceState.get(explainedKey)) return;
  await context.workspaceState.update(explainedKey, true);
  const until =
    first.version === undefined && first.id !== ''
      ? 'because it would start without its protection'
      : 'until you approve it';
  const message = `MCP Latch put "${inert(first.name)}" on VS Code's deny list ${until}. VS Code will say that your organization's policy blocks it.`;
  await offer('Information', message, 'Review', 'mcpLatch.review', first.id);
}

/** Offers the edit that the reconciler may not make unasked. */
export async function announceDifference(latch: Latch, difference: Difference): Promise<void> {
  const { code, id, declaration, isRepaired } = difference;
  latch.log(describeDifference(difference, String));
  if (isRepaired && code !== 'unprotected') return;
  const [edit, leave] = [code === 'unprotected' ? 'Rewrite It Again' : 'Restore the Entry', 'Leave It'];
  // A user's own entry always goes through the launcher, short of turning protection off.
  const mayStay = code === 'unprotected' && declaration?.file === difference.file && routeOf(declaration) !== 'entry';
  const choices = isRepaired || id === undefined ? [] : [edit, ...(mayStay ? [leave] : [])];
  const choice = await vscode.window.showWarningMessage(describeDifference(difference, inert), ...choices);
  const server = latch.snapshot.value?.servers.find((other) => other.declaration.id === id);
  if (choice === undefined || id === undefined) return;
  await latch.decide(async (decisions) => {
    const decide = (): unknown =>
      choice === leave && server && decisions.configure(server, () => ({ reach: 'partial' }), 'protection: partial');
    const [{ fault } = {}] = await reconcileServers(latch.scanner, latch.workspace(), [id], decide);
    if (fault !== undefined) throw new UserError(fault);
  });
}
