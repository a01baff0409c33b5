import * as vscode from 'vscode';
import { undoList } from '../../blocking/deny-lists/sync';
import { readLedger } from '../../edits/ledger';
import type { Latch } from '../latch';
import { offer } from '../prompts';
import { settingWriter } from './setting-lists';
import { hasServerLists } from './traits';

const [id, key] = ['vscode-allow', 'chat.mcp.allowedServers'];

/** 0.1.0 could keep this list. Left as it is, it would stop every server that is approved from now on. */
export async function removeOldAllowlist(latch: Latch): Promise<void> {
  if (!hasServerLists(latch) || !readLedger(latch.machine).lists.some((list) => list.id === id)) return;
  const writer = settingWriter(key);
  const wasOurs = await undoList(latch.machine, id, latch.workspace(), writer);
  await vscode.workspace.getConfiguration().update('mcpLatch.allowList', undefined, vscode.ConfigurationTarget.Global);
  if (!wasOurs || writer.read() === undefined) return;
  const message = `MCP Latch no longer keeps "${key}", and took its entries out. Yours are still there, so only those servers start. Delete the setting to let every approved server start.`;
  await offer('Warning', message, 'Open Settings', 'workbench.action.openSettingsJson');
}
