import { Option, type Command } from '@commander-js/extra-typings';
import { isAtLeast, severities } from '../audit/finding';
import type { Snapshot } from '../scan/snapshot';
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
      exiting(async (folder, { format, failOn, workspaceOnly, ...exported }) => {
        const snapshot = context.scanUnder(exported, folder, { workspaceOnly });
        print(await render(snapshot, format, context));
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

async function render(snapshot: Snapshot, format: (typeof formats)[number], context: Context): Promise<string> {
  switch (format) {
    case 'json':
      return (await import('../report/json')).jsonReport(snapshot);
    case 'sarif':
      return (await import('../report/sarif')).sarifReport(snapshot);
    case 'markdown': {
      const status = new (await import('../blocking/status')).EnforcementStatus(snapshot, context.scanner);
      return (await import('../report/brief')).assessmentBrief(snapshot, (server) =>
        status.of(server).map((row) => ({ ...row, client: row.label })),
      );
    }
    case 'text': {
      const { env } = context.machine;
      const hasColour = process.stdout.isTTY && !env.NO_COLOR && env.TERM !== 'dumb';
      return (await import('../report/text')).textReport(snapshot, { hasColour });
    }
  }
}
