import * as vscode from 'vscode';
import type { Finding } from '../../audit/finding';
import { visible } from '../../base/visible';
import type { Document } from '../../config/document';
import { Places } from '../../config/places';
import { Reader, type FileCache } from '../../config/reader';
import { shown } from '../../launch/secrets';
import { allFindings, documentsByFile } from '../../report/summary';
import { Snapshot } from '../../scan/snapshot';
import type { Latch } from '../latch';
import { rangeOf, uriFinder } from '../locations';

const typingPauseMs = 150;
const source = 'MCP Latch';

/** Keeps the Problems view in step with the configs, as they stand in the editor. Nothing here decides a launch. */
export class ProblemsView {
  /** What is shown: the saved snapshot, or one that reads unsaved text in place of the disk's. */
  snapshot: Snapshot | undefined;
  private readonly diagnostics: vscode.DiagnosticCollection;
  private readonly cache: FileCache = new Map();
  private filesByUri = new Map<string, string>();

  constructor(private readonly latch: Latch) {
    this.diagnostics = latch.own(vscode.languages.createDiagnosticCollection('mcp-latch'));
    const later = latch.delayer(typingPauseMs);
    const updateSoon = (document: vscode.TextDocument): void => {
      if (this.fileOf(document) !== undefined) later(() => this.update());
    };
    latch.own(latch.snapshot.onDidChange(() => this.update()));
    latch.own(vscode.workspace.onDidChangeTextDocument(({ document }) => updateSoon(document)));
    latch.own(vscode.workspace.onDidCloseTextDocument(updateSoon));
    this.update();
  }

  /** The config that an editor shows, if it is one. */
  fileOf({ uri }: vscode.TextDocument): string | undefined {
    // The editor opens its own user files under a scheme of their own.
    return uri.scheme === 'file' || uri.scheme === 'vscode-userdata' ? this.filesByUri.get(uri.fsPath) : undefined;
  }

  private update(): void {
    const saved = this.latch.snapshot.value;
    if (!saved) return;
    const uriOf = uriFinder(saved);
    this.filesByUri = new Map(saved.discovery.searched.map((file) => [uriOf(file).fsPath, file]));
    const editors = new Map(vscode.workspace.textDocuments.map((document) => [this.fileOf(document), document]));
    const snapshot = (this.snapshot = this.withDrafts(saved, editors));

    const documents = documentsByFile(snapshot.discovery);
    const byFile = new Map<string, vscode.Diagnostic[]>();
    const add = (file: string, diagnostic: vscode.Diagnostic): void => {
      diagnostic.source = source;
      if (!byFile.get(file)?.push(diagnostic)) byFile.set(file, [diagnostic]);
    };
    for (const finding of allFindings(snapshot)) {
      const document = documents.get(finding.file);
      if (document) add(finding.file, diagnosticOf(finding, document));
    }
    for (const { file, line, message } of snapshot.problems) {
      const range = new vscode.Range(line - 1, 0, line - 1, Number.MAX_SAFE_INTEGER);
      add(file, new vscode.Diagnostic(range, shown(message)));
    }
    this.diagnostics.clear();
    this.diagnostics.set(Array.from(byFile, ([file, list]) => [editors.get(file)?.uri ?? uriOf(file), list]));
  }

  private withDrafts(saved: Snapshot, editors: ReadonlyMap<string | undefined, vscode.TextDocument>): Snapshot {
    const drafts = new Map<string, string>();
    for (const [file, editor] of editors) if (file !== undefined && editor.isDirty) drafts.set(file, editor.getText());
    if (drafts.size === 0) return saved;
    const { request } = saved;
    const places = new Places(this.latch.machine, request.workspace, new Reader(this.cache, drafts));
    return new Snapshot(places, this.latch.store, request);
  }
}

export function diagnosticOf(
  { rule, severity, message, remedy, span }: Finding,
  document: Document,
): vscode.Diagnostic {
  const { Error, Warning, Information, Hint } = vscode.DiagnosticSeverity;
  const levels = { critical: Error, high: Error, medium: Warning, low: Information, info: Hint };
  const diagnostic = new vscode.Diagnostic(rangeOf(span, document), `${visible(message)}\n${remedy}`, levels[severity]);
  return Object.assign(diagnostic, { code: rule, source });
}
