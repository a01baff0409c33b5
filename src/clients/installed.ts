import { existsSync } from 'node:fs';
import { delimiter } from 'node:path';
import { editorUserFolders } from '../config/editor-folders';
import type { ClientId } from '../config/model';
import { Places } from '../config/places';
import { clients as allClients, clientWithId } from '.';
import type { Client } from './client';
import { vscodeClient } from './vscode';

/** Whether it is on `PATH`, or has left its folder in the home. This decides what is said, never what is blocked. */
export function isInstalled(id: ClientId, places: Places): boolean {
  return places.once(`${id} is installed`, () => {
    const client = clientWithId(id);
    return client === undefined || signsOf(client, places).some((path) => existsSync(path));
  });
}

/** Those of an entry's clients that are worth naming. Where none is installed, the file is still theirs. */
export function installedAmong(clients: readonly ClientId[], places: Places): readonly ClientId[] {
  const installed = clients.length > 1 ? clients.filter((id) => isInstalled(id, places)) : [];
  return installed.length > 0 ? installed : clients;
}

/** The commands that the shell set-up sends through `exec`, of the clients that are installed. */
export function installedPrograms(places: Places): string[] {
  return allClients.flatMap(({ id, terminal }) => (terminal?.hold && isInstalled(id, places) ? terminal.programs : []));
}

function signsOf(client: Client, places: Places): readonly string[] {
  if (client === vscodeClient) return editorUserFolders(places);
  const { machine, workspace, reader, paths } = places;
  const fixed = new Places(machine, { ...workspace, folders: [] }, reader, { searches: false });
  const files = client.sources(fixed).flatMap(({ scope, file }) => (scope === 'user' ? file : []));
  const folders = files.map((file) => paths.dirname(file)).filter((folder) => folder !== places.home());
  const onPath = (machine.env.PATH ?? '').split(delimiter).filter((folder) => paths.isAbsolute(folder));
  const programs = client.terminal?.programs ?? [];
  return [...files, ...folders, ...programs.flatMap((program) => onPath.map((folder) => paths.join(folder, program)))];
}
