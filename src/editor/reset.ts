import * as vscode from 'vscode';
import { counted, inert } from '../base/visible';
import { groupsOf } from '../presentation/groups';
import { reconcileServers } from '../reconcile/reconcile';
import { decidedInProject, withWorktrees } from '../scan/lookup';
import type { Latch } from './latch';

interface Choice extends vscode.QuickPickItem {
  readonly ids: readonly string[];
}

export async function resetApprovals(latch: Latch): Promise<void> {
  const stored = latch.store.ids();
  if (stored.length === 0) return void vscode.window.showInformationMessage('MCP Latch has no decisions to reset.');

  const snapshot = latch.refresh();
  const here = groupsOf(
    snapshot?.servers.filter(({ declaration, inherited }) => inherited ?? stored.includes(declaration.id)) ?? [],
  );
  const ofProject = snapshot ? decidedInProject(snapshot, latch.store) : [];
  const choices: Choice[] = [
    ...here.map((group) => ({
      label: inert(group[0].declaration.name),
      description: `${group[0].verdict.status} · ${inert(group.map(({ declaration }) => vscode.workspace.asRelativePath(declaration.file)).join(', '))}`,
      ids: group.map(({ declaration }) => declaration.id),
    })),
    { label: '', kind: vscode.QuickPickItemKind.Separator, ids: [] },
    ...(ofProject.length > 0
      ? [{ label: 'This workspace', description: counted(ofProject.length, 'server'), ids: ofProject }]
      : []),
    { label: 'Everything', description: `${counted(stored.length, 'server')}, in all folders`, ids: stored },
  ];
  const choice = await vscode.window.showQuickPick(choices, {
    title: 'Reset Approvals',
    placeHolder: 'Which decisions should be forgotten?',
  });
  if (choice) await confirmAndReset(latch, choice.ids);
}

export async function confirmAndReset(latch: Latch, ids: readonly string[]): Promise<void> {
  const question = `Forget your decisions on ${counted(ids.length, 'MCP server')}?`;
  const detail =
    'Approvals, denials and protection settings are forgotten. A running server is stopped, and you are asked before it starts again.';
  if (!(await vscode.window.showWarningMessage(question, { modal: true, detail }, 'Reset'))) return;
  const all = latch.snapshot.value ? withWorktrees(latch.snapshot.value, ids) : ids;
  await latch.decide((decisions) =>
    reconcileServers(latch.scanner, latch.workspace(), all, () => decisions.reset(all)),
  );
}
