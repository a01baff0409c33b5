import type { Store } from '../../approval/store';
import { kept, uniqueBy } from '../../base/collections';
import { visible } from '../../base/visible';
import { clientLabels } from '../../clients';
import { precedentsFor, type Precedents } from '../../decisions/reuse';
import { groupsOf, mayBeApprovedTogether, needsOwnAnswer, versionOfGroup, type Group } from '../../presentation/groups';
import { lockTags } from '../../presentation/locking';
import { protectionTag } from '../../presentation/protection-tag';
import { reviewOf } from '../../presentation/review';
import { shortPath } from '../../report/summary';
import { needsDecision, type Server } from '../../scan/server';
import type { Snapshot } from '../../scan/snapshot';
import { newChatNote } from '../agent-host/new-chat';
import { awaitsRestart } from '../protection/running';
import type { Contributions } from './slots';
import type { Card, EnforcementRow, Listing } from './views';

/** What every page shows of one snapshot. */
export class Presenter {
  readonly groups: readonly Group[];
  /** Those that need a decision, the ones that need most care first. */
  readonly pending: readonly Group[];
  private readonly labels = new Map<string, string>();
  private found: Precedents | undefined;

  constructor(
    readonly snapshot: Snapshot,
    private readonly store: Store,
    readonly contributions: Contributions = {},
    /** The versions whose secrets the user asked to see. No other secret leaves the extension. */
    private readonly revealed: ReadonlySet<string> = new Set(),
  ) {
    const rank = (group: Group): number => (group[0].verdict.status === 'changed' ? 0 : needsOwnAnswer(group) ? 1 : 2);
    this.groups = groupsOf(snapshot.servers);
    this.pending = this.groups.filter(([server]) => needsDecision(server)).sort((a, b) => rank(a) - rank(b));
  }

  get precedents(): Precedents {
    return (this.found ??= precedentsFor(this.pending.flat(), this.store));
  }

  /** A path from the open folder or from the home folder, where it is inside one. */
  readonly labelOf = (file: string): string =>
    kept(this.labels, file, () => visible(shortPath(file, this.snapshot.discovery)));

  groupWith(id: string): Group | undefined {
    return this.groups.find((group) => group.some(({ declaration }) => declaration.id === id));
  }

  mayBeApprovedTogether(group: Group): boolean {
    return mayBeApprovedTogether(group, this.precedents);
  }

  cardOf(group: Group): Card {
    const [{ labelOf, precedents }, version] = [this, versionOfGroup(group)];
    const review = reviewOf(group, {
      labelOf,
      precedents,
      reveal: this.revealed.has(version),
      installedIn: this.snapshot.places,
    });
    const note = review.status === 'approved' ? undefined : newChatNote(group[0].declaration);
    return { ...review, ...listingOf(group), version, remarks: review.remarks.concat(note ?? []) };
  }

  enforcementOf(group: Group): EnforcementRow[] {
    const rows = group.flatMap((server) => this.rowsOf(server));
    return uniqueBy(rows, (row) => `${row.client} ${row.how} ${row.blocks}`);
  }

  private rowsOf(server: Server): readonly EnforcementRow[] {
    const { elsewhere, clients } = server.declaration;
    if (elsewhere === undefined) return this.contributions.enforcement?.(server) ?? [];
    const detail = `This config belongs to ${elsewhere}. Install MCP Latch there to block its servers.`;
    return [{ client: clientLabels(clients), how: 'not enforced from here', blocks: false, detail }];
  }
}

export function listingOf(group: Group): Listing {
  const [{ declaration, verdict }] = group;
  const { status, pinMoves } = verdict;
  const isInactive = declaration.elsewhere !== undefined || status === 'new' || status === 'changed';
  const protection = protectionTag(group);
  const tags = [
    protection && group.some(awaitsRestart) ? 'restart to apply protection' : protection,
    pinMoves.some(({ kind }) => kind === 'script') && 'script changed',
  ];
  return {
    id: declaration.id,
    shelf: needsDecision(group[0]) ? 'pending' : isInactive ? 'inactive' : status,
    tags: [
      ...tags.filter((tag) => tag !== false),
      ...(status === 'approved' ? lockTags(group.map(({ locking }) => locking)) : []),
    ],
  };
}
