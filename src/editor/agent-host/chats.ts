import { mkdirSync, watch } from 'node:fs';
import { basename, dirname } from 'node:path';
import * as vscode from 'vscode';
import { counted, inert } from '../../base/visible';
import { chatFile, forgetWindow, notedChat, noteWindow, type ChatNote } from '../../scan/editor-notes';
import { needsDecision } from '../../scan/server';
import type { Latch } from '../latch';
import type { Prompter } from '../prompter';
import { offer } from '../prompts';
import { keptFromChat } from './new-chat';

/** Tells the helper what this window has open, and the user what the helper kept from its chats. */
export function followChats(latch: Latch, prompter: Prompter): void {
  const { machine } = latch;
  const { pid } = process;
  const note = (): void => noteWindow(machine, { pid, workspace: latch.workspace() });
  note();
  latch.own(vscode.workspace.onDidChangeWorkspaceFolders(() => latch.attempt(note)));
  latch.own(latch.snapshot.onDidChange(() => latch.attempt(note)));

  const told = new Set<string>();
  const tellOnce = (message: string, button: string, ...command: [string, ...unknown[]]): void => {
    if (!told.has(message)) void offer('Warning', message, button, ...command);
    told.add(message);
  };
  const tell = ({ folder, heldIds, closedBy, chainFault }: ChatNote): void => {
    for (const id of heldIds) keptFromChat.add(id);
    const here = latch.refresh()?.servers.filter(({ declaration }) => heldIds.includes(declaration.id)) ?? [];
    for (const server of here.filter(needsDecision)) void prompter.askOnce([server]);
    for (const { declaration } of here.filter(({ verdict }) => verdict.status === 'approved')) {
      const message = `Chat began without "${inert(declaration.name)}", which it would start without its protection. Choose "Start it through the launcher", then start a new chat.`;
      tellOnce(message, 'Open Protection', 'mcpLatch.openSettings', declaration.id);
    }
    if (here.length < heldIds.length) {
      const message = `Chat began without ${counted(heldIds.length - here.length, 'unapproved MCP server')} in ${inert(folder)}. Review there, then start a new chat.`;
      tellOnce(message, 'Open Folder', 'vscode.openFolder', vscode.Uri.file(folder), { forceNewWindow: true });
    }
    if (closedBy !== undefined)
      tellOnce(`Chat began with no MCP servers: ${inert(closedBy)}.`, 'Show Servers', 'mcpLatch.review');
    if (chainFault !== undefined)
      tellOnce(`MCP Latch: ${inert(chainFault)}.`, 'Open Settings', 'workbench.action.openSettingsJson');
  };

  const file = chatFile(machine, pid);
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  const watcher = watch(dirname(file), (_, name) => {
    if (name !== basename(file)) return;
    void latch.attempt(() => {
      const chat = notedChat(machine, pid);
      if (chat) tell(chat);
    });
  }).on('error', (error) => latch.logError(error));
  latch.own({ dispose: () => watcher.close() });
  latch.own({ dispose: () => forgetWindow(machine, pid) });
}
