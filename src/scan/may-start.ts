import { clientLabels, clientsOf, clientWithId } from '../clients';
import type { Client } from '../clients/client';
import type { EditorTraits } from '../clients/deny-list';
import { vscodeClient } from '../clients/vscode';
import type { ClientId, Declaration } from '../config/model';
import type { Server } from './server';

/** It starts VS Code's servers in a process of its own, past the gate. */
export const agentHost = { client: 'agent-host', label: 'VS Code agent host' };

/** `mcp-latch run`, which confines whatever it starts. */
export const launcher = 'launcher';

/** The edit that sends clients other than VS Code through the launcher, without touching a repository's files. */
export function routeOf({ scope, clients, carrier }: Declaration): 'entry' | 'override' | undefined {
  if (carrier !== undefined || clients.every((client) => client === vscodeClient.id)) return undefined;
  if (scope === 'user' || scope === 'local') return 'entry';
  return scope === 'workspace' && overridingClient({ clients }) ? 'override' : undefined;
}

/** The client in which an entry of the user's can take the place of this one. */
export function overridingClient(declaration: Pick<Declaration, 'clients'>): Client | undefined {
  return clientsOf(declaration).find(({ overridePlace }) => overridePlace);
}

/** Whether its entry can be rewritten if the user asks for that, whoever's file it is in. */
export function isRewritable({ carrier, scope }: Declaration): boolean {
  return carrier === undefined && scope !== 'managed';
}

/** A variable of the entry that the system would apply to the launcher, before any code of ours runs. */
export function loaderVariableOf({ launch }: Declaration): string | undefined {
  return [...launch.env.keys()].find((name) => /^(LD_(PRELOAD|AUDIT|LIBRARY_PATH)|DYLD_\w+)$/.test(name));
}

export interface Coverage {
  readonly covered: readonly string[];
  /** These cannot start the server under its protection. */
  readonly uncovered: readonly string[];
}

/** Which of a protected server's clients start it under its protection, by their labels. */
export function coverageOf(declaration: Declaration, hasGate = true): Coverage {
  const { clients, carrier } = declaration;
  const all = clients.includes(vscodeClient.id) && carrier !== 'launch' ? [...clients, agentHost.client] : clients;
  return {
    covered: all.filter((client) => isCovered(declaration, client, hasGate)).map(labelOf),
    uncovered: all.filter((client) => !isCovered(declaration, client, hasGate)).map(labelOf),
  };
}

/** What the clients in `uncovered` do. Where the agent host has our helper, it is refused a confined server. */
export function describeGap({ uncovered }: Coverage, { record }: Server, hasHelper: boolean): string | undefined {
  const isRefused = hasHelper && record?.protection?.mode === 'confine' && uncovered.includes(agentHost.label);
  const direct = uncovered.filter((label) => !isRefused || label !== agentHost.label);
  const sentences = [
    ...(direct.length > 0 ? [`${direct.join(' and ')} would start it directly, unprotected.`] : []),
    ...(isRefused ? [`${agentHost.label} cannot confine it, so chats there begin without it.`] : []),
  ];
  return sentences.length > 0 ? sentences.join(' ') : undefined;
}

/** Why a client may not start a server: the verdict, or else that it would not confine one that is set to be. */
export function whyHeld(
  { declaration, verdict, record }: Server,
  client: ClientId,
  editor?: Pick<EditorTraits, 'bypassesGate'>,
): string | undefined {
  if (verdict.status !== 'approved') return verdict.reason;
  if (record?.protection?.mode !== 'confine' || isCovered(declaration, client, !editor?.bypassesGate)) return undefined;
  return `it is set to be confined, and ${labelOf(client)} would start it unconfined`;
}

export function mayStart(server: Server, client: ClientId, editor?: Pick<EditorTraits, 'bypassesGate'>): boolean {
  return whyHeld(server, client, editor) === undefined;
}

function isCovered({ wrapped, overrideId }: Declaration, client: ClientId, hasGate: boolean): boolean {
  return (
    wrapped ||
    client === launcher ||
    (client === vscodeClient.id && hasGate) ||
    (overrideId !== undefined && clientWithId(client)?.overridePlace !== undefined)
  );
}

export function labelOf(client: ClientId): string {
  return client === agentHost.client ? agentHost.label : clientLabels([client]);
}
