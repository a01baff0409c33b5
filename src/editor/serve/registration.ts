import type { ChildProcess } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import * as vscode from 'vscode';
import { unlessFailing } from '../../base/errors';
import type { StdioAttempt } from '../../blocking/gate/attempt';
import { windowVariable, type EditorWindow } from '../../serve/window';
import type { Gate } from '../gate/gate';
import { startDefined } from '../gate/host';
import { stopProcess } from '../gate/stopping';
import type { Latch } from '../latch';
import { ServeStatus } from './status';

const label = 'MCP Latch';
const ticketVariable = 'MCP_LATCH_TICKET';
const giveUpAfterMs = 30_000;

/** Declares our server to the editor, lets exactly its launch through the gate, and follows its process. */
export class Registration implements vscode.Disposable {
  /** Each admits one launch. No config can hold one, since it exists only here and in that launch. */
  private readonly tickets = new Set<string>();
  /** What the editor's own Node is given to start `serve`. */
  private readonly args: string[];
  private readonly status: ServeStatus;
  private readonly subscriptions: vscode.Disposable;
  private child: ChildProcess | undefined;
  /** What the latest launch was told. */
  private told = '';
  private hasStarted = false;
  private isDisposed = false;

  constructor(
    private readonly latch: Latch,
    private readonly gate: Gate,
  ) {
    this.args = [latch.context.asAbsolutePath('dist/cli.js'), 'serve', '--editor'];
    this.status = new ServeStatus(latch, this.serverId);
    gate.isOwn = (attempt, child) => this.recognise(attempt, child);
    this.subscriptions = vscode.Disposable.from(
      this.status,
      vscode.lm.registerMcpServerDefinitionProvider('mcpLatch.serve', {
        provideMcpServerDefinitions: () => [this.definition()],
        resolveMcpServerDefinition: () => this.resolve(),
      }),
      latch.snapshot.onDidChange(() => this.restartIfOutdated()),
    );
    void latch.attempt(() => this.start());
  }

  dispose(): void {
    this.isDisposed = true;
    this.gate.isOwn = undefined;
    this.subscriptions.dispose();
    if (this.child) void stopProcess(this.child);
    this.child = undefined;
  }

  private get serverId(): string {
    return `${this.latch.context.extension.id}/${label}`;
  }

  private definition(env: Record<string, string> = {}): vscode.McpStdioServerDefinition {
    const { context, machine } = this.latch;
    const { version } = context.extension.packageJSON as { version: string };
    const variables = { ...env, ELECTRON_RUN_AS_NODE: '1' };
    const definition = new vscode.McpStdioServerDefinition(label, process.execPath, this.args, variables, version);
    definition.cwd = vscode.Uri.file(this.latch.workspace().folders[0] ?? machine.home);
    return definition;
  }

  /** The editor asks for this at each start. */
  private resolve(): vscode.McpStdioServerDefinition {
    const ticket = randomUUID();
    this.tickets.add(ticket);
    this.told = this.window();
    return this.definition({ [ticketVariable]: ticket, [windowVariable]: this.told });
  }

  private window(): string {
    // The panel reports a damaged list. Until it is mended, nobody is trusted.
    const trustedKeys = unlessFailing([], () => [...this.latch.store.trustedKeys()]);
    return JSON.stringify({ workspace: this.latch.workspace(), trustedKeys } satisfies EditorWindow);
  }

  private recognise({ argv, env }: StdioAttempt, child: ChildProcess): boolean {
    const isOurCommand = isDeepStrictEqual(argv, [process.execPath, ...this.args]);
    if (!isOurCommand || !this.tickets.delete(env.get(ticketVariable) ?? '')) return false;
    this.child = child;
    this.hasStarted = true;
    child.once('spawn', () => {
      this.status.show('running');
      this.restartIfOutdated();
    });
    child.once('close', () => {
      if (this.child !== child) return;
      this.child = undefined;
      this.status.show('stopped');
    });
    return true;
  }

  private async start(): Promise<void> {
    const deadline = Date.now() + giveUpAfterMs;
    const isWaiting = (): boolean => !this.hasStarted && !this.isDisposed;
    await startDefined(() => (isWaiting() && Date.now() < deadline ? [this.serverId] : []));
    if (isWaiting()) this.status.show('stopped');
  }

  private restartIfOutdated(): void {
    if (!this.child || this.told === this.window()) return;
    this.told = this.window();
    void this.latch.attempt(() => vscode.commands.executeCommand('workbench.mcp.restartServer', this.serverId));
  }
}
