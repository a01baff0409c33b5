import { dirname } from 'node:path';
import * as vscode from 'vscode';
import { Approvers } from '../approval/approvers/approvers';
import { Store } from '../approval/store';
import { messageOf, unlessFailing } from '../base/errors';
import { isSameJson } from '../base/json';
import { thisMachine } from '../base/machine';
import { inert } from '../base/visible';
import type { GuardState } from '../blocking/status';
import type { Declaration, Workspace } from '../config/model';
import type { Decisions } from '../decisions/decisions';
import { redactText, shown } from '../launch/secrets';
import type { LiveSnapshot } from '../scan/live';
import { Scanner } from '../scan/scanner';
import type { Snapshot } from '../scan/snapshot';
import { EditorIdentity } from './approvers/identity';
import { Observable } from './observable';

export function openWorkspace(): Workspace {
  const { workspaceFolders = [], workspaceFile } = vscode.workspace;
  const folders = workspaceFolders.filter(({ uri }) => uri.scheme === 'file');
  return {
    folders: folders.map(({ uri }) => uri.fsPath),
    names: Object.fromEntries(folders.map(({ uri, name }) => [uri.fsPath, name])),
    file: workspaceFile?.scheme === 'file' ? workspaceFile.fsPath : undefined,
  };
}

/** What the parts of the extension share in one window. Creating it reads no file. */
export class Latch {
  readonly machine = thisMachine();
  readonly identity: EditorIdentity;
  readonly store: Store;
  readonly scanner: Scanner;
  readonly approvers: Approvers;
  readonly snapshot = new Observable<Snapshot | undefined>(undefined);
  readonly gate = new Observable<GuardState>({ mode: 'testing', detail: 'Checking whether launches can be blocked.' });
  /** Launches that the gate saw and no config declares, by id. */
  readonly unlisted = new Map<string, Declaration>();
  /** Set once the gate is in place and the rest has loaded. */
  live: LiveSnapshot | undefined;
  private channel: vscode.LogOutputChannel | undefined;

  constructor(readonly context: vscode.ExtensionContext) {
    this.identity = new EditorIdentity(context, this.machine);
    this.store = new Store(this.machine, { accepted: this.identity });
    this.scanner = new Scanner(this.machine, this.store);
    this.approvers = new Approvers(this.store, this.identity);
  }

  /** Whether this editor may decide and write deny lists. On an empty store it may: its first decision pins it. */
  get isPaired(): boolean {
    return unlessFailing(false, () => this.approvers.pairing() !== 'unpaired');
  }

  /** Offers pairing if it is needed, and returns whether this editor may decide. */
  async ensurePaired(): Promise<boolean> {
    if (!this.isPaired) await this.identity.recoverKey();
    return this.isPaired || (await import('./approvers/dialogs')).pairEditor(this);
  }

  get output(): vscode.LogOutputChannel {
    return (this.channel ??= this.own(vscode.window.createOutputChannel('MCP Latch', { log: true })));
  }

  /** Forks such as Cursor start their servers in their own way. */
  get hasMcpApi(): boolean {
    return (
      typeof (vscode.lm as Partial<typeof vscode.lm> | undefined)?.registerMcpServerDefinitionProvider === 'function'
    );
  }

  workspace(): Workspace {
    // <User>/globalStorage/<extension>, with profiles/<id> in between for any profile but the default one.
    const profile = dirname(dirname(this.context.globalStorageUri.fsPath));
    return {
      ...openWorkspace(),
      editorUserFolder: this.hasMcpApi ? profile.replace(/[\\/]profiles[\\/][^\\/]+$/, '') : undefined,
    };
  }

  /** Has a server that no config of the workspace declares listed for review. */
  listUnlisted(declaration: Declaration): void {
    const isDeclared = this.snapshot.value?.discovery.declarations.some(({ id }) => id === declaration.id);
    if (isDeclared) return;
    const isListed = isSameJson(this.unlisted.get(declaration.id)?.entry, declaration.entry);
    this.unlisted.set(declaration.id, declaration);
    if (!isListed) this.live?.refreshSoon();
  }

  /** Looks at the files now, and tells every listener. */
  refresh(): Snapshot | undefined {
    return this.live?.refresh();
  }

  /** Makes a decision, and shows its result without waiting for the watcher. */
  async decide<T>(action: (decisions: Decisions) => Promise<T>): Promise<T> {
    const warn = (message: string): void => void vscode.window.showWarningMessage(inert(redactText(message)));
    try {
      if (!(await this.ensurePaired())) this.approvers.checkMayDecide();
      const { Decisions } = await import('../decisions/decisions');
      return await action(new Decisions(this.scanner, vscode.env.appName, this.approvers, warn));
    } finally {
      this.refresh();
    }
  }

  /** Any link or extension can call a command, so none may approve anything without a prompt of its own. */
  command(id: string, handler: (...args: unknown[]) => unknown): void {
    this.own(
      vscode.commands.registerCommand(`mcpLatch.${id}`, async (...args: unknown[]) => {
        await this.attempt(() => handler(...args));
      }),
    );
  }

  /** Runs `work` after each change to one of these settings, or to any below them. */
  onSettings(keys: readonly string[], work: () => unknown): void {
    const listener = vscode.workspace.onDidChangeConfiguration((change) => {
      if (keys.some((key) => change.affectsConfiguration(key))) void this.attempt(work);
    });
    this.own(listener);
  }

  /** Gives a function that has its work done after a pause, in place of any that is still waiting. */
  delayer(pauseMs: number): (work?: () => unknown) => void {
    let timer: NodeJS.Timeout | undefined;
    this.own({ dispose: () => clearTimeout(timer) });
    return (work) => {
      clearTimeout(timer);
      timer = work && setTimeout(() => void this.attempt(work), pauseMs);
    };
  }

  /** Shows the failure of `work`, in place of throwing it. */
  async attempt<T>(work: () => T): Promise<Awaited<T> | undefined> {
    try {
      return await work();
    } catch (error) {
      this.logError(error);
      void vscode.window.showErrorMessage(`MCP Latch: ${inert(redactText(messageOf(error)))}`);
      return undefined;
    }
  }

  log(message: string): void {
    this.output.info(shown(message));
  }

  logError(error: unknown): void {
    this.output.error(shown(messageOf(error)));
  }

  own<T extends vscode.Disposable>(disposable: T): T {
    this.context.subscriptions.push(disposable);
    return disposable;
  }
}
