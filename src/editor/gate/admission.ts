import { recordEvent } from '../../approval/history';
import type { Machine } from '../../base/machine';
import type { Attempt } from '../../blocking/gate/attempt';
import type { Judge, Ruling } from '../../blocking/gate/judge';
import { ambiguityOf, refusalOf } from '../../blocking/gate/refusal';
import type { Declaration } from '../../config/model';
import { redactText } from '../../launch/secrets';
import { versionKey } from '../../scan/server';
import type { SnapshotEvents } from '../../scan/snapshot';
import type { Prompter } from '../prompter';

// Long enough to read a review; short enough that an approval given next week starts nothing by surprise.
const maxHoldMs = 10 * 60_000;

interface EditorWindow {
  readonly machine: Machine;
  readonly snapshot: SnapshotEvents;
  listUnlisted(declaration: Declaration): void;
  log(message: string): void;
}

/** Takes one launch from its first ruling to its last, asking the user in between. */
export class Admission {
  /** The ids of the servers whose launch came through here. */
  readonly seen = new Set<string>();

  constructor(
    private readonly window: EditorWindow,
    private readonly judge: Pick<Judge, 'rule'>,
    private readonly prompter: Pick<Prompter, 'askOnce'>,
  ) {}

  /** Calls `start` in the same tick as the ruling that admits the launch. Rejects with the reason if none does. */
  async admit(attempt: Attempt, abandoned: AbortSignal, start: (ruling: Ruling) => void): Promise<Ruling> {
    const deadline = Date.now() + maxHoldMs;
    const cancelled = new Set<string>();
    const asked = new Set<string>();
    let wake = (): void => undefined;
    const listener = this.window.snapshot.onDidChange(() => wake());
    const timer = setTimeout(() => wake(), maxHoldMs + 1);
    abandoned.addEventListener('abort', () => wake(), { once: true });
    try {
      for (let ruling = this.judge.rule(attempt); ; ruling = this.judge.rule(attempt)) {
        abandoned.throwIfAborted();
        for (const { declaration } of ruling.servers)
          if (declaration.carrier === 'launch') this.window.listUnlisted(declaration);
        if (attempt.kind === 'stdio' || !attempt.isUnderWay)
          for (const { declaration } of ruling.servers) this.seen.add(declaration.id);
        if (ruling.outcome === 'admit') {
          start(ruling);
          this.record('allowed', ruling);
          return ruling;
        }
        const key = ruling.servers.map(versionKey).join();
        if (ruling.outcome === 'refuse' || cancelled.has(key) || Date.now() >= deadline) {
          this.record('blocked', ruling);
          throw new Error(redactText(refusalOf(ruling)));
        }
        if (!asked.has(key)) {
          asked.add(key);
          void this.prompter.askOnce(ruling.servers, ambiguityOf(ruling)).then((answer) => {
            if (answer !== 'reviewing') cancelled.add(key);
            wake();
          });
        }
        await new Promise<void>((resolve) => (wake = resolve));
      }
    } finally {
      listener.dispose();
      clearTimeout(timer);
    }
  }

  private record(kind: 'allowed' | 'blocked', { servers: [{ declaration, fingerprint }], reason }: Ruling): void {
    const detail = kind === 'blocked' ? reason : undefined;
    recordEvent(this.window.machine, declaration, { kind, fingerprint, by: 'VS Code', detail });
    this.window.log(`Launch of "${declaration.name}" ${kind}: ${reason}.`);
  }
}
