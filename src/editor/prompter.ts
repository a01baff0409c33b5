import { setTimeout as sleep } from 'node:timers/promises';
import { versionKey, type Server } from '../scan/server';
import type { SnapshotEvents } from '../scan/snapshot';

/** `reviewing`: the user went to the panel and may yet decide there. */
export type Answer = 'decided' | 'reviewing' | 'cancelled';

/** Asks about those of these versions that still need a decision. It gives no answer if it fails, and never rejects. */
type Dialog = (keys: ReadonlySet<string>, preface: string) => Promise<Answer | undefined>;

// Starting all servers launches them within moments of each other, and that is one question.
const gatherMs = 200;

/** Shows one dialog at a time, and gathers what arrives meanwhile into the next. */
export class Prompter {
  /** The answers that still stand, by `versionKey`, so that the editor's retries do not ask again. */
  private readonly answers = new Map<string, Promise<Answer>>();
  /** The dialogs that are open or about to open, by the `versionKey` of each server in them. */
  private readonly open = new Map<string, Promise<Answer>>();
  private gathering: { keys: Set<string>; remarks: Set<string>; answer: Promise<Answer> } | undefined;
  private lastDialog: Promise<unknown> = Promise.resolve();

  constructor(
    snapshots: SnapshotEvents,
    private readonly dialog: Dialog,
  ) {
    snapshots.onDidChange((snapshot) => {
      // A broken config hides its servers for a moment, which is no reason to ask again.
      for (const server of snapshot?.servers ?? []) {
        if (server.verdict.status === 'approved' || server.verdict.status === 'denied')
          this.answers.delete(versionKey(server));
      }
    });
  }

  hasAsked(server: Server): boolean {
    return this.answers.has(versionKey(server));
  }

  /** For a launch that is being held. */
  askOnce(servers: readonly Server[], remark?: string): Promise<Answer> {
    const keys = servers.map(versionKey);
    const given = keys.map((key) => this.answers.get(key));
    const answer = (given.every(Boolean) ? given[0] : undefined) ?? this.ask(servers);
    if (remark !== undefined && this.gathering?.answer === answer) this.gathering.remarks.add(remark);
    for (const key of keys) this.answers.set(key, answer);
    void answer.then((outcome) => {
      // If the decision was about a version that replaced this one, this one is still unanswered.
      if (outcome === 'decided') for (const key of keys) this.answers.delete(key);
    });
    return answer;
  }

  ask(servers: readonly Server[]): Promise<Answer> {
    const [first, ...others] = servers.map((server) => this.open.get(versionKey(server)));
    if (first && others.every(Boolean)) return first;
    if (!this.gathering) {
      const [keys, remarks] = [new Set<string>(), new Set<string>()];
      const answer = Promise.all([this.lastDialog, sleep(gatherMs)]).then(() => this.show(keys, remarks));
      this.gathering = { keys, remarks, answer };
      this.lastDialog = answer;
    }
    for (const key of servers.map(versionKey)) {
      this.gathering.keys.add(key);
      this.open.set(key, this.gathering.answer);
    }
    return this.gathering.answer;
  }

  private async show(keys: ReadonlySet<string>, remarks: ReadonlySet<string>): Promise<Answer> {
    this.gathering = undefined;
    const answer = await this.dialog(keys, [...remarks].join('\n'));
    for (const key of keys) this.open.delete(key);
    return answer ?? 'cancelled';
  }
}
