import type { Command } from '@commander-js/extra-typings';
import type { Finding } from '../audit/finding';
import { UserError } from '../base/errors';
import { visible } from '../base/visible';
import { addExamples } from './command';
import type { Context } from './context';
import { nameOf, print } from './output';

export function define(command: Command, context: Context): void {
  command
    .summary('Dismiss one finding on a server as it is now')
    .description('Dismiss one finding. It comes back as soon as the entry changes. Dismissing approves nothing.')
    .argument('<server>')
    .argument('<rule>')
    .requiredOption('--reason <text>', 'why it is acceptable; shown in reports')
    .option('--number <n>', 'which one, where the rule has several findings on the server')
    .action(async (name, rule, { reason, number }) => {
      const server = context.scanner.lookAgain(context.server(name));
      if (!server) throw new UserError(`"${visible(name)}" was removed just now.`);

      const matching = server.findings.filter((finding) => finding.rule === rule);
      if (matching.length === 0) {
        const others = [...new Set(server.findings.map((finding) => finding.rule))].join(', ') || 'none';
        throw new UserError(`${nameOf(server.declaration)} has no open finding "${visible(rule)}". It has: ${others}.`);
      }
      const finding = matching[Number(number ?? (matching.length === 1 ? 1 : 0)) - 1];
      if (!finding) throw new UserError(`Choose a finding with --number:${matching.map(choice).join('')}`);
      await (await context.decisions()).dismiss(server, finding, reason);
      print(`Dismissed for this version of ${nameOf(server.declaration)}: ${visible(finding.message)}`);
    });
  addExamples(command, 'mcp-latch dismiss files broad-file-access --reason "Runs in a throw-away VM"');
}

function choice({ line, message }: Finding, index: number): string {
  return `\n  ${index + 1} (line ${line}) ${visible(message)}`;
}
