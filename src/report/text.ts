import type { Status } from '../approval/decide';
import type { Finding, Severity } from '../audit/finding';
import { counted, visible } from '../base/visible';
import { clientLabels } from '../clients';
import { installedAmong } from '../clients/installed';
import type { ConfigFile } from '../config/model';
import { shown } from '../launch/secrets';
import { lockTags } from '../presentation/locking';
import { protectionTag } from '../presentation/protection-tag';
import { scriptNoteOf } from '../presentation/scripts';
import { needsDecision, type Server } from '../scan/server';
import type { Snapshot } from '../scan/snapshot';
import { Excerpts, type Excerpt } from './excerpt';
import { allFindings, countBySeverity, countByStatus, shortPath } from './summary';
import { shownLaunch } from './text-safety';

const styles: Readonly<Record<Severity | Status | 'bold' | 'dim', string>> = {
  critical: '1;35',
  high: '1;31',
  medium: '33',
  low: '36',
  info: '2',
  approved: '32',
  new: '33',
  changed: '1;33',
  denied: '31',
  invalid: '1;31',
  bold: '1',
  dim: '2',
};

/** For a terminal: each file, its servers, and each finding under the source that it is about. */
export function textReport(snapshot: Snapshot, { hasColour = false } = {}): string {
  const report = new TextReport(snapshot, hasColour);
  for (const file of snapshot.discovery.files) report.addFile(file);
  report.addSummary();
  return report.lines.join('\n');
}

class TextReport {
  readonly lines: string[] = [];
  private readonly remedied = new Set<string>();
  private readonly serversByFile = new Map<string, Server[]>();

  constructor(
    private readonly snapshot: Snapshot,
    private readonly hasColour: boolean,
  ) {
    for (const { file } of snapshot.discovery.files) this.serversByFile.set(file, []);
    for (const server of snapshot.servers) this.serversByFile.get(server.declaration.file)?.push(server);
  }

  addFile({ file, scope, document }: ConfigFile): void {
    const servers = this.serversByFile.get(file) ?? [];
    const general = this.snapshot.findings.filter((finding) => finding.file === file);
    if (servers.length + general.length === 0) return;
    const path = visible(shortPath(file, this.snapshot.discovery));
    let excerpts: Excerpts | undefined;
    const addFindings = (findings: readonly Finding[]): void => {
      for (const finding of findings)
        this.addFinding(finding, path, (excerpts ??= new Excerpts(document)).at(finding.span));
    };
    this.lines.push(`${this.paint('bold', path)} ${this.paint('dim', `(${scope})`)}`);
    addFindings(general);
    for (const server of servers) {
      this.addServer(server);
      addFindings(server.findings);
    }
    this.lines.push('');
  }

  addSummary(): void {
    const { snapshot, lines } = this;
    const { servers, problems, discovery } = snapshot;
    const findings = allFindings(snapshot);
    const where = `${counted(discovery.searched.length, 'place')} searched on ${visible(discovery.machine.name)}`;
    if (servers.length > 0)
      lines.push(`${this.paint('bold', counted(servers.length, 'server'))}: ${countByStatus(snapshot)} (${where}).`);
    else if (problems.length === 0) lines.push(`No MCP servers found (${where}).`);
    if (findings.length > 0)
      lines.push(`${this.paint('bold', counted(findings.length, 'finding'))}: ${countBySeverity(findings)}.`);
    else if (servers.length > 0 && problems.length === 0) lines.push('No findings.');
    if (problems.length > 0)
      lines.push(
        this.paint('high', `This result is incomplete: ${counted(problems.length, 'error')} in reading the configs.`),
      );
    if (servers.some(needsDecision)) lines.push('Decide on new and changed servers with "mcp-latch review".');
  }

  private addServer(server: Server): void {
    const { declaration, verdict, dismissed, inherited } = server;
    const { status, reason } = verdict;
    const { id, name, launch } = declaration;
    const clients = installedAmong(declaration.clients, this.snapshot.places);
    const protection = protectionTag([server], () => clients);
    const tags = [...(protection ? [protection] : []), ...(status === 'approved' ? lockTags([server.locking]) : [])];
    const details = this.paint('dim', [launch.transport, clientLabels(clients), ...tags, `id ${id}`].join(' · '));
    this.lines.push(
      '',
      `  ${this.paint('bold', shown(name))}  ${this.paint(status, status)}  ${details}`,
      `    ${shownLaunch(launch)}`,
    );
    if (status === 'changed' || status === 'invalid') this.lines.push(`    Held, because ${shown(reason)}.`);
    if (inherited && inherited.id !== id && status !== 'changed')
      this.lines.push(this.paint('dim', `    Decided in the worktree ${visible(inherited.worktree)}.`));
    const note = scriptNoteOf(server);
    if (note !== undefined) this.lines.push(`    ${note}`);
    for (const { rule, reason } of dismissed)
      this.lines.push(this.paint('dim', `    dismissed ${rule}: ${visible(reason)}`));
  }

  private addFinding(
    { severity, rule, message, remedy, line }: Finding,
    path: string,
    excerpt: Excerpt | undefined,
  ): void {
    const { lines } = this;
    lines.push(
      `    ${this.paint(severity, severity)} ${rule}  ${this.paint('dim', `${path}:${line}`)}`,
      `      ${visible(message)}`,
    );
    if (excerpt?.marked) {
      const { before, marked, after } = excerpt;
      lines.push(
        `      ${this.paint('dim', `${line} |`)} ${before}${marked}${after}`,
        `      ${this.paint('dim', `${' '.repeat(String(line).length)} |`)} ${' '.repeat(before.length)}${this.paint(severity, '^'.repeat(marked.length))}`,
      );
    }
    // The remedy is the rule's, so once is enough.
    if (!this.remedied.has(rule)) lines.push(`      Fix: ${remedy}`);
    this.remedied.add(rule);
  }

  private paint(style: keyof typeof styles, text: string): string {
    return this.hasColour ? `\x1b[${styles[style]}m${text}\x1b[0m` : text;
  }
}
