import { isAtLeast, worstFirst } from '../../audit/finding';
import { groupBy } from '../../base/collections';
import { counted } from '../../base/visible';
import { clientLabels } from '../../clients';
import { paragraphs } from '../../presentation/review-text';
import type { Server } from '../../scan/server';
import type { Snapshot } from '../../scan/snapshot';
import { allFindings, countByStatus, shortPath } from '../summary';
import { bullets, table } from './markdown';
import type { Profile } from './profile';
import type { Sanitizer } from './sanitizer';

/** For each client, by its label, how a block of the server is enforced. */
export type EnforcementOf = (server: Server) => readonly { client: string; how: string; detail?: string }[];

/** The reviewer's five questions: what the configs can tell, then what is left for a person to answer. */
export class Questions {
  constructor(
    private readonly snapshot: Snapshot,
    private readonly profiles: readonly Profile[],
    private readonly safe: Sanitizer,
    private readonly enforcementOf: EnforcementOf,
  ) {}

  all(): string {
    return paragraphs(this.workflows(), this.systems(), this.approvals(), this.dataLeaving(), this.owners());
  }

  private workflows(): string {
    const clients = new Set(this.profiles.flatMap(({ server }) => server.declaration.clients));
    const rows = [...clients].map((client) => {
      const servers = this.profiles.filter(({ server }) => server.declaration.clients.includes(client));
      return [clientLabels([client]), this.list(servers.map(({ server }) => server.declaration.name)), ''];
    });
    return paragraphs(
      '### 1. Which agent workflows are in production?',
      table(['Client', 'Servers configured', 'In production?'], rows),
      '**Open:** a config shows what is set up, not what is used, by whom, or for what.',
    );
  }

  private systems(): string {
    const rows = this.profiles.map((profile) => [
      this.nameOf(profile),
      this.localAccess(profile),
      this.list([...profile.hosts, ...profile.paths]),
      this.list(profile.credentials),
    ]);
    return paragraphs(
      '### 2. Which systems can tools read and write?',
      table(['Server', 'On this machine', 'Hosts and paths that it is given', 'Credentials that it is given'], rows),
      '**Open:** which tools write as well as read, and what each credential is allowed to do.',
    );
  }

  private localAccess({ server: { declaration, record }, inContainer }: Profile): string {
    if (declaration.launch.command === undefined) return 'No process';
    if (record?.protection?.mode !== 'confine') return inContainer ? 'A container' : "All of the user's rights";
    const { readPaths, writePaths, readProject, writeProject } = record.protection;
    const granted = (paths: readonly string[], hasProject: boolean): string =>
      this.list(hasProject ? ['the open project', ...paths] : paths);
    return `Confined when MCP Latch starts it. Granted to read: ${granted(readPaths, readProject)}; to write: ${granted(writePaths, writeProject)}`;
  }

  private approvals(): string {
    const unasked = this.profiles.flatMap((profile) => {
      const { unaskedTools } = profile;
      if (unaskedTools.length === 0) return [];
      return `${this.nameOf(profile)} runs ${unaskedTools === 'all' ? 'every tool' : this.list(unaskedTools)} without asking.`;
    });
    const settings = this.snapshot.findings
      .filter(({ rule }) => /approval|override/.test(rule))
      .map(({ file, message }) => `${this.fileName(file)}: ${this.safe.text(message)}`);
    return paragraphs(
      '### 3. What needs human approval, and where is that enforced?',
      `**Starting a server** needs an approval of its exact launch, kept outside the repository: ${countByStatus(this.snapshot) || 'no servers'}.`,
      this.enforcement(),
      `**Calling a tool** is left to each client's own prompt.${unasked.length + settings.length > 0 ? ` These settings take a client's question away, about a tool or a server:` : ' No config that was read turns it off.'}`,
      bullets([...unasked, ...settings]),
      '**Open:** approvals that a client keeps in its own state or is given by a flag, and which actions should always need a person.',
    );
  }

  /** Servers that one client treats alike share a row. */
  private enforcement(): string {
    const rows = this.snapshot.servers.flatMap((server) =>
      this.enforcementOf(server).map(({ client, how, detail = '' }) => ({
        cells: [client, how, this.safe.text(detail)],
        name: server.declaration.name,
      })),
    );
    const alike = groupBy(rows, ({ cells }) => cells.join()).values();
    const cells = Array.from(alike, (group) => [...group[0].cells, this.list(group.map(({ name }) => name))]);
    return table(['Client', 'A block is enforced', 'Note', 'Servers'], cells);
  }

  private dataLeaving(): string {
    const remote = this.profiles
      .filter(({ remoteHosts }) => remoteHosts.length > 0)
      .map((profile) => {
        const credentials = profile.credentials.length > 0 ? `, with ${this.list(profile.credentials)}` : '';
        return `${this.nameOf(profile)} sends every tool call to ${this.list(profile.remoteHosts)}${credentials}.`;
      });
    const local = this.profiles.filter(({ server }) => server.declaration.launch.command !== undefined);
    const confined = local.flatMap((profile) => {
      const protection = profile.server.record?.protection;
      if (protection?.mode !== 'confine') return [];
      return `${this.nameOf(profile)}, when MCP Latch starts it, may reach only these hosts: ${this.list(protection.allowedHosts)}.`;
    });
    const unconfined = local.length - confined.length;
    return paragraphs(
      '### 4. What data may leave?',
      bullets([
        ...remote,
        ...confined,
        ...(unconfined > 0
          ? [`MCP Latch does not limit where ${counted(unconfined, 'local server')} can send data.`]
          : []),
        "Whatever a tool returns goes to the client's model provider.",
      ]),
      '**Open:** which classes of data are allowed to leave, and on what terms each recipient keeps them.',
    );
  }

  private owners(): string {
    const rows = allFindings(this.snapshot)
      .filter(({ severity }) => isAtLeast(severity, 'medium'))
      .sort(worstFirst)
      .map(({ severity, rule, file, line }) => [severity, rule, this.fileName(file, line), '', '']);
    return paragraphs(
      '### 5. Who owns the fixes, and by when?',
      table(['Severity', 'Rule', 'Where', 'Owner', 'Due'], rows) || 'No open finding is medium or worse.',
      '**Open:** owners and dates, and who reviews later changes to these configs.',
    );
  }

  private fileName(file: string, line?: number): string {
    return this.safe.code(shortPath(file, this.snapshot.discovery) + (line === undefined ? '' : `:${line}`));
  }

  private nameOf({ server }: Profile): string {
    return this.safe.code(server.declaration.name);
  }

  private list(items: readonly string[]): string {
    return [...new Set(items)].map((item) => this.safe.code(item)).join(', ') || 'none';
  }
}
