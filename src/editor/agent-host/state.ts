import * as vscode from 'vscode';
import type { GuardState } from '../../blocking/status';
import { Observable } from '../observable';
import { offer } from '../prompts';

/** Undefined in an editor that has no agent host. */
export const agentHostState = new Observable<GuardState | undefined>(undefined);

/** The value of each setting with which a new chat runs behind the gate. */
const behindGate: Readonly<Record<string, boolean>> = {
  'chat.defaultToCopilotHarness': false,
  'chat.editor.preferCopilotHarness': false,
  'chat.editor.localAgent.enabled': true,
};

export const harnessSettings = Object.keys(behindGate);

/** The settings that send a new chat to the agent host. */
export function settingsPastGate(): string[] {
  return harnessSettings.filter((key) => vscode.workspace.getConfiguration().get(key) === !behindGate[key]);
}

/** Set while a new chat goes to an agent host in which nothing is blocked. */
export function whyChatIsUnguarded(): string | undefined {
  const state = agentHostState.value;
  return state?.mode === 'watching' && settingsPastGate().length > 0
    ? `Chat runs in VS Code's agent host, which starts unapproved servers. ${state.detail}`
    : undefined;
}

export const guardChatLabel = 'Guard Chat';
export const guardChatEffect = `${guardChatLabel} makes new chats use the Local harness, where they are blocked.`;

export async function guardChat(): Promise<void> {
  const { Global, Workspace } = vscode.ConfigurationTarget;
  const changed = settingsPastGate();
  if (changed.length === 0) return;
  for (const key of changed) {
    const settings = vscode.workspace.getConfiguration();
    await settings.update(key, behindGate[key], Global);
    if (settings.inspect(key)?.workspaceValue === !behindGate[key]) await settings.update(key, undefined, Workspace);
  }
  // VS Code prefers the harness that was used last to the default.
  void vscode.commands.executeCommand('workbench.action.chat.newLocalChat').then(undefined, () => undefined);
  const message = `New chats use the Local harness, where unapproved servers are blocked. Chats that are open stay unguarded. Changed: ${changed.join(', ')}.`;
  void offer('Information', message, 'Open Settings', 'workbench.action.openSettings', changed[0]);
}
