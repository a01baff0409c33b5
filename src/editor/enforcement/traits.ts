import * as vscode from 'vscode';
import type { EditorTraits } from '../../clients/deny-list';
import { whyChatIsUnguarded } from '../agent-host/state';
import { isMoved } from '../gate/moved';
import type { Latch } from '../latch';

/** `chat.mcp.deniedServers` came with 1.130, and the agent host at about that time. */
export function hasServerLists(latch: Latch): boolean {
  const [major = 0, minor = 0] = vscode.version.split('.').map(Number);
  return latch.hasMcpApi && (major > 1 || minor >= 130);
}

/** Undefined where the editor starts none of the workspace's servers. */
export function traitsOf(latch: Latch): EditorTraits | undefined {
  // Trusting the folder starts its servers at once, so a moved gate cannot wait for that.
  if (!latch.hasMcpApi || !(vscode.workspace.isTrusted || isMoved())) return undefined;
  const bypassesGate = whyChatIsUnguarded() !== undefined || latch.gate.value.mode === 'watching';
  return { hasAgentHost: hasServerLists(latch), bypassesGate };
}

export function keepsLists(): boolean {
  return vscode.workspace.getConfiguration('mcpLatch').get('denyLists') === true;
}

export async function setKeepsLists(value: boolean): Promise<void> {
  if (keepsLists() === value) return;
  await vscode.workspace.getConfiguration('mcpLatch').update('denyLists', value, vscode.ConfigurationTarget.Global);
}
