import * as vscode from 'vscode';
import { CommandLineIdentity } from '../../approval/approvers/identity';
import { isKey, shortCode } from '../../approval/approvers/keys';
import { keysOf, type Approver } from '../../approval/approvers/roster';
import { messageOf } from '../../base/errors';
import { inert } from '../../base/visible';
import type { Latch } from '../latch';
import { pairCommandLine, pairEditor, remove, resetApprovers, trust } from './dialogs';
import { exportApprovals, importApprovals } from './transfer';

interface Choice extends vscode.QuickPickItem {
  readonly run?: () => unknown;
}

/** `step` skips the menu, but never a confirmation. */
export async function manageApprovers(latch: Latch, step: unknown): Promise<unknown> {
  if (step === 'pair') return latch.ensurePaired();
  if (step === 'pairCommandLine') return pairCommandLine(latch);
  const reset = { label: '$(discard) Reset all approvers…', run: () => resetApprovers(latch) };
  let choices: Choice[];
  try {
    choices = [
      ...approverChoices(latch),
      { label: '', kind: vscode.QuickPickItemKind.Separator },
      ...actions(latch),
      reset,
    ];
  } catch (error) {
    choices = [{ ...reset, detail: inert(messageOf(error)) }];
  }
  return pick(choices, 'Who may approve MCP servers on this machine');
}

async function pick(choices: readonly Choice[], placeHolder: string): Promise<unknown> {
  return (await vscode.window.showQuickPick(choices, { title: 'Manage Approvers', placeHolder }))?.run?.();
}

function approverChoices(latch: Latch): Choice[] {
  const { approvers } = latch;
  const [own, unaccepted] = [approvers.own(), keysOf(approvers.strangers())];
  return approvers.listed().map((approver) => {
    const isStranger = approver.keys.some((key) => unaccepted.includes(key));
    const state = isStranger
      ? 'Never accepted by this editor'
      : approver.keys[0] === own?.keys[0]
        ? 'This editor'
        : 'Trusted';
    return {
      label: `$(${isStranger ? 'warning' : 'key'}) ${inert(approver.label)}`,
      description: shortCode(approver.keys),
      detail: state,
      run: () => pick(actionsOn(latch, approver, isStranger), inert(approver.label)),
    };
  });
}

function actionsOn(latch: Latch, approver: Approver, isStranger: boolean): Choice[] {
  return [
    ...(isStranger ? [{ label: '$(check) Trust…', run: () => trust(latch, approver) }] : []),
    { label: '$(copy) Copy public key', run: () => vscode.env.clipboard.writeText(approver.keys[0] ?? '') },
    { label: '$(trash) Remove…', run: () => remove(latch, approver) },
  ];
}

function actions(latch: Latch): Choice[] {
  const commandLineKey = new CommandLineIdentity(latch.machine).key() ?? '';
  const hasCommandLine = keysOf(latch.approvers.listed()).includes(commandLineKey);
  return [
    ...(latch.isPaired ? [] : [{ label: '$(link) Pair this editor…', run: () => pairEditor(latch) }]),
    ...(hasCommandLine ? [] : [{ label: '$(terminal) Pair the command line…', run: () => pairCommandLine(latch) }]),
    { label: '$(person-add) Trust a key from another machine…', run: () => trustOtherMachine(latch) },
    { label: '$(cloud-upload) Export approvals…', run: () => exportApprovals(latch) },
    { label: '$(cloud-download) Import approvals…', run: () => importApprovals(latch) },
  ];
}

async function trustOtherMachine(latch: Latch): Promise<void> {
  const key = await vscode.window.showInputBox({
    title: 'The approver’s public key',
    placeHolder: 'ed25519:…',
    ignoreFocusOut: true,
    validateInput: (text) =>
      isKey(text.trim()) ? undefined : 'Paste the key that "mcp-latch approvers" prints there.',
  });
  const label = key && (await vscode.window.showInputBox({ title: 'A name for this approver', ignoreFocusOut: true }));
  if (key && label) await trust(latch, { label, kind: 'other-machine', keys: [key.trim()] });
}
