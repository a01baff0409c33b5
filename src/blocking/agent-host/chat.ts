// Which servers a chat in the agent host may not have.
import { uniqueBy } from '../../base/collections';
import { canonicalPath, isWithin } from '../../base/files';
import { copilotCli } from '../../clients/copilot-cli';
import { vscodeClient } from '../../clients/vscode';
import type { ClientId, Declaration, Workspace } from '../../config/model';
import { Places } from '../../config/places';
import { openWindows, type EditorNote, type WindowNote } from '../../scan/editor-notes';
import { agentHost, whyHeld } from '../../scan/may-start';
import type { Scanner } from '../../scan/scanner';
import type { Server } from '../../scan/server';
import type { Snapshot } from '../../scan/snapshot';
import { possibleNames } from '../unread';

interface HeldServer {
  readonly server: Server;
  readonly reason: string;
}

export interface ChatRuling {
  readonly held: readonly HeldServer[];
  /** Those of `held`, and any that a broken file may declare. */
  readonly names: readonly string[];
  /** Why no list of names would do. */
  readonly closedBy?: string;
  /** The windows that the chat may belong to. */
  readonly windows: readonly WindowNote[];
}

/** The runtime reads Copilot's files itself, and the editor hands it the rest. */
export function clientsInChat(ofEditor: readonly ClientId[] = [vscodeClient.id]): ClientId[] {
  return [...new Set([...ofEditor, copilotCli.id])];
}

/** Why a chat would be refused this server. Undefined too for one that it would not load. */
export function whyHeldInChat(
  server: Server,
  clients: readonly ClientId[],
  { editorUserFolder }: Workspace,
): string | undefined {
  const { declaration } = server;
  const readers = declaration.clients.filter((client) => clients.includes(client));
  const isLoaded = readers.some(
    (client) => client !== vscodeClient.id || !isOfOtherEditor(declaration, editorUserFolder),
  );
  return isLoaded && declaration.elsewhere === undefined && declaration.carrier !== 'launch'
    ? whyHeld(server, agentHost.client)
    : undefined;
}

export function ruleOnChat(scanner: Scanner, folder: string, editor?: EditorNote): ChatRuling {
  const clients = clientsInChat(editor?.clients);
  const own = { ...editor?.workspace, folders: [canonicalPath(folder)] };
  const windows = windowsOf(new Places(scanner.machine, own));
  const workspaces = windows.map(({ workspace }) => workspace);
  const isOpen = workspaces.some(({ folders }) => folders.map(canonicalPath).includes(canonicalPath(folder)));
  const open = [...workspaces, ...(isOpen ? [] : [own])].map((workspace) =>
    scanner.scan({ workspace, readBy: clients }),
  );

  const held = open.flatMap((snapshot) => heldIn(snapshot, clients));
  const unread = open.map((snapshot) => possibleNames(snapshot, clients));
  const unbounded = unread.find((found) => found.unbounded !== undefined)?.unbounded;
  return {
    held: uniqueBy(held, ({ server }) => server.declaration.id),
    names: [...held.map(({ server }) => server.declaration.name), ...unread.flatMap(({ names }) => names)],
    closedBy: unbounded === undefined ? undefined : `${unbounded} cannot be read`,
    windows,
  };
}

function heldIn({ servers, places }: Snapshot, clients: readonly ClientId[]): HeldServer[] {
  return servers.flatMap((server) => {
    const reason = whyHeldInChat(server, clients, places.workspace);
    return reason === undefined ? [] : [{ server, reason }];
  });
}

/** A window hands a chat the servers of its other folders too, and its own to a chat in a worktree. */
function windowsOf(places: Places): WindowNote[] {
  const [folder = ''] = places.folders;
  const { editorUserFolder } = places.workspace;
  const windows = openWindows(places.machine).filter(
    ({ workspace }) => editorUserFolder === undefined || workspace.editorUserFolder === editorUserFolder,
  );
  const having = (test: (open: string) => boolean): WindowNote[] =>
    windows.filter(({ workspace }) => workspace.folders.map(canonicalPath).some(test));
  const showing = having((open) => open === folder);
  if (showing.length > 0) return showing;
  const repository = places.repository(folder)?.mainRoot;
  return having(
    (open) => isWithin(folder, open) || (repository !== undefined && places.repository(open)?.mainRoot === repository),
  );
}

function isOfOtherEditor({ scope, file }: Declaration, userFolder: string | undefined): boolean {
  // The machine's settings are beside the user's folder.
  return (
    scope === 'user' && userFolder !== undefined && !isWithin(canonicalPath(file), canonicalPath(`${userFolder}/..`))
  );
}
