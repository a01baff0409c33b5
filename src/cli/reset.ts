import type { Command } from '@commander-js/extra-typings';
import { counted } from '../base/visible';
import { isDisabledInConfig, setDisabledInConfig } from '../edits/disable';
import { reconcileServers } from '../reconcile/reconcile';
import { decidedInProject, withWorktrees } from '../scan/lookup';
import type { Snapshot } from '../scan/snapshot';
import { addExamples, UsageError } from './command';
import type { Context } from './context';
import { differenceLine } from './gaps';
import { print, printError } from './output';

export function define(command: Command, context: Context): void {
  command
    .summary('Forget decisions, so that you are asked again')
    .description(
      "Forget the decisions on a server, with its protection settings and dismissed findings. With no server named, forget those on this folder's own servers.",
    )
    .argument('[server]')
    .option('--all', 'forget the decisions on every server')
    .action(async (server, values) => {
      if (values.all && server !== undefined) throw new UsageError('Give a server or --all, not both.');
      const ids = values.all ? context.store.ids() : idsMeantBy(server, context);
      const decisions = await context.decisions();
      if (server !== undefined) takeMarksOff(context.scan(), ids);
      let count = 0;
      const reset = async (): Promise<number> => (count = await decisions.reset(ids));
      for (const difference of await reconcileServers(context.scanner, context.workspace(), ids, reset))
        if (!difference.isRepaired) printError(`warning: ${differenceLine(difference)}`);
      print(count === 0 ? 'There was no decision to forget.' : `Forgot the decisions on ${counted(count, 'server')}.`);
    });
  addExamples(command, 'mcp-latch reset github', 'mcp-latch reset --all');
}

function takeMarksOff({ declarations, places }: Snapshot, ids: readonly string[]): void {
  for (const declaration of declarations.filter((one) => ids.includes(one.id) && isDisabledInConfig(one)))
    setDisabledInConfig(declaration, places.folders, false);
}

function idsMeantBy(server: string | undefined, context: Context): string[] {
  if (server === undefined) return decidedInProject(context.scan(), context.store);
  // The history may name a server whose entry is gone.
  if (context.store.ids().includes(server)) return withWorktrees(context.scan(), [server]);
  return withWorktrees(context.scan(), [context.server(server).declaration.id]);
}
