import type { Command } from '@commander-js/extra-typings';
import { UserError } from '../base/errors';
import { counted } from '../base/visible';
import { isPending } from '../scan/server';
import { sayIfBlockingIsOff } from './blocking-off';
import { addExamples, exitCodes, exiting } from './command';
import type { Context } from './context';
import { print, printProblems } from './output';
import { hasTerminal } from './questions';
import { scriptNotesOn } from './script-notes';
import { reviewOnTerminal } from './terminal-review';

export function define(command: Command, context: Context): void {
  command
    .description('Decide on the terminal on what is new or changed')
    .argument('[folder]')
    .option('--denied', 'also go through the servers that you denied')
    .action(
      exiting(async (folder, values) => {
        const { servers, problems } = context.scan(folder);
        printProblems(problems);
        scriptNotesOn(servers).forEach(print);
        const pending = servers.filter(
          (server) => isPending(server) || (values.denied && server.verdict.status === 'denied'),
        );
        if (pending.length > 0 && !hasTerminal()) {
          throw new UserError(
            'A review needs a terminal. In a script, use "mcp-latch approve <server> --fingerprint <hex>".',
          );
        }
        const undecided = pending.length > 0 ? await reviewOnTerminal(pending, context) : 0;
        print(undecided === 0 ? 'No server waits for a decision.' : `Left undecided: ${counted(undecided, 'server')}.`);
        sayIfBlockingIsOff(context.machine);
        if (problems.length > 0) return exitCodes.failed;
        return undecided > 0 ? exitCodes.needsAttention : exitCodes.fine;
      }),
    );
  addExamples(command, 'mcp-latch review');
}
