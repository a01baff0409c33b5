import { kept } from '../base/collections';
import { messageOf } from '../base/errors';
import type { Machine } from '../base/machine';
import { visible } from '../base/visible';
import { allLists, clientLabels, clientWithId, editorList, fileLists, type ClientList } from '../clients';
import { listedName, type EditorTraits } from '../clients/deny-list';
import { vscodeClient } from '../clients/vscode';
import { whyGateIsBlind } from '../clients/vscode/deny-list';
import type { ClientId, Declaration } from '../config/model';
import { isDisabledInConfig } from '../edits/disable';
import { readLedger, type Ledger } from '../edits/ledger';
import { hasLauncher } from '../protection/installation';
import { agentHost, loaderVariableOf, whyHeld } from '../scan/may-start';
import type { Scanner } from '../scan/scanner';
import type { Server } from '../scan/server';
import type { Snapshot } from '../scan/snapshot';
import { helperOnDisk } from './agent-host/registration';
import { recoverLists } from './deny-lists/list-marks';
import { stateOfList, type ListState } from './deny-lists/list-state';
import { Planner } from './deny-lists/plan';
import { Snapshots } from './snapshots';

/** Each way in which a block may be enforced, with the words for it. */
export const mechanisms = {
  launch: 'at launch',
  chat: 'when a chat starts',
  list: "by the client's deny list",
  prompt: 'the client asks itself',
  none: 'watching only',
};

/** How a block is enforced for one client. */
export interface Enforcement {
  readonly client: string;
  readonly label: string;
  readonly mechanism: keyof typeof mechanisms;
  /** The words for `mechanism`. */
  readonly how: string;
  /** Whether it is MCP Latch that would stop the server. */
  readonly blocks: boolean;
  /** The cause where nothing is enforced, or else a limit. Untrusted text in it has been made visible. */
  readonly detail?: string;
  /** Set when the server is left off a working list on purpose. */
  readonly isSpared?: true;
  /** Set when only a running editor could tell. */
  readonly isUnknown?: true;
}

/** Whether the gate, or the agent host's policy helper, is in force. */
export interface GuardState {
  readonly mode: 'testing' | 'blocking' | 'watching';
  /** A sentence that says why, and in a remote window which side is guarded. */
  readonly detail: string;
}

/** What only a running editor knows. */
export interface EditorState {
  readonly gate: GuardState;
  /** Undefined in an editor that has none. */
  readonly agentHost?: GuardState;
  /** Undefined in Restricted Mode, and in an editor that does not start servers as VS Code does. */
  readonly traits?: EditorTraits;
  /** Why this editor keeps no list, if it does not. */
  readonly whyNoLists?: string;
  /** Why it does not keep `chat.mcp.deniedServers`, if it does not. */
  readonly whyNoSetting?: string;
}

export const notSynced = 'The deny lists are off. Run "mcp-latch setup".';
const notReviewed =
  'The deny lists are off. Finish the first review, or run "MCP Latch: Set Up Blocking in Other Clients".';
const unseenGate = 'The extension blocks at launch; the command line cannot see whether it runs.';
const noHelper = 'No local VS Code has registered its policy helper, which takes a version such as 1.151.';
const helperLimits = 'In Copilot chats. A change during a chat can start before the next check.';

type Row = Pick<Enforcement, 'mechanism' | 'detail' | 'isSpared' | 'isUnknown'>;

const watching = (detail: string): Row => ({ mechanism: 'none', detail });
const atLaunch = (detail?: string): Row => ({ mechanism: 'launch', detail });
const byList = (detail?: string): Row => ({ mechanism: 'list', detail });

function enforcementIn(client: string, label: string, row: Row): Enforcement {
  return { client, label, ...row, how: mechanisms[row.mechanism], blocks: !['prompt', 'none'].includes(row.mechanism) };
}

/** Make one for each snapshot: it reads the ledger and each list once, when first asked. */
export class EnforcementStatus {
  private readonly states = new Map<ClientList, ListState>();
  private helper: GuardState | undefined;
  private loaded: { readonly ledger: Ledger; readonly planner: Planner } | undefined;

  constructor(
    private readonly snapshot: Snapshot,
    private readonly scanner: Scanner,
    private readonly editor?: EditorState,
  ) {}

  /** One row for each client that reads the server. */
  of(server: Server): Enforcement[] {
    const { clients, carrier } = server.declaration;
    const rows = clients.map((client) => enforcementIn(client, clientLabels([client]), this.row(client, server)));
    const state = this.editor ? this.editor.agentHost : (this.helper ??= stateOnDisk(this.scanner.machine));
    if (!state || !clients.includes(vscodeClient.id) || (carrier === 'launch' && server.verdict.status === 'approved'))
      return rows;
    const row = this.always(server.declaration) ?? inAgentHost(server, state);
    return [...rows, enforcementIn(agentHost.client, agentHost.label, row)];
  }

