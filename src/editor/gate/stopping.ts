import type { ChildProcess } from 'node:child_process';
import { basename, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import { decide, type Status } from '../../approval/decide';
import { canonicalPath } from '../../base/files';
import { vscodeClient } from '../../clients/vscode';
import type { Declaration } from '../../config/model';
import { killDescendants, measureTree } from '../../protection/process/tree';
import type { Server } from '../../scan/server';
import type { Latch } from '../latch';
import { panelSlots } from '../panel/slots';
import { runningHere } from '../protection/running';

const graceMs = 1000;

/** `askToStop` has VS Code stop the server, and resolves when that has had its time. */
type Stop = (askToStop: () => Promise<unknown>) => Promise<void>;

/** Stops a server when the approval under which it started is taken back. */
export class RunningServers {
  private readonly running = new Map<Stop, readonly Server[]>();

  constructor(private readonly latch: Latch) {
    latch.snapshot.onDidChange(() => this.stopRevoked());
  }

  /** Returns a function to call when the server has ended. */
  add(servers: readonly Server[], stop: Stop): () => void {
    this.running.set(stop, servers);
    this.publish();
    return () => {
      this.running.delete(stop);
      this.publish();
    };
  }

  private publish(): void {
    runningHere.servers = [...this.running.values()].flat();
    panelSlots.changed();
  }

  private isRevoked(server: Server): boolean {
    const statusBy = (id: string): Status => decide(server, this.latch.store.read(id)).status;
    const own = statusBy(server.declaration.id);
    const status = own === 'new' && server.inherited ? statusBy(server.inherited.id) : own;
    return status !== 'approved' && status !== 'changed';
  }

  private stopRevoked(): void {
    for (const [stop, servers] of this.running) {
      // Judged as it was when it started: an edit to its config, or a newer approval, does not stop it.
      const revoked = servers.find((server) => this.isRevoked(server));
      if (!revoked) continue;
      this.running.delete(stop);
      this.latch.log(`Stopping "${revoked.declaration.name}": its approval was revoked.`);
      void this.latch.attempt(() => stop(() => Promise.race([askEditorToStop(revoked.declaration), sleep(graceMs)])));
    }
  }
}

/** Ends a process and all below it: `npx`, `npm run` and a shell do not pass a signal on. */
export async function stopProcess(child: ChildProcess, askToStop?: () => Promise<unknown>): Promise<void> {
  // Once their parent has gone, nothing says whose they were.
  const tree = child.pid && (await measureTree(child.pid, Infinity, false).catch(() => undefined));
  const end = (signal: NodeJS.Signals): void => {
    child.kill(signal);
    if (tree) killDescendants(tree, signal).catch(() => undefined);
  };
  await askToStop?.();
  child.stdin?.end();
  end('SIGTERM');
  await sleep(graceMs);
  end('SIGKILL');
}

/** So that VS Code shows the server as stopped, not as crashed. It is ended by force either way. */
export async function askEditorToStop(declaration: Declaration): Promise<void> {
  const id = editorIdOf(declaration);
  if (id !== undefined) await Promise.allSettled([vscode.commands.executeCommand('workbench.mcp.stopServer', id)]);
}

/** What VS Code's own MCP commands call the server, where that follows from its file. */
export function editorIdOf({ file, name, scope, clients }: Declaration): string | undefined {
  const { workspaceFolders = [], workspaceFile } = vscode.workspace;
  for (const { uri, index } of workspaceFolders) {
    const folder = canonicalPath(uri.fsPath);
    if (file === join(folder, '.vscode', 'mcp.json')) return `mcp.config.ws${index}.${name}`;
    if (file === join(folder, '.mcp.json')) return `workspace-dot-mcp.${index}.${name}`;
  }
  if (workspaceFile && file === canonicalPath(workspaceFile.fsPath)) return `mcp.config.workspace.${name}`;
  if (scope !== 'user' || !clients.includes(vscodeClient.id) || basename(file) !== 'mcp.json') return undefined;
  return `mcp.config.${vscode.env.remoteName === undefined ? 'usrlocal' : 'usrremote'}.${name}`;
}
