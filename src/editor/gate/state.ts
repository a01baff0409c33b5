import * as vscode from 'vscode';
import type { GuardState } from '../../blocking/status';
import type { Latch } from '../latch';
import type { Gate } from './gate';
import { followMoves, whyMoved } from './moved';
import { routesMissed } from './self-test';

/** Keeps `latch.gate` true to what is in force. */
export async function followGateState(latch: Latch, gate: Gate): Promise<void> {
  let tested = latch.gate.value;
  const publish = (): void => {
    const moved = whyMoved();
    const state: GuardState = moved === undefined ? tested : { mode: 'watching', detail: moved };
    latch.log(state.detail);
    latch.gate.set(state);
  };
  followMoves(latch, publish);

  // One test at a time, since they share their probes.
  let lastTest = Promise.resolve();
  const test = (): Promise<void> =>
    (lastTest = lastTest.then(() =>
      latch.attempt(async () => {
        tested = await testedState(latch, gate);
        publish();
      }),
    ));
  latch.own(vscode.workspace.onDidGrantWorkspaceTrust(test));
  latch.onSettings(['chat.mcp.access'], test);
  await test();
}

async function testedState(latch: Latch, gate: Gate): Promise<GuardState> {
  const watching = (cause: string): GuardState => ({
    mode: 'watching',
    detail: `${cause} MCP Latch watches the configs.`,
  });
  if (!latch.hasMcpApi)
    return watching(`${vscode.env.appName} starts MCP servers in a way that cannot be blocked at launch.`);
  if (!vscode.workspace.isTrusted) return watching('The block cannot be tested in Restricted Mode.');
  const missed = await routesMissed(latch, gate);
  if (missed.some((route) => route !== 'socket'))
    return watching('The self-test saw no launch: MCP is turned off, or this version starts servers in a new way.');
  // VS Code takes hold of its way to sockets at its first HTTP connection, which may have come before the gate.
  const exception =
    missed.length > 0 ? ' Those at unix: and pipe: URLs are only watched, until the window reloads.' : '';
  return { mode: 'blocking', detail: `Unapproved MCP servers are blocked at launch${sideOf(latch)}${exception}` };
}

function sideOf({ machine }: Latch): string {
  const { remoteName, uiKind } = vscode.env;
  if (remoteName === undefined) return '.';
  const otherSide = uiKind === vscode.UIKind.Web ? 'the browser' : 'your local machine';
  return ` on ${machine.name} (${remoteName}). Servers that run in ${otherSide} are not guarded from this window.`;
}
