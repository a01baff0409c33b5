import { version } from '../../../package.json';
import { worstFirst, type Finding } from '../../audit/finding';
import { uniqueBy } from '../../base/collections';
import { counted, dayOf } from '../../base/visible';
import { clientLabels } from '../../clients';
import { paragraphs } from '../../presentation/review-text';
import type { Snapshot } from '../../scan/snapshot';
import { allFindings, countBySeverity, shortPath } from '../summary';
import { shownLaunch } from '../text-safety';
import { diagram } from './diagram';
import { bullets, table } from './markdown';
import { profileOf } from './profile';
import { Questions, type EnforcementOf } from './questions';
import { Sanitizer } from './sanitizer';

const limits = [
  'Prompt injection at run time: what a tool description, a web page or a document tells the agent to do.',
  "A token's real scope, or whether it is still valid.",
  "What a server's code does, or which tools it offers. No server was started or contacted.",
  'Servers that no file on this machine declares: those of other extensions, of command-line flags, of an account in the cloud, or on the other side of a remote window.',
];

/** A document to hand to a reviewer. It holds no secret, account name or home path. */
export function assessmentBrief(snapshot: Snapshot, enforcementOf: EnforcementOf): string {
  const { servers, problems, discovery, request } = snapshot;
  const safe = new Sanitizer(snapshot);
  const profiles = servers.map((server) => profileOf(server, discovery));
  const pathOf = (file: string): string => shortPath(file, discovery);
  const where = ({ file, line }: Pick<Finding, 'file' | 'line'>): string => safe.code(`${pathOf(file)}:${line}`);
  const findings = allFindings(snapshot);
  const scope = request.workspaceOnly ? "one project's configs" : 'the configs of one project and one user';
  const inventory = servers.map(({ declaration, verdict, fingerprint }) => [
    safe.code(declaration.name),
    verdict.status,
    clientLabels(declaration.clients),
    `${where(declaration)} (${declaration.scope})`,
    `${declaration.launch.transport}: ${safe.code(shownLaunch(declaration.launch))}`,
    `\`${fingerprint.slice(0, 12)}\``,
  ]);

  return paragraphs(
    '# MCP assessment brief',
    `Made by MCP Latch ${version} on ${dayOf(new Date().toISOString())}, from ${scope}. It found ${counted(servers.length, 'server')} and ${counted(findings.length, 'open finding')}${findings.length > 0 ? ` (${countBySeverity(findings)})` : ''}. Values that may be secrets, account names and home paths are removed; host, package and server names are not.`,
    problems.length > 0 ? '**This brief is incomplete.** These could not be read:' : '',
    bullets(problems.map((problem) => `${where(problem)}: ${safe.text(problem.message)}`)),
    '## Inventory',
    table(['Server', 'Status', 'Clients', 'Declared in', 'Launch', 'Fingerprint'], inventory) || 'No server was found.',
    servers.length > 0 ? paragraphs('## What reaches what', diagram(profiles, safe)) : '',
    '## Findings',
    findingsSection(snapshot, safe, where),
    '## Five questions',
    new Questions(snapshot, profiles, safe, enforcementOf).all(),
    '## What a config review cannot show',
    bullets(limits),
  );
}

function findingsSection(
  { servers, findings }: Snapshot,
  safe: Sanitizer,
  where: (finding: Finding) => string,
): string {
  const open = [
    ...findings.map((finding) => ({ ...finding, name: '' })),
    ...servers.flatMap((server) => server.findings.map((finding) => ({ ...finding, name: server.declaration.name }))),
  ].sort(worstFirst);
  const row = (finding: Finding, name: string): string[] => [
    finding.severity,
    finding.rule,
    safe.code(name),
    where(finding),
    safe.text(finding.message),
  ];
  const headings = ['Severity', 'Rule', 'Server', 'Where', 'Finding'];
  const rows = open.map((finding) => row(finding, finding.name));
  const remedies = uniqueBy(open, ({ rule }) => rule).map(({ rule, remedy }) => [rule, safe.text(remedy)]);
  const dismissed = servers.flatMap((server) =>
    server.dismissed.map((one) => [...row(one, server.declaration.name), safe.text(one.reason)]),
  );
  return paragraphs(
    table(headings, rows) || 'No open findings.',
    table(['Rule', 'Remedy'], remedies),
    dismissed.length > 0 ? 'Dismissed by the user:' : '',
    table([...headings, 'Reason'], dismissed),
  );
}
