import { createInterface } from 'node:readline/promises';
import type { Command } from '@commander-js/extra-typings';
import { hasEditor } from '../approval/approvers/identity';
import { isKey, shortCode } from '../approval/approvers/keys';
import { describeApprover, type Approver } from '../approval/approvers/roster';
import { unlessFailing, UserError } from '../base/errors';
import { visible } from '../base/visible';
import { addExamples, textOrJson, UsageError } from './command';
import type { Context } from './context';
import { print, printError } from './output';
import { hasTerminal } from './questions';

export function define(command: Command, context: Context): void {
  command.description('List, trust and remove those who may approve');
  command
    .command('list', { isDefault: true })
    .description('List the approvers')
    .addOption(textOrJson)
    .action(({ format }) => list(context, format));
  command
    .command('trust')
    .description('Pair this command line; once an editor is an approver, only an editor can')
    .argument('[key]', 'trust this approver on another machine instead, whose exports you can then import')
    .option('--label <name>', 'what to call that approver')
    .option('--code <code>', 'the code that you compared, in place of the question on the terminal')
    .action((key, values) => trust(context, key, values));
  command
    .command('remove')
    .description('Remove an approver; the servers that it approved return to pending')
    .argument('<code>', 'a code, a key or a label')
    .action((target) => remove(context, target));
  command
    .command('reset')
    .description('Forget every approver and every decision')
    .action(() => reset(context));
  addExamples(command, 'mcp-latch approvers', 'mcp-latch approvers trust ed25519:Qm9…x0 --label "Security team"');
}

function list({ approvers }: Context, format: 'text' | 'json'): void {
  const [listed, pairing, key] = [approvers.listed(), approvers.pairing(), approvers.identity.key()];
  const code = key && shortCode([key]);
  if (format === 'json') {
    const rows = listed.map(({ label, kind, keys }) => ({ label, kind, code: shortCode(keys), keys }));
    print(JSON.stringify({ version: 1, approvers: rows, commandLine: { pairing, key, code } }));
    return;
  }
  for (const { label, keys } of listed) print(`${shortCode(keys)}  ${keys[0] ?? ''}  ${visible(label)}`);
  const self = `This command line${code ? ` (code ${code})` : ''}`;
  print(
    {
      first: 'Nobody is an approver yet. The first approval pins its approver.',
      paired: `${self} is an approver.`,
      unpaired: `${self} is not an approver. ${approvers.identity.pairingAdvice(listed)}`,
    }[pairing],
  );
}

async function trust(
  { approvers }: Context,
  key: string | undefined,
  { label = 'Another machine', code }: { label?: string; code?: string },
): Promise<void> {
  if (key !== undefined && !isKey(key))
    throw new UsageError('<key> must be a public key: "ed25519:" and 43 characters.');
  const isSelf = key === undefined || key === approvers.identity.key();
  if (isSelf && approvers.own()) {
    print('This command line is an approver already.');
    return;
  }
  if (isSelf) approvers.checkMayPair();
  else approvers.checkMayDecide();

  const approver: Approver = isSelf ? await approvers.introduce() : { label, kind: 'other-machine', keys: [key] };
  const description = describeApprover(approver);
  if (code === undefined) {
    const effect = isSelf
      ? 'Anything that runs in your shell can then approve servers.'
      : 'Compare the code with its owner.';
    await confirm(`Trust ${description}? ${effect}`, `If it is right, add --code ${shortCode(approver.keys)}`);
  } else if (code.toUpperCase() !== shortCode(approver.keys)) {
    throw new UserError(`Nobody was trusted: the code that you gave is not that of ${description}.`);
  }
  await (isSelf ? approvers.pair([]) : approvers.trust(approver));
  print(`Trusted ${description}.`);
}

async function remove({ approvers }: Context, target: string): Promise<void> {
  const [approver, other] = approvers
    .listed()
    .filter(({ label, keys }) => label === target || keys.includes(target) || shortCode(keys) === target.toUpperCase());
  if (!approver || other) {
    throw new UserError(
      `${other ? 'Several approvers match' : 'No approver matches'} "${target}". Use a code from "mcp-latch approvers".`,
    );
  }
  await approvers.remove(approver);
  print(`Removed ${describeApprover(approver)}. The servers that it approved are pending again.`);
}

async function reset({ approvers }: Context): Promise<void> {
  // A damaged list may have named an editor.
  const mayReset = unlessFailing(false, () => approvers.own() !== undefined || !hasEditor(approvers.listed()));
  // Otherwise a script could reset, and then pin itself with its next approval.
  if (!mayReset) {
    await confirm(
      'Forget every approver, and all approvals, denials and protection settings?',
      'This command line is not an approver, so answer on a terminal, or use "MCP Latch: Manage Approvers" in an editor.',
    );
  }
  await approvers.reset();
  print('Forgot every approver and every decision. The next approval pins its approver.');
}

async function confirm(question: string, withoutTerminal: string): Promise<void> {
  if (!hasTerminal()) throw new UserError(`Nothing was changed. ${question}\n${withoutTerminal}`);
  printError(question);
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await new Promise<string>((resolve) => {
    terminal.once('close', () => resolve(''));
    terminal.question('Type "yes" to go ahead > ').then(resolve, () => resolve(''));
  });
  terminal.close();
  if (answer.trim().toLowerCase() !== 'yes') throw new UserError('Nothing was changed.');
}
