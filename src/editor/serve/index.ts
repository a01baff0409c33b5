import * as vscode from 'vscode';
import type { Gate } from '../gate/gate';
import type { Latch } from '../latch';
import { Registration } from './registration';

/** Offers `mcp-latch serve` to this editor's agents for as long as the user's setting is on. */
export function startServe(latch: Latch, gate: Gate): void {
  if (!latch.hasMcpApi) return;
  let registration: Registration | undefined;

  function follow(): void {
    const isOn = vscode.workspace.isTrusted && vscode.workspace.getConfiguration('mcpLatch.serve').get('enabled');
    if (isOn === true) registration ??= new Registration(latch, gate);
    else stop();
  }

  function stop(): void {
    registration?.dispose();
    registration = undefined;
  }

  latch.onSettings(['mcpLatch.serve'], follow);
  latch.own(vscode.workspace.onDidGrantWorkspaceTrust(() => void latch.attempt(follow)));
  latch.own({ dispose: stop });
  follow();
}
