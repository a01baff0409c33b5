import type { Document, Span } from '../config/document';
import type { ConfigFile, Declaration, Discovery } from '../config/model';
import { mask } from '../launch/secrets';
import { worstFirst, type Finding, type Severity, type Target } from './finding';
import { isWrittenHere, locate, pathInFile } from './locate';
import type { Report, Rule } from './rule';
import { rules } from './rules';
import { AuditedServer, type LockedPackage } from './server';

/** One rule's findings on one server or file stop here, for each severity, so that a hostile file cannot flood a report. */
const maxFindingsPerRule = 20;

/** The findings that belong to no one server. An audit runs nothing and contacts nothing. */
export function auditFiles(discovery: Discovery): Finding[] {
  return [
    ...discovery.files.flatMap((file) => findingsIn(file, (rule, report) => rule.checkFile?.(file, report, discovery))),
    ...(discovery.alterations ?? []).flatMap((alteration) =>
      auditServer(alteration, discovery, { isAlteration: true }),
    ),
  ].sort(worstFirst);
}

/** An alteration is a project's addition to a user's server. Only what the project wrote is held against it. */
export function auditServer(
  declaration: Declaration,
  discovery: Discovery,
  { isAlteration = false, locked }: { isAlteration?: boolean; locked?: LockedPackage } = {},
): Finding[] {
  const server = new AuditedServer(declaration, discovery, locked);
  const isHeld = (target: Target): boolean => !isAlteration || isWrittenHere(declaration, target);
  return findingsIn(declaration, (rule, report) => rule.checkServer?.(server, report), server, isHeld).sort(worstFirst);
}

function findingsIn(
  { file, document }: Pick<ConfigFile, 'file' | 'document'>,
  check: (rule: Rule, report: Report) => void,
  server?: AuditedServer,
  isHeld?: (target: Target) => boolean,
): Finding[] {
  const all: Finding[] = [];
  for (const rule of rules) {
    const counts: Partial<Record<Severity, number>> = {};
    check(rule, (severity, target, text) => {
      if (isHeld?.(target as Target) === false) return;
      if ((counts[severity] = (counts[severity] ?? 0) + 1) > maxFindingsPerRule) return;
      const span = spanOf(target, document, server);
      const message = withoutSecrets(text, server);
      if (all.some((finding) => finding.span.start === span.start && finding.message === message)) return;
      const { line } = document.positionAt(span.start);
      const path = typeof target === 'number' ? [] : target.path;
      all.push({ rule: rule.id, severity, message, remedy: rule.remedy, file, line, span, path });
    });
  }
  return all;
}

function spanOf(target: Target | number, document: Document, server?: AuditedServer): Span {
  if (typeof target === 'number') return { start: target, end: target + 1 };
  return locate(
    document,
    server && !target.isFromTop ? pathInFile(server.declaration, target.path) : target.path,
    target,
  );
}

/** A rule may quote a word that only its neighbours mark as a secret. */
function withoutSecrets(message: string, server?: AuditedServer): string {
  for (const { value } of server?.secrets ?? [])
    message = message.replaceAll(value.length < 8 ? `"${value}"` : value, mask);
  return message;
}
