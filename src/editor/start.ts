import * as vscode from 'vscode';
import { CommandLineIdentity } from '../approval/approvers/identity';
import { maskEarlierData } from '../reconcile/earlier-data';
import { LiveSnapshot } from '../scan/live';
import { startAgentHost } from './agent-host';
import { announcePending } from './announcer';
import { startApprovers } from './approvers';
import { startEnforcement } from './enforcement';
import { startFindings } from './findings';
import { stopEarlyStarters } from './gate/early-starters';
import type { Gate } from './gate/gate';
import { followGateState } from './gate/state';
import type { Latch } from './latch';
import { startLocking } from './locking';
import { startPanel } from './panel';
import type { Prompter } from './prompter';
import { startProtection } from './protection';
import { resetApprovals } from './reset';
import { startServe } from './serve';
import { showStatusBar } from './status-bar';

/** All that can wait until the gate is in place. */
export function start(latch: Latch, gate: Gate, prompter: Prompter): void {
  const live = new LiveSnapshot(latch.scanner, {
    request: () => ({ workspace: latch.workspace(), unlisted: [...latch.unlisted.values()] }),
    onSnapshot: (snapshot) => latch.snapshot.set(snapshot),
    onError: (error) => latch.logError(error),
  });
  latch.live = live;
  latch.own({ dispose: () => live.close() });
  latch.own(vscode.workspace.onDidChangeWorkspaceFolders(() => live.refreshSoon()));

  latch.command('refresh', () => live.refresh());
  latch.command('reset', () => resetApprovals(latch));
  latch.command('showLog', () => latch.output.show());

  const identities = [latch.identity, new CommandLineIdentity(latch.machine)];
  // Each part starts on its own, so that one failure leaves the others working.
  const parts: ((latch: Latch) => unknown)[] = [
    () => stopEarlyStarters(latch, gate),
    () => followGateState(latch, gate),
    () => announcePending(latch, prompter),
    () => startAgentHost(latch, prompter),
    () => startServe(latch, gate),
    // At every start, since a window or a command line of 0.1.0 may have written since the last.
    () => maskEarlierData(latch.store, identities).catch((error: unknown) => latch.logError(error)),
    showStatusBar,
    startApprovers,
    startPanel,
    startFindings,
    startEnforcement,
    startProtection,
    startLocking,
  ];
  for (const part of parts) void latch.attempt(() => part(latch));
  live.refresh();
}
