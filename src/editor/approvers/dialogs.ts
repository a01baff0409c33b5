import * as vscode from 'vscode';
import type { Approvers } from '../../approval/approvers/approvers';
import { CommandLineIdentity } from '../../approval/approvers/identity';
import { describeApprover, type Approver } from '../../approval/approvers/roster';
import { UserError } from '../../base/errors';
import type { Machine } from '../../base/machine';

interface Editor {
  readonly machine: Machine;
  readonly approvers: Approvers;
  ensurePaired(): Promise<boolean>;
  refresh(): unknown;
}

// A dialog does not scroll, and nobody is accepted unseen.
const maxShown = 12;

const shellWarning =
  'This trusts anything that runs in your shell, an agent’s terminal commands included, to approve servers.';

/** Returns whether this editor may decide afterwards. */
export async function pairEditor(editor: Editor): Promise<boolean> {
  const { approvers } = editor;
  const listed = approvers.listed();
  const strangers = approvers.strangers();
  if (strangers.length > maxShown)
    throw new UserError('The store lists too many unknown approvers to show. Reset them in "Manage Approvers".');
  const shown = listed.length > maxShown ? strangers : listed;
  const detail = [
    `This editor: ${describeApprover(await approvers.introduce())}`,
    listed.length === 0
      ? 'The store lists no approver any more. If you did not empty it, another program did.'
      : `It joins these approvers, and their approvals hold here:\n${shown.map((one) => `• ${describeApprover(one)}`).join('\n')}`,
    listed.length > 0 && 'Compare the codes with "Manage Approvers" in your other editor, or "mcp-latch approvers".',
    shown.some(({ kind }) => kind === 'command-line') && `The command line is among them. ${shellWarning}`,
  ];
  if (!(await confirm('Pair this editor, so that it can approve MCP servers?', detail, 'Pair'))) return false;
  await approvers.pair(listed).finally(() => editor.refresh());
  return true;
}

export async function pairCommandLine(editor: Editor): Promise<void> {
  await trust(editor, await editor.approvers.introduce(new CommandLineIdentity(editor.machine)));
}

export async function trust(editor: Editor, approver: Approver): Promise<void> {
  if (!(await editor.ensurePaired())) return;
  const source = {
    editor: '"Manage Approvers" shows in that editor',
    'command-line': '"mcp-latch approvers" prints in a terminal',
    'other-machine': 'its owner tells you',
  }[approver.kind];
  const detail = [
    describeApprover(approver),
    `Trust it only if this code is the one that ${source}.`,
    approver.kind === 'command-line' ? shellWarning : 'A server that it approves can run code with your rights.',
  ];
  if (await confirm('Trust this approver of MCP servers?', detail, 'Trust'))
    await editor.approvers.trust(approver).finally(() => editor.refresh());
}

export async function remove(editor: Editor, approver: Approver): Promise<void> {
  if (!(await editor.ensurePaired())) return;
  const detail = [describeApprover(approver), 'The servers that it approved return to pending.'];
  if (await confirm('Remove this approver?', detail, 'Remove'))
    await editor.approvers.remove(approver).finally(() => editor.refresh());
}

export async function resetApprovers(editor: Editor): Promise<void> {
  const detail = [
    'Every approver is forgotten, and with them all approvals, denials and protection settings. The next approval pins its approver anew.',
  ];
  if (await confirm('Reset all approvers?', detail, 'Reset'))
    await editor.approvers.reset().finally(() => editor.refresh());
}

/** Enter presses the first button, so that one only declines. */
export async function confirm(
  title: string,
  paragraphs: readonly (string | false)[],
  action: string,
): Promise<boolean> {
  const detail = paragraphs.filter(Boolean).join('\n\n');
  return (await vscode.window.showWarningMessage(title, { modal: true, detail }, 'Not Now', action)) === action;
}
