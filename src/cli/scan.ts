import { Option, type Command } from '@commander-js/extra-typings';
import { isAtLeast, severities } from '../audit/finding';
import { EnforcementStatus } from '../blocking/status';
import { assessmentBrief } from '../report/brief';
import { jsonReport } from '../report/json';
import { sarifReport } from '../report/sarif';
import { textReport } from '../report/text';
import type { Snapshot } from '../scan/snapshot';
import { sayIfBlockingIsOff } from './blocking-off';
import { addExamples, exitCodes, exiting } from './command';
import { approvalsOption, approverOption, type Context } from './context';
import { print, printProblems } from './output';

const formats = ['text', 'json', 'sarif', 'markdown'] as const;

export function define(command: Command, context: Context): void {
  command
    .summary('List servers, their status and findings')
    .description(
      'List servers, their status and findings. It starts no server and contacts no host. Secrets are masked in every format.',
    )
    .argument('[folder]')
    .addOption(
      new Option('--format <format>', '"markdown" is the assessment brief, written for a reviewer')
        .choices(formats)
        .default('text' as const),
    )
    .addOption(
      new Option('--fail-on <severity>', 'exit with 1 on a finding this severe or worse')
        .choices(severities)
        .default('high' as const),
    )
    .option('--workspace-only', "leave out the user's and the machine's configs")
    .addOption(approvalsOption)
    .addOption(approverOption)
    .action(
      exiting((folder, { format, failOn, workspaceOnly, ...exported }) => {
        const snapshot = context.scanUnder(exported, folder, { workspaceOnly });
        print(render(snapshot, format, context));
        if (format === 'text' && exported.approvals === undefined) sayIfBlockingIsOff(context.machine);
        if (format !== 'json') printProblems(snapshot.problems);
        if (snapshot.problems.length > 0) return exitCodes.failed;
        const isFailing = [snapshot, ...snapshot.servers].some(({ findings }) =>
          findings.some(({ severity }) => isAtLeast(severity, failOn)),
        );
        return isFailing ? exitCodes.needsAttention : exitCodes.fine;
      }),
    );
  addExamples(
    command,
    'mcp-latch scan',
    'mcp-latch scan --workspace-only --format sarif > mcp.sarif',
    'mcp-latch scan --format markdown > mcp-assessment.md',
  );
}

function render(snapshot: Snapshot, format: (typeof formats)[number], { machine, scanner }: Context): string {
  if (format === 'json') return jsonReport(snapshot);
  if (format === 'sarif') return sarifReport(snapshot);
  const { NO_COLOR, TERM } = machine.env;
  if (format === 'text')
    return textReport(snapshot, { hasColour: process.stdout.isTTY && !NO_COLOR && TERM !== 'dumb' });
  const status = new EnforcementStatus(snapshot, scanner);
  return assessmentBrief(snapshot, (server) => status.of(server).map((row) => ({ ...row, client: row.label })));
}
