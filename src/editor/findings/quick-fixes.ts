import * as vscode from 'vscode';
import { rangeOf } from '../locations';
import { diagnosticOf, type ProblemsView } from './problems';

export class QuickFixes implements vscode.CodeActionProvider {
  constructor(private readonly problems: ProblemsView) {}

  async provideCodeActions(editor: vscode.TextDocument, selection: vscode.Range): Promise<vscode.CodeAction[]> {
    const file = this.problems.fileOf(editor);
    if (file === undefined) return [];
    const { fixesFor } = await import('../../audit/fixes');
    const { snapshot } = this.problems;
    const servers = snapshot?.servers.filter(({ declaration }) => declaration.file === file) ?? [];
    // An edit worked out for other text would land in the wrong place.
    if (!snapshot || lines(servers[0]?.declaration.document.text) !== lines(editor.getText())) return [];

    return servers.flatMap(({ declaration, findings }) => {
      const { document } = declaration;
      const selected = findings.filter(({ span }) => rangeOf(span, document).intersection(selection));
      return selected.flatMap((finding) =>
        fixesFor(finding, declaration, snapshot.discovery).map(({ title, edits }, index) => {
          const action = new vscode.CodeAction(title, vscode.CodeActionKind.QuickFix);
          action.edit = new vscode.WorkspaceEdit();
          for (const edit of edits) action.edit.replace(editor.uri, rangeOf(edit, document), edit.text);
          return Object.assign(action, { diagnostics: [diagnosticOf(finding, document)], isPreferred: index === 0 });
        }),
      );
    });
  }
}

/** The editor gives a file with mixed line endings just one kind. */
function lines(text?: string): string | undefined {
  return text?.replace(/\r\n?/g, '\n');
}
