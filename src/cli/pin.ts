import type { Command } from '@commander-js/extra-typings';
import { UserError } from '../base/errors';
import { visible } from '../base/visible';
import { addExamples } from './command';
import type { Context } from './context';
import { nameOf, print } from './output';

export function define(command: Command, context: Context): void {
  command
    .description('Hold a server when a workspace script that it runs changes')
    .argument('<server>')
    .option('--off', 'stop holding it; a changed script is then only pointed out')
    .action(async (idOrName, { off }) => {
      const server = context.server(idOrName);
      const name = nameOf(server.declaration);
      const scripts = server.pins.items.filter(({ kind }) => kind === 'script').map(({ file }) => visible(file));
      const holdScripts = !off;
      if (holdScripts && scripts.length === 0)
        throw new UserError(`${name} runs no script of this workspace, so there is nothing to pin.`);

      const detail = `${holdScripts ? '' : 'not '}held when a script changes`;
      await (await context.decisions()).configure(server, () => ({ holdScripts }), detail);
      print(
        holdScripts ? `${name} is held when one of these changes:\n  ${scripts.join('\n  ')}` : `${name} is ${detail}.`,
      );
      const { status, reason } = context.server(server.declaration.id).verdict;
      if (status !== 'approved') print(`It does not start now, because ${visible(reason)}.`);
    });
  addExamples(command, 'mcp-latch pin local-tools');
}
