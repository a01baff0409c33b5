import * as vscode from 'vscode';
import { redactText } from '../../audit/secrets';
import { messageOf } from '../../base/errors';
import { inert } from '../../base/visible';
import { editorList } from '../../discovery/clients';
import { readLedger } from '../../enforcement/ledger';
import type { EditorState } from '../../enforcement/status';
import { syncLists, undoLists, type SyncResult } from '../../enforcement/sync';
import { SyncLoop } from '../../enforcement/sync-loop';
import { agentHostState } from '../agent-host/state';
import { isMoved } from '../gate/moved';
import type { Latch } from '../latch';
import { announceCollisions, explainPolicyMessage } from './notices';
import { settingLists } from './setting-lists';
import { hasServerLists, keepsLists, traitsOf } from './traits';

/** Keeps the lists in step from this window, once the user has agreed to that. */
export class ListKeeper {
  private readonly loop = new SyncLoop(
    () => this.syncOnce(),
    (error) => this.fail(error),
  );
  private readonly toldFaults = new Set<string>();

  constructor(
    private readonly latch: Latch,
    private readonly onSynced: () => void,
  ) {}

  get state(): EditorState {
    const { latch } = this;
    return {
      gate: latch.gate.value,
      agentHost: agentHostState.value,
      traits: traitsOf(latch),
      whyNoLists: this.whyNoLists(),
      whyNoSetting: hasServerLists(latch) ? undefined : 'Its deny list needs VS Code 1.130 or later.',
    };
  }

  sync(): Promise<void> {
    return this.loop.request();
  }

  async undo(): Promise<void> {
    this.report(await undoLists(this.latch.machine, settingLists(this.latch)));
    this.onSynced();
  }

  private whyNoLists(): string | undefined {
    if (!keepsLists()) return 'The setting "mcpLatch.denyLists" is off.';
    return this.latch.isPaired ? undefined : 'This editor is not paired as an approver, so it keeps no deny list.';
  }

  private async syncOnce(): Promise<SyncResult | undefined> {
    const { latch } = this;
    if (this.whyNoLists() !== undefined) return undefined;
    const { isReviewed, lists } = readLedger(latch.machine);
    // For a gate that was moved away, the editor's own list stands in unasked, and is emptied again afterwards.
    const standsIn = isMoved() || lists.some(({ id }) => id === editorList.id);
    if (!isReviewed && !standsIn) return undefined;
    const coverage = { workspace: latch.workspace(), editor: traitsOf(latch) };
    const result = await syncLists(latch.surveyor, coverage, {
      ofEditor: settingLists(latch),
      ...(isReviewed ? { onlyIf: 'isReviewed' } : { onlyEditor: true }),
    });
    latch.live?.alsoWatch('deny lists', result.dependsOn);
    this.report(result.lists);
    this.onSynced();
    void latch.attempt(() => explainPolicyMessage(latch, result.lists));
    if (result.collisions.length > 0) void latch.attempt(() => announceCollisions(latch, () => this.sync()));
    return result;
  }

  private report(lists: SyncResult['lists']): void {
    for (const { file, added, lifted, fault } of lists) {
      for (const { name } of lifted) this.latch.log(`Took "${name}" off the list in ${file}.`);
      for (const { name } of added) this.latch.log(`Put "${name}" on the list in ${file}.`);
      if (fault !== undefined) this.fail(fault);
    }
  }

  private fail(error: unknown): void {
    const message = messageOf(error);
    if (this.toldFaults.has(message)) return;
    this.toldFaults.add(message);
    this.latch.logError(error);
    void vscode.window.showWarningMessage(`MCP Latch: ${inert(redactText(message))}`);
  }
}
