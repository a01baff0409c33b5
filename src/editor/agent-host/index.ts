import * as vscode from 'vscode';
import { messageOf } from '../../base/errors';
import { clientsInChat, whyHeldInChat } from '../../blocking/agent-host/chat';
import { helperSetting } from '../../blocking/agent-host/registration';
import type { GuardState } from '../../blocking/status';
import { shown } from '../../launch/secrets';
import type { Server } from '../../scan/server';
import type { Snapshot } from '../../scan/snapshot';
import { hasServerLists } from '../enforcement/traits';
import { clientsStartedHere } from '../gate/host';
import type { Latch } from '../latch';
import { panelSlots } from '../panel/slots';
import type { Prompter } from '../prompter';
import { followChats } from './chats';
import { hasHelperSetting, Registrar } from './registrar';
import {
  agentHostState,
  guardChat,
  guardChatEffect,
  guardChatLabel,
  harnessSettings,
  whyChatIsUnguarded,
} from './state';

const watching = (detail: string): GuardState => ({ mode: 'watching', detail });
const remote = watching('VS Code gives a remote agent host no policy helper.');
const tooOld = watching('Blocking there needs the policy helper of a newer VS Code, such as 1.151.');
const testing: GuardState = { mode: 'testing', detail: 'Checking whether servers can be blocked in chat.' };
const blocking: GuardState = { mode: 'blocking', detail: 'In chat they are blocked when a Copilot chat starts.' };

/** Makes `policy copilot --helper` the agent host's policy helper, and keeps `agentHostState` true. */
export function startAgentHost(latch: Latch, prompter: Prompter): void {
  if (!hasServerLists(latch)) return;
  offerToGuardChat(latch);
  const isRemote = vscode.env.remoteName !== undefined;
  if (!hasHelperSetting()) {
    agentHostState.set(tooOld);
    return;
  }
  agentHostState.set(isRemote ? remote : testing);
  // The user's settings are then on another machine, whose own helper a path of this one would replace.
  if (isRemote && vscode.env.uiKind === vscode.UIKind.Desktop) return;

  const registrar = new Registrar(latch);
  let last = Promise.resolve();
  const register = (revision?: string): void => {
    last = last.then(async () => {
      let state = blocking;
      try {
        await registrar.register(revision);
        if (!isRemote && agentHostState.value !== blocking) await registrar.test();
      } catch (error) {
        latch.logError(error);
        state = watching(`Its policy helper is not in place: ${shown(messageOf(error))}`);
      }
      if (!isRemote && state.detail !== agentHostState.value?.detail) agentHostState.set(state);
    });
  };
  register();
  latch.onSettings([helperSetting], register);

  // The runtime keeps a chat's answer, so a name that is held anew needs a new runtime.
  let held: ReadonlySet<string> | undefined;
  latch.snapshot.onDidChange((snapshot) => {
    if (!snapshot) return;
    const before = held;
    held = heldNames(snapshot);
    register(before && [...held].some((name) => !before.has(name)) ? String(Date.now()) : undefined);
  });
  followChats(latch, prompter);
}

function heldNames({ servers, places }: Snapshot): Set<string> {
  const clients = clientsInChat(clientsStartedHere());
  const held = servers.filter((server) => whyHeldInChat(server, clients, places.workspace) !== undefined);
  // A half-typed config is no reason to stop what started approved.
  const isAsApproved = ({ verdict, record, fingerprint }: Server): boolean =>
    verdict.status === 'invalid' && record?.approvals.some((approval) => approval.fingerprint === fingerprint) === true;
  return new Set(held.filter((server) => !isAsApproved(server)).map(({ declaration }) => declaration.name));
}

function offerToGuardChat(latch: Latch): void {
  latch.command('guardChat', guardChat);
  agentHostState.onDidChange(() => {
    const cause = whyChatIsUnguarded();
    const action = { label: guardChatLabel, run: guardChat };
    const text = `${cause ?? ''} ${guardChatEffect}`;
    panelSlots.setBanner('agent host', cause === undefined ? undefined : { text, tone: 'warning', action });
  });
  latch.onSettings(harnessSettings, () => agentHostState.set(agentHostState.value));
}
