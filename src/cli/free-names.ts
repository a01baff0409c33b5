import { digest } from '../base/digest';
import type { Invocation, RunVerdicts } from '../blocking/exec/invocation';
import { listedName } from '../clients/deny-list';
import { keyOf, liveRuns, readLedger, withLedger, type Ledger } from '../edits/ledger';
import { redactText } from '../launch/secrets';
import type { Context } from './context';
import { reconcileAfterDecision } from './sync';

/**
 * The client also applies its own deny list, where an approved server may still stand, or a namesake from another
 * folder. The first is taken off, and the second stays off for as long as `run` takes.
 */
export async function withNamesFree<T>(
  { approved }: RunVerdicts,
  { client }: Invocation,
  context: Context,
  run: () => Promise<T>,
): Promise<T> {
  const list = client?.denyList;
  if (!list) return run();
  const ledger = readLedger(context.machine);
  const entries = ledger.lists.filter(({ id }) => id === list.id).flatMap((record) => record.entries);
  // Another run may have freed a name already, and may end first.
  const freed = liveRuns(ledger).flatMap((other) => (other.list === list.id ? other.names : []));
  const listed = new Set([...freed, ...entries.flatMap(({ causes }) => causes.map(({ name }) => name))]);
  const own = listed.size === 0 ? [] : approved.map(({ declaration }) => listedName(declaration, list));
  const affected = own.filter((name) => listed.has(redactText(name)));
  if (affected.length === 0) return run();

  const keys = new Set(entries.map(keyOf));
  const names = affected
    .filter((name) => freed.includes(redactText(name)) || keys.has(digest(list.byName(name) ?? null)))
    .map((name) => redactText(name));
  if (names.length === 0) return reconcileAfterDecision(context).then(run);

  const note = async (runs: Ledger['runs']): Promise<void> => {
    await withLedger(context.machine, (current) => {
      current.runs = [...liveRuns(current).filter(({ pid }) => pid !== process.pid), ...runs];
    });
    await reconcileAfterDecision(context, { tellsOfCollisions: runs.length > 0 });
  };
  await note([{ pid: process.pid, list: list.id, names }]);
  try {
    return await run();
  } finally {
    // MCP Latch may have been uninstalled meanwhile.
    if (readLedger(context.machine).runs.length > 0) await note([]);
  }
}
