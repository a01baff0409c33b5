import type { Finding } from '../../audit/finding';
import { visible } from '../../base/visible';
import { clientLabels } from '../../discovery/clients';
import { coverageOf } from '../../enforcement/protect/coverage';
import { shortPath } from '../../report/summary';
import type { Server, Snapshot } from '../../snapshot/snapshot';
import { groupsOf, shelfOf, type Group } from './groups';
import type { Contributions } from './slots';
import type { EnforcementRow, FindingView, Heading, Location } from './views';

/** One snapshot, and the words that every page uses for it. */
export class Scene {
  readonly groups: readonly Group[];
  private readonly labels = new Map<string, string>();

  constructor(
    readonly snapshot: Snapshot,
    readonly contributions: Contributions = {},
  ) {
    this.groups = groupsOf(snapshot);
  }

  /** A path from the open folder or from the home folder, where it is inside one. */
  labelOf(file: string): string {
    const label = this.labels.get(file) ?? visible(shortPath(file, this.snapshot.survey.discovery));
    this.labels.set(file, label);
    return label;
  }

  locationOf({ file, line }: { file: string; line: number }): Location {
    return { label: `${this.labelOf(file)}:${line}`, file, line };
  }

  findingView(finding: Finding): FindingView {
    const { rule, severity, message, remedy } = finding;
    return { rule, severity, message: visible(message), remedy, location: this.locationOf(finding) };
  }

  headingOf(group: Group): Heading {
    const [{ declaration, verdict }] = group;
    const tags = [protectionTag(group), verdict.pinMoves.some(({ kind }) => kind === 'script') && 'script changed'];
    return {
      id: declaration.id,
      name: visible(declaration.name),
      status: verdict.status,
      shelf: shelfOf(group),
      tags: tags.filter((tag) => tag !== false),
      sources: group.map(({ declaration: source }) => ({
        id: source.id,
        clients: source.clients.map((client) => clientLabels([client])),
        scope: source.scope,
        location: source.carrier === 'launch' ? undefined : this.locationOf(source),
      })),
    };
  }

  enforcementOf(group: Group): EnforcementRow[] {
    const rows = group.flatMap((server) => this.rowsOf(server));
    return [...new Map(rows.map((row) => [`${row.client} ${row.how} ${row.blocks}`, row])).values()];
  }

  private rowsOf(server: Server): readonly EnforcementRow[] {
    const { elsewhere, clients } = server.declaration;
    if (elsewhere === undefined) return this.contributions.enforcement?.(server) ?? [];
    const detail = `This config belongs to ${elsewhere}. Install MCP Latch there to block its servers.`;
    return [{ client: clientLabels(clients), how: 'not enforced from here', blocks: false, detail }];
  }
}

/** Says "protected" only if every client goes through the launcher. */
function protectionTag(group: Group): string | false {
  const coverages = group.flatMap(({ declaration, record }) => (record?.protection ? coverageOf(declaration) : []));
  if (coverages.length === 0) return false;
  if (coverages.every(({ covered }) => covered.length === 0)) return 'protection not applied';
  const isWhole = coverages.length === group.length && coverages.every(({ uncovered }) => uncovered.length === 0);
  return isWhole ? 'protected' : 'partly protected';
}
