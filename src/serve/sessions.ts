import type { Writable } from 'node:stream';
import { isDeepStrictEqual } from 'node:util';
import { recordEvent } from '../approval/history';
import { kept } from '../base/collections';
import { messageOf, UserError } from '../base/errors';
import { visible } from '../base/visible';
import { shown } from '../launch/secrets';
import type { Notify } from '../protection/notice';
import { noticeRecorder } from '../protection/notice-store';
import type { ProtectedServer } from '../protection/server';
import { openSession, type Session } from '../protection/session';
import { startGuarded } from '../protection/start';
import type { Offer, Offers } from './offers';

interface Running {
  readonly server: ProtectedServer;
  readonly session: Promise<Session>;
  readonly starting: AbortController;
  isUp?: boolean;
}

const startSeconds = 60;
const reviewEveryMs = 2000;

/** Starts each offered server when it is first needed, and keeps it for later programs while it stays approved. */
export class Sessions {
  private readonly running = new Map<string, Running>();
  private readonly notifiers = new Map<string, Notify>();
  private readonly review = setInterval(() => this.stopRevoked(), reviewEveryMs).unref();

  constructor(
    private readonly offers: Offers,
    private readonly log: Writable,
  ) {}

  /** The only way to a server. The decision is asked each time, and again after waiting for a start. */
  async sessionOf(offer: Offer): Promise<Session> {
    const server = this.offers.require(offer.declaration);
    const running = this.stillRunning(server) ?? this.start(server, offer);
    if (running.isUp) return running.session;
    const session = await running.session;
    running.isUp = true;
    if (isHeldAlike(server, this.offers.require(server))) return session;
    return this.sessionOf(offer);
  }

  notifierOf({ declaration: { id, name, file } }: Offer): Notify {
    const { machine } = this.offers.scanner;
    const print = (line: string): unknown => this.log.write(`${line}\n`);
    return kept(this.notifiers, id, () => noticeRecorder({ machine, id, name, file }, print));
  }

  async close(): Promise<void> {
    clearInterval(this.review);
    await Promise.all([...this.running.values()].map((running) => this.stop(running)));
  }

  private stillRunning(server: ProtectedServer): Running | undefined {
    const running = this.running.get(server.id);
    if (!running || isHeldAlike(running.server, server)) return running;
    void this.stop(running);
    return undefined;
  }

  private start(server: ProtectedServer, offer: Offer): Running {
    const { machine, id, name } = server;
    recordEvent(machine, server, { kind: 'allowed', by: 'serve' });
    const starting = new AbortController();
    const timer = setTimeout(() => starting.abort(), startSeconds * 1000);
    const session = startGuarded(server, this.log, this.notifierOf(offer))
      .then((upstream) => openSession(upstream, { signal: starting.signal }))
      .catch((error: unknown) => {
        throw new UserError(`"${visible(name)}" did not start: ${shown(messageOf(error))}`);
      })
      .finally(() => clearTimeout(timer));
    const running = { server, session, starting };
    const forget = (): void => this.forget(running);
    session.then(({ ended }) => ended).then(forget, forget);
    this.running.set(id, running);
    return running;
  }

  private stopRevoked(): void {
    for (const running of this.running.values()) {
      try {
        this.stillRunning(this.offers.require(running.server));
      } catch (error) {
        this.log.write(`MCP Latch: stopping a server. ${messageOf(error)}\n`);
        void this.stop(running);
      }
    }
  }

  private async stop(running: Running): Promise<void> {
    this.forget(running);
    running.starting.abort();
    await running.session.then((session) => session.close()).catch(() => undefined);
  }

  private forget(running: Running): void {
    if (this.running.get(running.server.id) === running) this.running.delete(running.server.id);
  }
}

/** A session keeps the protection that it started with, so a change to that calls for a new one. */
function isHeldAlike(a: ProtectedServer, b: ProtectedServer): boolean {
  const terms = ({ protection, start }: ProtectedServer): unknown => [{ ...protection, code: undefined }, start];
  return isDeepStrictEqual(terms(a), terms(b));
}
