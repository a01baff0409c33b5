import type { Command } from '@commander-js/extra-typings';
import { addExamples, exitCodes, exiting } from './command';
import type { Context } from './context';
import { nameOf, print } from './output';
import { unlessQuit } from './questions';
import { stopDenied } from './stop-denied';

export function define(command: Command, context: Context): void {
  command
    .summary('Refuse a server, or its latest change')
    .description(
      'Refuse a server. For a changed one, only that change is refused and the earlier approval stays valid. Any other stays denied however it is edited, until you approve or reset it.',
    )
    .argument('<server>')
    .option('--all-versions', 'deny a changed server altogether')
    .option('--edit-config', 'in a client with no deny list, edit its entry to stop it, with no prompt')
    .action(
      exiting(async (idOrName, { allVersions, editConfig }) => {
        const server = context.server(idOrName);
        const decisions = await context.decisions();
        const denied = await decisions.deny(server, { wholeServer: allVersions });
        const name = nameOf(server.declaration);
        print(
          denied === 'change'
            ? `Denied this change to ${name}. The version that you approved stays valid.`
            : `Denied ${name}.`,
        );
        const isDone = await unlessQuit(true, () => stopDenied(server, decisions, context, { mayEdit: editConfig }));
        return isDone ? exitCodes.fine : exitCodes.failed;
      }),
    );
  addExamples(command, 'mcp-latch deny github');
}
