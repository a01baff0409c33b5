import { decidedInProject } from '../approval/lookup';
import { counted } from '../base/visible';

import { exitCodes, parseOptions, UsageError, type Command } from './command';
import type { Context } from './context';
import { print } from './output';

export const command: Command = {
  summary: 'Forget decisions, so that you are asked again',
  usage: '[<server> | --all]',
  details: [
    "With neither, forgets the decisions on this folder's own servers.",
    "A server's protection settings and dismissed findings are forgotten with it.",
  ],
  examples: ['mcp-latch reset github', 'mcp-latch reset --all'],
  async run(args, context) {
    const { values, positionals } = parseOptions(args, { all: { type: 'boolean' } }, 1);
    if (values.all && positionals.length > 0) throw new UsageError('Give a server or --all, not both.');
    const ids = values.all ? context.store.ids() : idsMeantBy(positionals[0], context);
    const count = await (await context.decisions()).reset(ids);
    print(count === 0 ? 'There was no decision to forget.' : `Forgot the decisions on ${counted(count, 'server')}.`);
    return exitCodes.fine;
  },
};

function idsMeantBy(server: string | undefined, context: Context): string[] {
  if (server === undefined) return decidedInProject(context.survey(), context.store);
  // The history may name a server whose entry is gone.
  return [context.store.ids().includes(server) ? server : context.server(server).declaration.id];
}
