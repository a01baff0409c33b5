import { writeFileSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import * as vscode from 'vscode';
import { describeApprover } from '../../approval/approvers/roster';
import { digest } from '../../base/digest';
import { messageOf } from '../../base/errors';
import { statOf } from '../../base/files';
import { counted, inert } from '../../base/visible';
import type { Latch } from '../latch';
import { panelSlots } from '../panel/slots';

// Long enough for a key that another window accepted to reach this one's `globalState`.
const settleMs = 2000;
const toldKey = 'approver notice';

export async function startApprovers(latch: Latch): Promise<void> {
  latch.command('manageApprovers', async (step) => (await import('./manage')).manageApprovers(latch, step));
  latch.live?.alsoWatch('approvers', latch.store.otherFiles());

  let shown: string | undefined;
  const later = latch.delayer(settleMs);
  const update = (): void => {
    const notice = noticeFor(latch);
    if (notice?.id === shown) return;
    shown = notice?.id;
    panelSlots.setBanner('approvers', notice && { text: notice.text, tone: 'warning', action: actionFor(notice) });
    later(() => tellOnce(latch, notice));
  };
  latch.snapshot.onDidChange(update);
  const wasPaired = latch.isPaired;
  await latch.identity.recoverKey();
  if (!wasPaired) latch.live?.refreshSoon();
}

interface Notice {
  /** A code, and the data that makes it news. */
  readonly id: string;
  readonly text: string;
}

const unpaired: Notice = {
  id: 'unpaired',
  text: 'This editor is not paired as an approver of MCP servers, so it cannot decide or update deny lists.',
};

function noticeFor({ approvers }: Latch): Notice | undefined {
  try {
    const [stranger, ...others] = approvers.strangers();
    if (stranger) {
      const more = others.length > 0 ? ` and ${counted(others.length, 'other')}` : '';
      const text = `The store lists an approver that this editor never accepted: ${describeApprover(stranger)}${more}. Its approvals are refused here.`;
      return { id: `strangers ${digest([stranger, ...others])}`, text };
    }
    if (approvers.pairing() !== 'unpaired') return undefined;
    const text = 'The list of MCP approvers was emptied outside this editor. No earlier approval holds.';
    return approvers.listed().length > 0 ? unpaired : { id: 'emptied', text };
  } catch (error) {
    return { id: 'unreadable', text: messageOf(error) };
  }
}

async function tellOnce(latch: Latch, notice: Notice | undefined): Promise<void> {
  const { globalState } = latch.context;
  if (notice?.id !== noticeFor(latch)?.id) return void latch.refresh();
  if (notice?.id === globalState.get(toldKey)) return;
  await globalState.update(toldKey, notice?.id);
  if (!notice) return;
  latch.log(notice.text);
  if (notice === unpaired && !isFirstOffer(latch)) return;
  const { label, run } = actionFor(notice);
  if (await vscode.window.showWarningMessage(inert(notice.text), label)) await run();
}

function actionFor(notice: Notice): { label: string; run: () => Thenable<unknown> } {
  const [label, step] = notice === unpaired ? ['Pair This Editor', 'pair'] : ['Manage Approvers'];
  return { label, run: () => vscode.commands.executeCommand('mcpLatch.manageApprovers', step) };
}

/** Noted on disk, since a browser may forget `globalState` at every start. Warnings are not: a file could mute them. */
function isFirstOffer({ context, approvers }: Latch): boolean {
  const folder = context.globalStorageUri.fsPath;
  const marker = join(folder, `pairing-offered-${digest(approvers.listed()).slice(0, 16)}`);
  if (statOf(marker)) return false;
  mkdirSync(folder, { recursive: true });
  writeFileSync(marker, '');
  return true;
}
