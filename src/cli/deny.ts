import type { Command } from '@commander-js/extra-typings';
import { addExamples } from './command';
import type { Context } from './context';
import { nameOf, print } from './output';

export function define(command: Command, context: Context): void {
  command
    .summary('Refuse a server, or its latest change')
    .description(
      'Refuse a server. For a changed one, only that change is refused and the earlier approval stays valid. Any other stays denied however it is edited, until you approve or reset it.',
    )
    .argument('<server>')
    .option('--all-versions', 'deny a changed server altogether')
    .action(async (idOrName, { allVersions }) => {
      const server = context.server(idOrName);
      const denied = await (await context.decisions()).deny(server, { wholeServer: allVersions });
      const name = nameOf(server.declaration);
      print(
        denied === 'change'
          ? `Denied this change to ${name}. The version that you approved stays valid.`
          : `Denied ${name}.`,
      );
    });
  addExamples(command, 'mcp-latch deny github');
}
