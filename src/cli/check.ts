import type { Command } from '@commander-js/extra-typings';
import { counted, visible } from '../base/visible';
import { EnforcementStatus } from '../blocking/status';
import { redactText } from '../launch/secrets';
import { addExamples, exitCodes, exiting } from './command';
import { approvalsOption, approverOption, type Context } from './context';
import { nameOf, print, printProblems } from './output';
import { scriptNotesOn } from './script-notes';

export function define(command: Command, context: Context): void {
  command
    .description('Exit 0 only if every server is approved')
    .argument('[folder]')
    .option('--workspace-only', "leave out the user's and the machine's configs")
    .option('--allow-denied', 'accept servers that you denied')
    .addOption(approvalsOption)
    .addOption(approverOption)
    .action(
      exiting((folder, values) => {
        const snapshot = context.scanUnder(values, folder, { workspaceOnly: values.workspaceOnly });
        const { servers, problems } = snapshot;
        const status = values.approvals === undefined ? new EnforcementStatus(snapshot, context.scanner) : undefined;
        const unapproved = servers.flatMap((server) => {
          const { declaration, verdict } = server;
          const reason = verdict.status === 'approved' ? status?.whyStopped(server) : verdict.reason;
          const state = verdict.status === 'approved' ? 'stopped' : verdict.status;
          return reason === undefined ? [] : { declaration, state, reason };
        });
        const failing = unapproved.filter(({ state }) => !(values.allowDenied && state === 'denied'));
        printProblems(problems);
        const rows = failing.map(
          ({ declaration, state, reason }) =>
            `${state.padEnd(8)} ${nameOf(declaration)}  ${visible(declaration.file)}:${declaration.line}  (${visible(redactText(reason))})`,
        );
        const advice = [
          problems.length > 0 ? ' Fix the errors above.' : '',
          problems.length === 0 && failing.some(({ state }) => state !== 'stopped')
            ? ' Decide with "mcp-latch review".'
            : '',
          failing.some(({ state }) => state === 'stopped')
            ? ' "mcp-latch doctor" says how to free what is stopped.'
            : '',
        ].join('');
        print(
          [
            ...rows,
            ...scriptNotesOn(servers),
            `${servers.length - unapproved.length} of ${counted(servers.length, 'server')} approved.${advice}`,
          ].join('\n'),
        );
        if (problems.length > 0) return exitCodes.failed;
        return failing.length > 0 ? exitCodes.needsAttention : exitCodes.fine;
      }),
    );
  addExamples(command, 'mcp-latch check', 'mcp-latch check --workspace-only path/to/project');
}
