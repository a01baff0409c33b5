import * as vscode from 'vscode';
import { groupBy } from '../../base/collections';
import { visible } from '../../base/visible';
import { needsDecision, type Server } from '../../scan/server';
import type { Snapshot } from '../../scan/snapshot';
import type { Latch } from '../latch';
import { configFiles, rangeOf, uriFinder } from '../locations';

// Hundreds of diagnostics keep the window busy, so the panel is drawn first.
const delayMs = 150;

type Marker = vscode.Diagnostic & { readonly review: vscode.Command };

/** Puts a code lens, a diagnostic and a quick fix on each entry that needs a decision. All lead to its review. */
export function markPendingEntries(latch: Latch): void {
  const diagnostics = latch.own(vscode.languages.createDiagnosticCollection('mcp-latch-pending'));
  const changed = latch.own(new vscode.EventEmitter<void>());
  let byPath = new Map<string, Marker[]>();
  const markersIn = ({ uri }: vscode.TextDocument): Marker[] => byPath.get(uri.fsPath) ?? [];

  const update = (): void => {
    const snapshot = latch.snapshot.value;
    const hadMarkers = byPath.size > 0;
    if (snapshot) byPath = markersOf(snapshot);
    if (!hadMarkers && byPath.size === 0) return;
    diagnostics.clear();
    for (const [path, markers] of byPath) diagnostics.set(vscode.Uri.file(path), markers);
    changed.fire();
  };
  const later = latch.delayer(delayMs);
  latch.snapshot.onDidChange(() => later(update));

  latch.own(
    vscode.languages.registerCodeLensProvider(configFiles, {
      onDidChangeCodeLenses: changed.event,
      provideCodeLenses: (document) =>
        markersIn(document).map(({ range, review }) => new vscode.CodeLens(range, review)),
    }),
  );
  latch.own(
    vscode.languages.registerCodeActionsProvider(configFiles, {
      provideCodeActions: (document, range) =>
        markersIn(document)
          .filter((marker) => marker.range.intersection(range))
          .map((marker) =>
            Object.assign(new vscode.CodeAction('Review this MCP server', vscode.CodeActionKind.QuickFix), {
              diagnostics: [marker],
              command: marker.review,
            }),
          ),
    }),
  );
}

function markersOf(snapshot: Snapshot): Map<string, Marker[]> {
  const uriOf = uriFinder(snapshot);
  const pending = snapshot.servers.filter((server) => needsDecision(server) && server.declaration.carrier !== 'launch');
  const byFile = groupBy(pending, ({ declaration }) => declaration.file);
  return new Map(Array.from(byFile, ([file, servers]) => [uriOf(file).fsPath, servers.map(markerOf)]));
}

function markerOf({ declaration: { id, name, document, path }, verdict }: Server): Marker {
  const range = rangeOf(document.keySpanOf(path), document);
  const message = `The MCP server "${visible(name)}" needs your review: ${visible(verdict.reason)}.`;
  return Object.assign(new vscode.Diagnostic(range, message, vscode.DiagnosticSeverity.Warning), {
    source: 'MCP Latch',
    review: { title: `$(shield) Review ${verdict.status} server`, command: 'mcpLatch.review', arguments: [id] },
  });
}
