import * as vscode from 'vscode';
import type { Latch } from '../latch';
import { configFiles } from '../locations';
import { panelSlots } from '../panel/slots';
import { ProblemsView } from './problems';
import { QuickFixes } from './quick-fixes';

export function startFindings(latch: Latch): void {
  const problems = new ProblemsView(latch);
  const metadata = { providedCodeActionKinds: [vscode.CodeActionKind.QuickFix] };
  latch.own(vscode.languages.registerCodeActionsProvider(configFiles, new QuickFixes(problems), metadata));
  latch.command('exportBrief', () => exportBrief(latch));
}

/** Opens the brief unsaved, so that its author reads it before it goes anywhere. */
async function exportBrief(latch: Latch): Promise<void> {
  const { assessmentBrief } = await import('../../report/brief');
  const snapshot = latch.refresh();
  if (!snapshot) return;
  const content = `${assessmentBrief(snapshot, panelSlots.contributions.enforcement ?? (() => []))}\n`;
  await vscode.window.showTextDocument(await vscode.workspace.openTextDocument({ language: 'markdown', content }));
}
