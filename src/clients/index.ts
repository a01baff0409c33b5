import type { ClientId } from '../config/model';
import { amazonQ } from './amazon-q';
import { claudeCode } from './claude-code';
import { claudeDesktop } from './claude-desktop';
import type { Client } from './client';
import { cline } from './cline';
import { codex } from './codex';
import { continueDev } from './continue';
import { copilotCli } from './copilot-cli';
import { cursor } from './cursor';
import type { DenyList } from './deny-list';
import { geminiCli } from './gemini-cli';
import { jetbrains } from './jetbrains';
import { kiro } from './kiro';
import { opencode } from './opencode';
import { rooCode } from './roo-code';
import { visualStudio } from './visual-studio';
import { vscodeClient } from './vscode';
import { vscodeDenyList } from './vscode/deny-list';
import { windsurf } from './windsurf';
import { zed } from './zed';

export const clients: readonly Client[] = [
  ...[vscodeClient, claudeCode, copilotCli, cursor, claudeDesktop, geminiCli, codex, windsurf, zed],
  ...[cline, rooCode, continueDev, kiro, amazonQ, opencode, jetbrains, visualStudio],
];

const byId = new Map(clients.map((client) => [client.id, client]));

export function clientWithId(id: ClientId): Client | undefined {
  return byId.get(id);
}

export function clientLabels(ids: readonly ClientId[]): string {
  return ids.map((id) => clientWithId(id)?.label ?? id).join(', ') || 'no client';
}

export function clientsOf({ clients: ids }: { readonly clients: readonly ClientId[] }): Client[] {
  return ids.flatMap((id) => byId.get(id) ?? []);
}

/** A deny list, with the client that applies it. */
export type ClientList = DenyList & { readonly client: ClientId; readonly fallback?: ClientList };

function listOf({ id }: Client, { fallback, ...list }: DenyList): ClientList {
  return { ...list, client: id, fallback: fallback && { ...fallback, client: id, fallback: undefined } };
}

const denyLists = clients.flatMap((client) => (client.denyList ? listOf(client, client.denyList) : []));

/** The lists that are plain files. */
export const fileLists = denyLists.filter(({ isEditorSetting }) => !isEditorSetting);
export const editorList = listOf(vscodeClient, vscodeDenyList);
export const allLists = [...fileLists, editorList].flatMap((list) => (list.fallback ? [list, list.fallback] : list));
export const listedClients = denyLists.map(({ client }) => client);

/** The programs that `exec` can start without their unapproved servers. */
export const heldPrograms = clients.flatMap(({ terminal }) => (terminal?.hold ? terminal.programs : []));
