import type { Command } from '@commander-js/extra-typings';
import { counted } from '../base/visible';
import { reconcileServers } from '../reconcile/reconcile';
import { decidedInProject } from '../scan/lookup';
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
      let count = 0;
      const reset = async (): Promise<number> => (count = await decisions.reset(ids));
      for (const difference of await reconcileServers(context.scanner, context.workspace(), ids, reset))
        if (!difference.isRepaired) printError(`warning: ${differenceLine(difference)}`);
      print(count === 0 ? 'There was no decision to forget.' : `Forgot the decisions on ${counted(count, 'server')}.`);
    });
  addExamples(command, 'mcp-latch reset github', 'mcp-latch reset --all');
}

function idsMeantBy(server: string | undefined, context: Context): string[] {
  if (server === undefined) return decidedInProject(context.scan(), context.store);
  // The history may name a server whose entry is gone.
  return [context.store.ids().includes(server) ? server : context.server(server).declaration.id];
}
