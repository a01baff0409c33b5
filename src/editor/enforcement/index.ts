import * as vscode from 'vscode';
import { unlessFailing } from '../../base/errors';
import { EnforcementStatus, type Enforcement } from '../../blocking/status';
import { clientLabels, fileLists } from '../../clients';
import { isInstalled } from '../../clients/installed';
import { readLedger } from '../../edits/ledger';
import { noteInstallation } from '../../reconcile/uninstall';
import { needsDecision, type Server } from '../../scan/server';
import type { Snapshot } from '../../scan/snapshot';
import { agentHostState } from '../agent-host/state';
import type { Latch } from '../latch';
import { panelSlots } from '../panel/slots';
import { offer } from '../prompts';
import { configActions } from './disable';
import { ListKeeper } from './keeper';
import { removeOldAllowlist } from './old-allowlist';
import { addToPath, applySetup, markReviewed, pickSetup, setupChoices } from './setup';
import { keepsLists } from './traits';

const remindedKey = 'reminded of set-up';

export async function startEnforcement(latch: Latch): Promise<void> {
  let status: EnforcementStatus | undefined;
  const keeper = new ListKeeper(latch, () => {
    status = undefined;
    panelSlots.changed();
  });
  const update = (): void => {
    status = undefined;
    void keeper.sync();
  };
  const rowsOf = (server: Server): Enforcement[] => {
    const snapshot = latch.snapshot.value;
    return snapshot ? (status ??= new EnforcementStatus(snapshot, latch.scanner, keeper.state)).of(server) : [];
  };
  const apply = async (chosen: readonly string[]): Promise<void> => {
    if (chosen.includes('denyLists') && !(await latch.ensurePaired())) return;
    await applySetup(latch, chosen);
    await keeper.sync();
  };

  panelSlots.contribute({
    enforcement: (server) =>
      rowsOf(server).map(({ label, how, blocks, detail }) => ({ client: label, how, blocks, detail })),
    serverActions: (server) => configActions(latch, server, rowsOf(server)),
    setup: { choices: () => (needsSetup(latch) ? setupChoices(latch) : []), apply },
  });
  latch.command('addToPath', () => addToPath(latch));
  latch.command('setUpEnforcement', async () => {
    const chosen = await pickSetup(latch);
    if (chosen) await apply(chosen);
  });

  latch.snapshot.onDidChange((snapshot) => {
    update();
    if (snapshot) void latch.attempt(() => remindOfSetup(latch, snapshot));
  });
  latch.gate.onDidChange(update);
  agentHostState.onDidChange(update);
  latch.own(vscode.workspace.onDidGrantWorkspaceTrust(update));
  latch.onSettings(['mcpLatch.denyLists'], () => (keepsLists() ? markReviewed(latch).then(update) : keeper.undo()));
  latch.onSettings(['mcpLatch', 'chat.mcp'], update);
  await noteInstallation(latch.machine, latch.context.extensionPath);
  await removeOldAllowlist(latch);
}

function needsSetup({ machine }: Latch): boolean {
  // Each server's status says what is wrong with the ledger.
  return unlessFailing(false, () => keepsLists() && !readLedger(machine).isReviewed);
}

/** Someone who decides in dialogs alone would never see the panel's last step. */
async function remindOfSetup(latch: Latch, { servers, places }: Snapshot): Promise<void> {
  const { globalState } = latch.context;
  const isReviewOver = servers.some(({ record }) => record) && !servers.some(needsDecision);
  if (panelSlots.isVisible || globalState.get(remindedKey) || !isReviewOver || !needsSetup(latch)) return;
  await globalState.update(remindedKey, true);
  const installed = fileLists.map(({ client }) => client).filter((client) => isInstalled(client, places));
  const message = `MCP Latch can also block unapproved servers in ${installed.length > 0 ? clientLabels(installed) : 'other clients'}.`;
  await offer('Information', message, 'Set Up', 'mcpLatch.setUpEnforcement');
}
