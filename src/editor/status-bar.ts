import * as vscode from 'vscode';
import { counted } from '../base/visible';
import type { GuardState } from '../blocking/status';
import { countPending } from '../presentation/groups';
import { agentHostState, guardChatEffect, guardChatLabel, whyChatIsUnguarded } from './agent-host/state';
import type { Latch } from './latch';

const modes: Readonly<Record<GuardState['mode'], string>> = {
  testing: 'checking',
  blocking: 'blocking',
  watching: 'watching only',
};

export function showStatusBar(latch: Latch): void {
  const item = latch.own(vscode.window.createStatusBarItem('mcpLatch.status', vscode.StatusBarAlignment.Left));
  item.name = 'MCP Latch';
  item.command = 'mcpLatch.review';

  const guard = latch.own(vscode.window.createStatusBarItem('mcpLatch.guardChat', vscode.StatusBarAlignment.Left));
  guard.name = `MCP Latch: ${guardChatLabel}`;
  guard.text = `$(warning) ${guardChatLabel}`;
  guard.command = 'mcpLatch.guardChat';
  guard.backgroundColor = new vscode.ThemeColor('statusBarItem.warningBackground');

  const update = (): void => {
    const gate = latch.gate.value;
    const unguarded = gate.mode === 'blocking' ? whyChatIsUnguarded() : undefined;
    const isTesting = gate.mode === 'blocking' && agentHostState.value?.mode === 'testing';
    const mode = unguarded === undefined ? modes[isTesting ? 'testing' : gate.mode] : 'not blocking in chat';
    const detail = [gate.detail, unguarded ?? aboutAgentHost()].filter(Boolean).join(' ');
    const pending = countPending(latch.snapshot.value?.servers);
    const problems = latch.snapshot.value?.problems.length ?? 0;
    const parts = [mode, pending > 0 && `${pending} to review`, problems > 0 && counted(problems, 'error')];
    const summary = parts.filter(Boolean).join(', ');
    item.text = `$(shield) MCP: ${summary}`;
    item.tooltip = detail;
    item.accessibilityInformation = { label: `MCP Latch: ${summary}. ${detail}` };

    guard.tooltip = `${unguarded ?? ''} ${guardChatEffect}`;
    if (unguarded === undefined) guard.hide();
    else guard.show();
  };
  latch.snapshot.onDidChange(update);
  latch.gate.onDidChange(update);
  agentHostState.onDidChange(update);
  update();
  item.show();
}

function aboutAgentHost(): string | undefined {
  const state = agentHostState.value;
  return state?.mode === 'watching'
    ? `A chat that you start in the agent host is not guarded. ${state.detail}`
    : state?.detail;
}
