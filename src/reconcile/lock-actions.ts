import type { RecordSettings } from '../approval/record';
import { UserError } from '../base/errors';
import { visible } from '../base/visible';
import type { Places } from '../config/places';
import type { Decisions } from '../decisions/decisions';
import type { Locker } from '../locking/locker';
import { removeCopies, unlock } from '../locking/sweep';
import { confinedLocker } from '../protection/packages/confined';
import { lockerOf, requestOf } from '../protection/packages/locked';
import type { Watching } from '../protection/packages/steps';
import { forgetUvCache } from '../protection/packages/uv-run';
import { requireApproved, resolveStart, underProtection, type Ask } from '../protection/resolve';
import { planFor } from '../protection/sandbox/plan';
import { lockTerms } from '../scan/locking';
import type { Scanner } from '../scan/scanner';
import type { Server } from '../scan/server';
import { reconcileServers } from './reconcile';

/** A package manager has no use for what only the client knows. */
const unknownValue: Ask = () => '';

/** Everything that a user does to one server's lock, from the panel or the command line. */
export class LockActions {
  constructor(
    private readonly server: Server,
    private readonly places: Places,
    private readonly watching: Watching = {},
  ) {}

  /** Locks and installs it now, for a client that would not wait for that. */
  install(): Promise<unknown> {
    return this.locker().install();
  }

  /** Asks the registry for a newer release. Nothing is installed. */
  look(): Promise<void> {
    return this.locker().look();
  }

  /** Takes the newer release, or goes back to the previous one. It runs from the server's next start. */
  async take(digest: string, decisions: Decisions): Promise<void> {
    const from = this.server.locking?.lock?.current.version ?? '';
    const { version } = await this.locker().take(digest);
    await decisions.configure(this.server, () => ({}), `locked to ${version}, from ${from}`);
  }

  /** With no review. Code that has no lock is fetched again at the next start. */
  async takeNewest(decisions: Decisions): Promise<void> {
    const {
      server,
      places: { machine },
    } = this;
    const { id } = server.declaration;
    if (server.locking?.state !== 'locked') {
      forgetUvCache({ machine, id });
      return removeCopies(machine, id);
    }
    const locker = this.locker();
    await locker.look();
    const newer = locker.lock?.newer;
    if (newer) await this.take(newer.digest, decisions);
  }

  /** Returns the file that it edited, to start the server through the launcher or no longer. */
  async choose(
    locking: RecordSettings['locking'],
    decisions: Decisions,
    scanner: Scanner,
  ): Promise<string | undefined> {
    const { server, places } = this;
    const { declaration, record } = server;
    requireApproved(server);
    const detail = { follow: 'follows new releases', launcher: 'locked through the launcher', '': 'locked' };
    const locksAsOf = server.locking?.state === 'installed' ? undefined : new Date().toISOString();
    const decide = (): unknown => decisions.configure(server, () => ({ locking, locksAsOf }), detail[locking ?? '']);
    const [difference] = await reconcileServers(scanner, places.workspace, [declaration.id], decide);
    if (difference?.fault !== undefined) {
      await decisions.configure(server, () => ({ locking: record?.locking }), 'its entry was not rewritten');
      throw new UserError(difference.fault);
    }
    if (locking === 'follow') await unlock(places.machine, declaration.id);
    return difference?.file;
  }

  private locker(): Locker {
    const { server, places, watching } = this;
    const { declaration, record } = server;
    requireApproved(server);
    const start = resolveStart(declaration, places, unknownValue);
    const request = 'url' in start ? undefined : requestOf(start);
    if ('url' in start || !request) throw new UserError(`"${visible(declaration.name)}" has no locked package.`);
    if (record?.protection?.mode !== 'confine') {
      const terms = lockTerms(server, places);
      return lockerOf({ machine: places.machine, id: declaration.id, terms, start }, request, watching);
    }
    const confined = { ...underProtection(server, places, record.protection, start), start };
    return confinedLocker(confined, planFor(confined), request, watching);
  }
}
