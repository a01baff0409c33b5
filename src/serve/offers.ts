import { defaultProtection, type CodeLimits, type Protection } from '../approval/protection';
import { UserError } from '../base/errors';
import { visible } from '../base/visible';
import type { Workspace } from '../config/model';
import { protectedServer } from '../protection/resolve';
import type { ProtectedServer } from '../protection/server';
import { latestSnapshot } from '../scan/latest';
import type { Scanner } from '../scan/scanner';
import type { Server } from '../scan/server';
import type { Snapshot } from '../scan/snapshot';

/** A server that its user offers to programs. It can be called only while its verdict is `approved`. */
export interface Offer extends Pick<Server, 'declaration' | 'verdict'> {
  /** Its key in `tools`. */
  readonly key: string;
  readonly protection: Protection;
}

/** What the configs and the store offer at this moment. No verdict is ever kept. */
export class Offers {
  private readonly current: () => Snapshot;

  constructor(
    readonly scanner: Scanner,
    workspace: Workspace,
  ) {
    this.current = latestSnapshot(
      () => scanner,
      () => ({ workspace }),
    );
  }

  /** With those that are held for review, so that editing a strict server's config cannot lift its limits. */
  all(): Offer[] {
    const snapshot = this.current();
    const read = this.scanner.store.reader();
    const offered = snapshot.declarations.flatMap((declaration) => {
      const stored = read(declaration.id);
      const { protection, deniedAt } = stored.record ?? {};
      if (!protection?.offer || deniedAt !== undefined || declaration.elsewhere !== undefined) return [];
      return { declaration, verdict: snapshot.assess(declaration, stored).verdict, protection };
    });
    return offered.map((server) => {
      const { id, name } = server.declaration;
      const isShared = offered.some(({ declaration }) => declaration.name === name && declaration.id !== id);
      return { ...server, key: isShared ? `${name}#${id.slice(0, 6)}` : name };
    });
  }

  /** Decides anew. Throws a `UserError` unless the server is still approved, protected and offered. */
  require({ id, name }: Pick<ProtectedServer, 'id' | 'name'>): ProtectedServer {
    const snapshot = this.current();
    const found = snapshot.server(id);
    if (!found) throw new UserError(`"${visible(name)}" is no longer declared in a config that can be read.`);
    const server = protectedServer(found, snapshot.places);
    if (!server.protection.offer) throw new UserError(`The user no longer offers "${visible(name)}" to programs.`);
    return server;
  }
}

export function isCallable({ verdict }: Offer): boolean {
  return verdict.status === 'approved';
}

export function strictestLimits(offers: readonly Offer[]): CodeLimits {
  const all = offers.length > 0 ? offers.map(({ protection }) => protection.code) : [defaultProtection.code];
  const least = (limit: Exclude<keyof CodeLimits, 'fetch'>): number => Math.min(...all.map((limits) => limits[limit]));
  return {
    timeoutSeconds: least('timeoutSeconds'),
    memoryMb: least('memoryMb'),
    maxCalls: least('maxCalls'),
    fetch: offers.some(isCallable) && all.every(({ fetch }) => fetch),
  };
}

export function noSuchServer(key: string, offers: readonly Offer[]): UserError {
  const keys = offers.filter(isCallable).map((offer) => JSON.stringify(offer.key));
  const choice = keys.length > 0 ? `Offered: ${keys.join(', ')}.` : howToOffer;
  return new UserError(`"${visible(key)}" is not among the approved servers that the user offers. ${choice}`);
}

export const howToOffer =
  'The user offers a protected server in the MCP Latch panel, or with "mcp-latch protect <server> --offer".';
