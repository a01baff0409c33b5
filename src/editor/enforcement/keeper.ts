import * as vscode from 'vscode';
import { messageOf } from '../../base/errors';
import { inert } from '../../base/visible';
import { undoLists, type ListsWanted } from '../../blocking/deny-lists/sync';
import type { EditorState } from '../../blocking/status';
import { editorList } from '../../clients';
import type { Difference } from '../../edits/difference';
import type { Ledger } from '../../edits/ledger';
import { redactText } from '../../launch/secrets';
import { SyncLoop } from '../../reconcile/loop';
import { reconcile, type Reconciled } from '../../reconcile/reconcile';
import { agentHostState } from '../agent-host/state';
import { isMoved } from '../gate/moved';
import type { Latch } from '../latch';
import { announceCollisions, announceDifference, explainPolicyMessage } from './notices';
import { editorListWriter } from './setting-lists';
import { hasServerLists, keepsLists, traitsOf } from './traits';

/** Runs the reconciler from this window. */
export class ListKeeper {
  private readonly loop = new SyncLoop(
    () => this.syncOnce(),
    (error) => this.fail(error),
  );
  private readonly toldFaults = new Set<string>();
  /** The differences that the user has heard of and that are still there. */
  private told = new Set<string>();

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
    this.report(await undoLists(this.latch.machine, editorListWriter(this.latch)));
    this.onSynced();
  }

  private whyNoLists(): string | undefined {
    if (!keepsLists()) return 'The setting "mcpLatch.denyLists" is off.';
    return this.latch.isPaired ? undefined : 'This editor is not paired as an approver, so it keeps no deny list.';
  }

  private listsWanted({ isOn, isReviewed, lists }: Ledger): ListsWanted {
    const isKept = keepsLists() && isReviewed;
    // For a gate that was moved away, the editor's own list stands in unasked, and is emptied again afterwards.
    const standsIn = keepsLists() && (isMoved() || lists.some(({ id }) => id === editorList.id));
    const writer = editorListWriter(this.latch);
    return {
      files: isKept ? 'keep' : isOn ? 'leave' : 'clear',
      setting: writer && { writer, keeps: isKept || standsIn },
    };
  }

  private async syncOnce(): Promise<Reconciled | undefined> {
    const { latch } = this;
    const snapshot = latch.snapshot.value;
    if (!snapshot) return undefined;
    const result = await reconcile(latch.scanner, {
      workspace: latch.workspace(),
      editor: traitsOf(latch),
      lists: (ledger) => (latch.isPaired ? this.listsWanted(ledger) : { files: 'leave' }),
      isDry: !latch.isPaired,
      snapshot,
    });
    this.announce(result.differences);
    latch.live?.alsoWatch('deny lists', result.dependsOn);
    this.report(result.lists);
    this.onSynced();
    void latch.attempt(() => explainPolicyMessage(latch, result.lists));
    if (result.collisions.length > 0) void latch.attempt(() => announceCollisions(latch, () => this.sync()));
    return result;
  }

  private announce(differences: readonly Difference[]): void {
    // The agent host's own code looks after its helper.
    const current = differences.filter(({ code }) => code !== 'helper');
    const keyOf = ({ code, id, file }: Difference): string => `${code} ${id ?? file}`;
    const news = current.filter((difference) => difference.isRepaired ?? !this.told.has(keyOf(difference)));
    this.told = new Set(current.filter(({ isRepaired }) => !isRepaired).map(keyOf));
    for (const difference of news) void this.latch.attempt(() => announceDifference(this.latch, difference));
  }

  private report(lists: Reconciled['lists']): void {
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
