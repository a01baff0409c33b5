// Servers may be running already when the extension is installed or enabled in an open window.
import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import { recordEvent } from '../../approval/history';
import { itemsAt, valueAt, type Json } from '../../base/json';
import { inert } from '../../base/visible';
import { runningChildren } from '../../blocking/gate/intercept';
import { vscodeClient } from '../../clients/vscode';
import { mayStart } from '../../scan/may-start';
import type { Server } from '../../scan/server';
import type { Latch } from '../latch';
import { offer } from '../prompts';
import type { Gate } from './gate';
import { askEditorToStop, stopProcess } from './stopping';

// After the self-test, by when VS Code has started whatever starts by itself, even on a busy machine.
const settleMs = 15_000;

/** Stops and reports each server that started without the approval or the protection that it needs. */
export async function stopEarlyStarters(latch: Latch, { judge, admission }: Gate): Promise<void> {
  const found = new Set<string>();
  for (const child of runningChildren()) {
    const matches = judge.withCommand(child.spawnargs).filter(({ declaration }) => !admission.seen.has(declaration.id));
    const server = matches.find(needsGate);
    if (!server) continue;
    found.add(server.declaration.id);
    void stopProcess(child);
    stopAndReport(latch, server, `it started before MCP Latch was active, ran ${lackOf(server)}, and was stopped`);
  }

  // A connection, or a process that has already ended, shows only by the launch that never came.
  const selfStarting = vscode.workspace.isTrusted ? judge.selfStarting().filter(needsGate) : [];
  if (selfStarting.length === 0) return;
  await new Promise((resolve) => latch.own(latch.gate.onDidChange(resolve)));
  await sleep(settleMs);
  if (latch.gate.value.mode !== 'blocking') return;
  for (const server of selfStarting) {
    const { id, name } = server.declaration;
    if (found.has(id) || admission.seen.has(id) || isOnDenyList(name)) continue;
    const detail = `it may have started before MCP Latch was active, ${lackOf(server)}, and is stopped now`;
    stopAndReport(latch, server, detail);
  }
}

/** Whether it was wrong of VS Code to start it past the gate. */
function needsGate(server: Server): boolean {
  return !mayStart(server, vscodeClient.id, { bypassesGate: true });
}

function lackOf({ verdict }: Server): string {
  return verdict.status === 'approved' ? 'without its protection' : 'without approval';
}

function isOnDenyList(name: string): boolean {
  const denied = vscode.workspace.getConfiguration().get<Json>('chat.mcp.deniedServers');
  return itemsAt(denied).some((entry) => valueAt(entry, ['serverName']) === name);
}

function stopAndReport(latch: Latch, { declaration, fingerprint }: Server, detail: string): void {
  const { id, name } = declaration;
  void askEditorToStop(declaration);
  recordEvent(latch.machine, declaration, { kind: 'blocked', fingerprint, by: 'VS Code', detail });
  latch.log(`"${name}": ${detail}.`);
  void offer('Error', `MCP server "${inert(name)}": ${detail}.`, 'Review', 'mcpLatch.review', id);
}
