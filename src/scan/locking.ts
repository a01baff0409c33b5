// Whether a server's downloaded code stays at the release that was approved.
import { existsSync } from 'node:fs';
import { followedLock, followLock, locksFile, packageFile } from '../approval/locks';
import { pathsMeantBy } from '../approval/pins/working-folders';
import type { LockedPackage } from '../audit/server';
import { unlessFailing } from '../base/errors';
import type { Machine } from '../base/machine';
import { clientWithId } from '../clients';
import { vscodeClient } from '../clients/vscode';
import type { ClientId, Declaration } from '../config/model';
import type { Places } from '../config/places';
import { foldersOf } from '../config/workspace';
import { isInstalled, packageRequest, type PackageRequest } from '../launch/package-request';
import { packagesOf } from '../launch/packages';
import { unwrap } from '../launch/unwrap';
import { notedEditors } from './editor-notes';
import { agentHost, labelOf } from './may-start';
import type { Locking, Server } from './server';

type Judged = Pick<Server, 'declaration' | 'verdict' | 'record' | 'inherited'>;

/** What a launch needs to know of the approval. */
export interface LockTerms {
  /** The `key` of the approved request. */
  readonly request: string;
  /** The first launch takes what was current then. Unset for an approval that is older than locking, or shared. */
  readonly asOf?: string;
  readonly follows: boolean;
}

/** Undefined for a server that starts as it is written. `machine` is the one whose store it is. */
export function lockTerms(server: Judged, places: Places, machine = places.machine): LockTerms | undefined {
  takeInheritedLock(server, machine);
  return termsOf(server, places, machine);
}

/** Locks a server that inherits from another worktree to the release that runs there. */
export function takeInheritedLock(server: Judged, machine: Machine): void {
  const leader = leaderOf(server);
  const request = leader && lockableRequest(server.declaration);
  if (request) followLock(machine, server.declaration.id, request.key, leader);
}

function leaderOf({ inherited }: Judged): string | undefined {
  return inherited?.hasSettings ? inherited.id : undefined;
}

function termsOf({ declaration, verdict, record }: Judged, places: Places, machine: Machine): LockTerms | undefined {
  const request = lockableRequest(declaration);
  if (!request) return undefined;
  const asOf = verdict.baseline?.isShared ? undefined : record?.locksAsOf;
  const terms = { request: request.key, asOf, follows: record?.locking === 'follow' };
  const isLeftToRunner = terms.follows
    ? record?.protection?.mode !== 'confine'
    : !terms.asOf && isLocal(request, declaration, places);
  const isOurs = (): boolean => [locksFile, packageFile].some((fileOf) => existsSync(fileOf(machine, declaration.id)));
  return isLeftToRunner && !isOurs() ? undefined : terms;
}

/** Undefined for a server that downloads no code. */
export function lockingOf(server: Judged, places: Places): Locking | undefined {
  const { declaration, record } = server;
  const request = lockableRequest(declaration);
  if (!request) return whyNotLockable(declaration);
  if (record?.locking === 'follow') return { state: 'follows', request, uncovered: [] };
  const lock =
    record && unlessFailing(null, () => followedLock(places.machine, declaration.id, request.key, leaderOf(server)));
  if (lock === null) return { state: 'damaged', uncovered: [] };
  if (!lock && !termsOf(server, places, places.machine)) return { state: 'installed', request, uncovered: [] };
  const hasAgentHost = (): boolean =>
    places.once('agent host', () => notedEditors(places.machine).some((editor) => editor.isLocal || editor.chatsThere));
  const { clients, carrier } = declaration;
  const isInChat = clients.includes(vscodeClient.id) && carrier !== 'launch' && hasAgentHost();
  const all = isInChat ? [...clients, agentHost.client] : clients;
  const uncovered = all.filter((client) => !isCovered(declaration, request, client)).map(labelOf);
  return { state: lock ? 'locked' : 'due', request, lock, uncovered };
}

export function lockedPackage(locking: Locking | undefined): LockedPackage | undefined {
  const { request, lock, uncovered = [] } = locking ?? {};
  return (
    request &&
    lock && { name: request.packages[0].name, version: lock.current.version, inEveryClient: uncovered.length === 0 }
  );
}

/** Whether `exec` can stand in for its runner, which it does on `PATH`. */
export function isFoundOnPath({ launch }: Declaration, { runner }: PackageRequest): boolean {
  return /^\w+$/.test(runner) && ![...launch.env.keys()].some((name) => name.toUpperCase() === 'PATH');
}

export function lockableRequest({ launch, entry, elsewhere }: Declaration): PackageRequest | undefined {
  // VS Code's sandbox starts the command from a script of its own.
  if (launch.command === undefined || entry.sandboxEnabled === true || elsewhere !== undefined) return undefined;
  const request = packageRequest([launch.command, ...launch.args]);
  const isFixed = request?.packages.every(({ source, word }) => source === 'registry' && !/[$%{]/.test(word.text));
  return isFixed ? request : undefined;
}

function whyNotLockable({ launch }: Declaration): Locking | undefined {
  const { runs, containers } = unwrap(launch);
  const packages = packagesOf(runs);
  if (containers.some(({ image }) => image && !image.text.includes('@sha256:')))
    return { state: 'image', uncovered: [] };
  const hasVariableVersion = runs.some((run) => run.packages.some(({ text }) => text.includes('@$')));
  if (packages.length === 0 && !hasVariableVersion) return undefined;
  return { state: packages.every(({ source }) => source === 'registry') ? 'command' : 'address', uncovered: [] };
}

function isLocal(request: PackageRequest, declaration: Declaration, places: Places): boolean {
  const { launch } = declaration;
  const folders =
    launch.cwd === undefined ? foldersOf(declaration, places) : pathsMeantBy(launch.cwd, declaration, places);
  return isInstalled(request, folders[0] ?? places.machine.home, places.machine);
}

function isCovered(declaration: Declaration, request: PackageRequest, id: ClientId): boolean {
  const client = clientWithId(id);
  return (
    declaration.wrapped ||
    id === vscodeClient.id ||
    (declaration.overrideId !== undefined && client?.overridePlace !== undefined) ||
    (client?.terminal?.hold !== undefined && isFoundOnPath(declaration, request))
  );
}
