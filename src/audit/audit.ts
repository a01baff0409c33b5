import type { Document, Span } from '../config/document';
import type { ConfigFile, Declaration, Discovery } from '../config/model';
import { mask } from '../launch/secrets';
import { worstFirst, type Finding, type Severity, type Target } from './finding';
import { isWrittenHere, locate, pathInFile } from './locate';
import type { Report, Rule } from './rule';
import { rules } from './rules';
import { AuditedServer } from './server';

/** One rule's findings on one server or file stop here, for each severity, so that a hostile file cannot flood a report. */
const maxFindingsPerRule = 20;

/** The findings that belong to no one server. An audit runs nothing and contacts nothing. */
export function auditFiles(discovery: Discovery): Finding[] {
  return [
    ...discovery.files.flatMap((file) => auditFile(file, discovery)),
    ...(discovery.alterations ?? []).flatMap((alteration) => auditServer(alteration, discovery, true)),
  ].sort(worstFirst);
}

/** An alteration is a project's addition to a user's server. Only what the project wrote is held against it. */
export function auditServer(declaration: Declaration, discovery: Discovery, isAlteration = false): Finding[] {
  const server = new AuditedServer(declaration, discovery);
  const findings = new Findings(declaration.file, declaration.document, server, isAlteration);
  for (const rule of rules) rule.checkServer?.(server, findings.reportFor(rule));
  return findings.all.sort(worstFirst);
}

function auditFile(file: ConfigFile, discovery: Discovery): Finding[] {
  const findings = new Findings(file.file, file.document);
  for (const rule of rules) rule.checkFile?.(file, findings.reportFor(rule), discovery);
  return findings.all;
}

class Findings {
  readonly all: Finding[] = [];

  constructor(
    private readonly file: string,
    private readonly document: Document,
    private readonly server?: AuditedServer,
    private readonly isAlteration = false,
  ) {}

  reportFor({ id, remedy }: Rule): Report {
    const counts: Partial<Record<Severity, number>> = {};
    return (severity, target, text) => {
      const { file, document, all } = this;
      if (this.isAlteration && this.server && !isWrittenHere(this.server.declaration, target as Target)) return;
      if ((counts[severity] = (counts[severity] ?? 0) + 1) > maxFindingsPerRule) return;
      const span = this.spanOf(target);
      const message = this.withoutSecrets(text);
      if (all.some((finding) => finding.span.start === span.start && finding.message === message)) return;
      const { line } = document.positionAt(span.start);
      const path = typeof target === 'number' ? [] : target.path;
      all.push({ rule: id, severity, message, remedy, file, line, span, path });
    };
  }

  private spanOf(target: Target | number): Span {
    if (typeof target === 'number') return { start: target, end: target + 1 };
    const path = this.server && !target.isFromTop ? pathInFile(this.server.declaration, target.path) : target.path;
    return locate(this.document, path, target);
  }

  /** A rule may quote a word that only its neighbours mark as a secret. */
  private withoutSecrets(message: string): string {
    for (const { value } of this.server?.secrets ?? []) {
      message = message.replaceAll(value.length < 8 ? `"${value}"` : value, mask);
    }
    return message;
  }
}
