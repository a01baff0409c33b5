import * as vscode from 'vscode';
import { canonicalPath } from '../base/files';
import type { Document, Span } from '../config/document';
import { pathBelow } from '../report/summary';
import type { Snapshot } from '../scan/snapshot';

export const configFiles = { pattern: '**/*.{json,jsonc,code-workspace,toml,yaml,yml,md}' };

/** Discovery resolves a link in a folder's own path, while the editor keeps the path that was opened. */
export function uriFinder({ discovery }: Snapshot): (file: string) => vscode.Uri {
  const linked = (vscode.workspace.workspaceFolders ?? [])
    .map(({ uri }) => ({ uri, target: canonicalPath(uri.fsPath) }))
    .filter(({ uri, target }) => target !== uri.fsPath);
  return (file) => {
    for (const { uri, target } of linked) {
      const below = pathBelow(target, file, discovery);
      if (below !== undefined) return vscode.Uri.joinPath(uri, below);
    }
    return vscode.Uri.file(file);
  };
}

export function rangeOf({ start, end }: Span, document: Document): vscode.Range {
  const [from, to] = [document.positionAt(start), document.positionAt(end)];
  return new vscode.Range(from.line - 1, from.column - 1, to.line - 1, to.column - 1);
}