  /** Why something that we wrote keeps an approved server from starting, if it does. */
  whyStopped(server: Server): string | undefined {
    const { declaration } = server;
    const { wrapped, wrapperId, overrideId, clients } = declaration;
    if (wrapperId !== undefined && !wrapped) return 'its entry starts the launcher for another server';
    if ((wrapperId ?? overrideId) !== undefined && !hasLauncher(this.scanner.machine)) return 'the launcher is missing';
    const list = allLists.find((one) => clients.includes(one.client) && this.stateOf(one).stops(declaration));
    const held = list && whyHeld(server, list.client);
    return list && (held ?? `an entry of MCP Latch on the deny list of ${clientLabels([list.client])} stops it`);
  }

  private always(declaration: Declaration): Row | undefined {
    if (declaration.elsewhere !== undefined) return watching('It runs on another machine.');
    if (isDisabledInConfig(declaration)) return watching('It is disabled in its config, until that is edited again.');
    const isDecidedFirst = declaration.wrapped && loaderVariableOf(declaration) === undefined;
    return isDecidedFirst ? atLaunch('Its entry starts it through "mcp-latch run".') : undefined;
  }

  private row(client: ClientId, server: Server): Row {
    const { declaration } = server;
    const list = fileLists.find((candidate) => candidate.client === client);
    const always = this.always(declaration);
    if (always) return always;
    if (list) return this.inList(list, server);
    if (client === vscodeClient.id) return this.inEditor(server);
    const { label = client, terminal, extensionFolder, asksItself } = clientWithId(client) ?? {};
    if (terminal?.hold)
      return watching(`${label} has no deny list that a repository cannot undo. Start it with "mcp-latch exec".`);
    if (extensionFolder && declaration.launch.transport === 'stdio' && this.editor?.gate.mode === 'blocking')
      return atLaunch('Only when the extension starts it inside this window.');
    if (asksItself !== undefined) return { mechanism: 'prompt', detail: asksItself };
    const stop = this.editor ? '"Disable in Config" in the panel' : '"mcp-latch deny <server> --edit-config"';
    return watching(`${label} has no deny list. ${stop} stops the server.`);
  }

  private inEditor(server: Server): Row {
    const { editor } = this;
    const blindSpot = whyGateIsBlind(server.declaration);
    if (editor?.gate.mode === 'blocking' && blindSpot === undefined) return atLaunch();
    if (this.stateOf(editorList).isListed(server)) return byList(blindSpot);
    if (!editor) return { ...watching(unseenGate), isUnknown: true };
    const cause = blindSpot ?? editor.gate.detail;
    if (!editor.traits || editor.gate.mode === 'testing') return watching(cause);
    const row = editor.whyNoSetting === undefined ? this.inList(editorList, server) : watching(editor.whyNoSetting);
    return { ...row, detail: `${cause} ${row.detail ?? ''}`.trim() };
  }

  private inList(list: ClientList, server: Server): Row {
    const { fault, writeFault, isListed, collisions } = this.stateOf(list);
    const { id } = server.declaration;
    if (fault !== undefined) return watching(fault);
    const held = whyHeld(server, list.client, this.editor?.traits);
    if (isListed(server) || (list.fallback && this.stateOf(list.fallback).isListed(server))) {
      return byList(held !== undefined && server.verdict.status === 'approved' ? `Blocked now: ${held}.` : undefined);
    }
    if (writeFault !== undefined) return watching(writeFault);
    if (this.editor?.whyNoLists !== undefined) return watching(this.editor.whyNoLists);
    const { ledger, planner } = this.load();
    if (!(this.editor ? ledger.isReviewed : ledger.isOn)) return watching(this.editor ? notReviewed : notSynced);
    if (held === undefined) return byList(collisions.get(id));
    const skipped = planner.whySkipped(list, server, this.snapshot.places, this.editor?.traits);
    if (skipped !== undefined) return { ...watching(skipped), isSpared: true };
    if (list.byName(listedName(server.declaration, list)) === undefined) {
      return watching('The deny list cannot take its name. Rename it.');
    }
    return watching('It is not on the deny list yet. Run "mcp-latch sync".');
  }

  private stateOf(list: ClientList): ListState {
    return kept(this.states, list, () => {
      try {
        return stateOfList(list, this.load().ledger, this.snapshot.places);
      } catch (error) {
        return { fault: visible(messageOf(error)), isListed: () => false, stops: () => false, collisions: new Map() };
      }
    });
  }

  private load(): NonNullable<typeof this.loaded> {
    if (this.loaded) return this.loaded;
    const ledger = recoverLists(readLedger(this.scanner.machine), allLists, this.snapshot.places);
    return (this.loaded = { ledger, planner: new Planner(new Snapshots(this.scanner), ledger) });
  }
}

function inAgentHost(server: Server, { mode, detail }: GuardState): Row {
  if (server.declaration.carrier === 'launch')
    return watching('A server that no config declares is not blocked there.');
  if (mode !== 'blocking') return watching(detail);
  const held = server.verdict.status === 'approved' ? whyHeld(server, agentHost.client) : undefined;
  return { mechanism: 'chat', detail: held === undefined ? helperLimits : `Blocked now: ${held}.` };
}

function stateOnDisk(machine: Machine): GuardState {
  const helper = helperOnDisk(machine);
  if (!helper) return { mode: 'watching', detail: noHelper };
  if (!helper.lostIn) return { mode: 'blocking', detail: '' };
  const detail = `The policy helper of ${visible(helper.lostIn.settingsFile)} is gone. Open that editor.`;
  return { mode: 'watching', detail };
}
