import { resolve } from 'node:path';
import type { Command } from '@commander-js/extra-typings';
import { shortCode } from '../approval/approvers/keys';
import { replaceFile, writing } from '../base/replace-file';
import { counted, visible } from '../base/visible';
import { applyImport, exportDecisions, planImport } from '../decisions/transfer';
import type { Snapshot } from '../scan/snapshot';
import { addExamples, exitCodes, exiting, UsageError } from './command';
import type { Context } from './context';
import { nameOf, print, printError, printProblems } from './output';

const dayMs = 24 * 60 * 60 * 1000;

export function define(command: Command, context: Context): void {
  command.description('Export your decisions, signed, or import those of an approver whom you trust');
  command
    .command('export')
    .description('Write an export that holds on any machine and checkout path, with no secret, user name or home path')
    .argument('[folder]')
    .option('-o, --output <file>', 'write to a file and not to standard output')
    .option('--expires <when>', 'a number of days, such as 90d, or a date, such as 2030-01-31', expiryOf)
    .option('--user', "include the servers of the user's own configs")
    .action((folder, { user, output, expires }) =>
      runExport(context.scan(folder, { workspaceOnly: !user }), context, output, expires),
    );
  command
    .command('import')
    .description('Take over the decisions of an export. It never overrides a decision of your own')
    .argument('<file>')
    .argument('<folder>', 'the checkout that the approvals are for, such as "."')
    .option('--user', "include the servers of the user's own configs")
    .action(exiting((file, folder, { user }) => runImport(resolve(file), folder, context, user)));
  addExamples(
    command,
    'mcp-latch approvals export --expires 90d --output mcp-approvals.json',
    'mcp-latch approvals import mcp-approvals.json .',
  );
}

async function runExport(snapshot: Snapshot, context: Context, output?: string, expiresAt?: string): Promise<void> {
  const { text, approver, count, leftOut } = await exportDecisions(snapshot, context.approvers, expiresAt);
  if (output === undefined) print(text);
  else writing(output, () => replaceFile(output, `${text}\n`));
  for (const { declaration, verdict } of leftOut)
    printError(
      `Left out ${nameOf(declaration)}: ${verdict.status === 'approved' ? 'another approver shared it' : visible(verdict.reason)}.`,
    );
  printError(`Exported ${counted(count, 'decision')}, signed by ${approver} (code ${shortCode([approver])}).`);
}

async function runImport(file: string, folder: string, context: Context, user = false): Promise<number> {
  const decisions = await context.decisions();
  const snapshot = context.scan(folder, { workspaceOnly: !user });
  const plan = planImport(file, snapshot, context.store);
  await applyImport(plan, decisions, context.store);

  printProblems(snapshot.discovery.problems);
  for (const { server, shared, obstacle } of plan.steps) {
    const name = nameOf(server.declaration);
    print(obstacle === undefined ? `${shared.decision.padEnd(8)} ${name}` : `skipped  ${name}: ${visible(obstacle)}`);
  }
  const imported = plan.steps.filter(({ obstacle }) => obstacle === undefined).length;
  const unmatched =
    plan.unmatched > 0 ? ` Not declared here${user ? '' : ', or left for --user'}: ${plan.unmatched}.` : '';
  print(`Imported ${counted(imported, 'decision')}.${unmatched}`);
  return snapshot.discovery.problems.length > 0 ? exitCodes.failed : exitCodes.fine;
}

function expiryOf(text: string): string {
  const days = /^(\d{1,5})d$/.exec(text)?.[1];
  const time = days ? Date.now() + Number(days) * dayMs : /^\d{4}-\d\d-\d\d/.test(text) ? Date.parse(text) : Number.NaN;
  if (!(time > Date.now()))
    throw new UsageError('--expires must be a number of days, such as 90d, or a future date, such as 2030-01-31.');
  return new Date(time).toISOString();
}
