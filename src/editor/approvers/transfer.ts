import * as vscode from 'vscode';
import { shortCode } from '../../approval/approvers/keys';
import { UserError } from '../../base/errors';
import { counted, visible } from '../../base/visible';
import { applyImport, exportDecisions, planImport } from '../../decisions/transfer';
import type { Snapshot } from '../../scan/snapshot';
import type { Latch } from '../latch';
import { confirm } from './dialogs';

const fileName = 'mcp-approvals.json';
const maxListed = 12;

// These are here so that sharing does not need the command line to be paired.

export async function exportApprovals(latch: Latch): Promise<void> {
  const folder = (await latch.ensurePaired()) && (await chooseFolder());
  if (!folder) return;
  const { text, approver, count } = await exportDecisions(snapshotOf(latch, folder), latch.approvers);
  const target = await vscode.window.showSaveDialog({
    title: 'Export Approvals',
    defaultUri: vscode.Uri.joinPath(folder, fileName),
  });
  if (!target) return;
  await vscode.workspace.fs.writeFile(target, Buffer.from(`${text}\n`));
  const message = `Exported ${counted(count, 'decision')}. Whoever imports it must trust your key (code ${shortCode([approver])}).`;
  if (await vscode.window.showInformationMessage(message, 'Copy Key')) await vscode.env.clipboard.writeText(approver);
}

export async function importApprovals(latch: Latch): Promise<void> {
  const folder = (await latch.ensurePaired()) && (await chooseFolder());
  if (!folder) return;
  const [file] = (await vscode.window.showOpenDialog({ title: 'Import Approvals', defaultUri: folder })) ?? [];
  if (!file) return;
  const plan = planImport(file.fsPath, snapshotOf(latch, folder), latch.store);
  if (plan.steps.length === 0) throw new UserError('The export covers no server of this folder.');
  const lines = plan.steps.map(({ server, shared, obstacle }) =>
    visible(
      `• ${server.declaration.name.slice(0, 60)}: ${obstacle === undefined ? shared.decision : `skipped, as ${obstacle}`}`,
    ),
  );
  const detail = [
    `Signed by the approver with the code ${shortCode([plan.source.approver])}, for ${visible(folder.fsPath)}:`,
    lines.slice(0, maxListed).join('\n'),
    lines.length > maxListed && `and ${lines.length - maxListed} more`,
    'An approved server can run code on this machine with your rights.',
  ];
  if (await confirm('Import these decisions?', detail, 'Import'))
    await latch.decide((decisions) => applyImport(plan, decisions, latch.store));
}

async function chooseFolder(): Promise<vscode.Uri | undefined> {
  const [first, second] = vscode.workspace.workspaceFolders ?? [];
  if (!first) throw new UserError('Open the project’s folder first.');
  return (second ? await vscode.window.showWorkspaceFolderPick() : first)?.uri;
}

function snapshotOf(latch: Latch, folder: vscode.Uri): Snapshot {
  return latch.scanner.scan({ workspace: { folders: [folder.fsPath] }, workspaceOnly: true });
}
