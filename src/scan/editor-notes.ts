// The runtime tells its helper only the chat's folder, and passes on hardly any variable. Editors note the rest here.
import { rmSync } from 'node:fs';
import { digest } from '../base/digest';
import { listFolder, megabyte, readText, unlessUnreadable } from '../base/files';
import { isObject, jsonOrNothing } from '../base/json';
import { hasEnded } from '../base/leftovers';
import { storePath, type Machine } from '../base/machine';
import { writePrivateFile } from '../base/private-file';
import type { ClientId, Workspace } from '../config/model';

/** An editor that has registered the helper. */
export interface EditorNote {
  /** Its workspace with no folder open. */
  readonly workspace: Workspace;
  readonly settingsFile: string;
  readonly extensionsFolder: string;
  readonly appRoot: string;
  /** The variables that say where its configs are. */
  readonly env: Readonly<Record<string, string | undefined>>;
  /** The clients whose entries it hands to its agent host. */
  readonly clients: readonly ClientId[];
  /** VS Code gives the helper to no remote agent host. */
  readonly isLocal: boolean;
  /** Whether its settings send a new chat to the agent host. */
  readonly chatsThere?: boolean;
}

/** An open window, by the process id of its extension host. */
export interface WindowNote {
  readonly pid: number;
  readonly workspace: Workspace;
}

/** What the helper kept from a window's latest chat. */
export interface ChatNote {
  readonly folder: string;
  readonly heldIds: readonly string[];
  /** Why it got no server at all. */
  readonly closedBy?: string;
  /** Why the user's own helper had no say. */
  readonly chainFault?: string;
}

export function editorIdOf({ settingsFile }: Pick<EditorNote, 'settingsFile'>): string {
  return digest(settingsFile).slice(0, 16);
}

export function noteEditor(machine: Machine, editor: EditorNote): void {
  write(editorFile(machine, editor), editor);
}

export function forgetEditor(machine: Machine, editor: EditorNote): void {
  rmSync(editorFile(machine, editor), { force: true });
}

export function notedEditors(machine: Machine): EditorNote[] {
  return notesIn(machine, 'editors') as EditorNote[];
}

export function noteWindow(machine: Machine, window: WindowNote): void {
  write(windowFile(machine, window.pid), window);
}

export function forgetWindow(machine: Machine, pid: number): void {
  for (const file of [windowFile(machine, pid), chatFile(machine, pid)]) rmSync(file, { force: true });
}

export function openWindows(machine: Machine): WindowNote[] {
  const windows = notesIn(machine, 'windows') as WindowNote[];
  const closed = windows.filter(({ pid }) => hasEnded(pid));
  for (const { pid } of closed) forgetWindow(machine, pid);
  return windows.filter((window) => !closed.includes(window));
}

export function chatFile(machine: Machine, pid: number): string {
  return notePath(machine, 'chats', `${pid}.json`);
}

export function noteChat(machine: Machine, pid: number, chat: ChatNote): void {
  writePrivateFile(chatFile(machine, pid), JSON.stringify(chat));
}

export function notedChat(machine: Machine, pid: number): ChatNote | undefined {
  return read(chatFile(machine, pid)) as ChatNote | undefined;
}

export function notePath(machine: Machine, ...segments: string[]): string {
  return storePath(machine, 'agent-host', ...segments);
}

function editorFile(machine: Machine, editor: EditorNote): string {
  return notePath(machine, 'editors', `${editorIdOf(editor)}.json`);
}

function windowFile(machine: Machine, pid: number): string {
  return notePath(machine, 'windows', `${pid}.json`);
}

function notesIn(machine: Machine, kind: string): unknown[] {
  const folder = notePath(machine, kind);
  const names = listFolder(folder);
  return names.filter((name) => name.endsWith('.json')).flatMap((name) => read(notePath(machine, kind, name)) ?? []);
}

function write(file: string, note: object): void {
  const text = JSON.stringify(note);
  if (JSON.stringify(read(file)) !== text) writePrivateFile(file, text);
}

/** A damaged note counts as none. Its editor writes it again. */
function read(file: string): unknown {
  const note = jsonOrNothing(unlessUnreadable(() => readText(file, megabyte)) ?? '');
  return isObject(note) ? note : undefined;
}
