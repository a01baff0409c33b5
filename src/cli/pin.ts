import { Option, type Command } from '@commander-js/extra-typings';
import { UserError } from '../base/errors';
import { visible } from '../base/visible';
import { scriptHolds } from '../decisions/decisions';
import { addExamples } from './command';
import type { Context } from './context';
import { nameOf, print } from './output';

export function define(command: Command, context: Context): void {
  command
    .summary('Choose which changes to its workspace scripts hold a server')
    .description(
      'Hold a server whenever a workspace script that it runs or imports changes, also by your own edit. Without this, only commits that were not made here hold it.',
    )
    .argument('<server>')
    .option('--off', 'go back to holding it only for commits that were not made here')
    .addOption(
      new Option('--trust-repository', 'never hold it for a changed script, even after a pull').conflicts('off'),
    )
    .action(async (idOrName, { off, trustRepository }) => {
      const server = context.server(idOrName);
      const name = nameOf(server.declaration);
      const scripts = server.pins.items.filter(({ kind }) => kind === 'script').map(({ file }) => visible(file));
      const hold = trustRepository ? 'none' : off ? 'pulled' : 'all';
      if (hold === 'all' && scripts.length === 0)
        throw new UserError(`${name} runs no script of this workspace, so there is nothing to pin.`);

      await (await context.decisions()).holdScriptsFor(server, hold);
      print(
        hold === 'all'
          ? `${name} is held when one of these changes:\n  ${scripts.join('\n  ')}`
          : `${name} is ${scriptHolds[hold]}.`,
      );
      const { status, reason } = context.server(server.declaration.id).verdict;
      if (status !== 'approved') print(`It does not start now, because ${visible(reason)}.`);
    });
  addExamples(command, 'mcp-latch pin local-tools', 'mcp-latch pin local-tools --trust-repository');
}
