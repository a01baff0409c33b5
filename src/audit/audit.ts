import type { Document, Span } from '../discovery/document';
import type { ConfigFile, Declaration, Discovery } from '../discovery/model';
import { worstFirst, type Audit, type Finding, type Severity } from './finding';
import { isWrittenHere, locate, pathInFile } from './locate';
import type { Report, Rule, Target } from './rule';
import { rules } from './rules';
import { mask } from './secrets';
import { AuditedServer } from './server';
import { traitsOf } from './traits';

/** One rule's findings on one server or file stop here, for each severity, so that a hostile file cannot flood a report. */
const maxFindingsPerRule = 20;

/** Applies every rule. It runs nothing and contacts nothing. */
export function audit(discovery: Discovery): Audit {
  const byServer = new Map<string, readonly Finding[]>();
  for (const declaration of discovery.declarations) byServer.set(declaration.id, auditServer(declaration, discovery));
  const general = [
    ...discovery.files.flatMap((file) => auditFile(file, discovery)),
    ...(discovery.alterations ?? []).flatMap((alteration) => auditServer(alteration, discovery, true)),
  ];
  return { byServer, general: general.sort(worstFirst) };
}

/** An alteration is a project's addition to a user's server. Only what the project wrote is held against it. */
export function auditServer(declaration: Declaration, discovery: Discovery, isAlteration = false): Finding[] {
  const server = new AuditedServer(declaration, discovery);
  const collector = new Collector(declaration.file, declaration.document, server, isAlteration);
  rulesFor(traitsOf(server)).forEach((rule) => rule.checkServer?.(server, collector.reportFor(rule)));
  return collector.findings.length > 1 ? collector.findings.sort(worstFirst) : collector.findings;
}

const rulesByTraits = new Map<number, Rule[]>();

function rulesFor(traits: number): Rule[] {
  let selected = rulesByTraits.get(traits);
  if (!selected) {
    selected = rules.filter((rule) => 'checkServer' in rule && (rule.looksAt === undefined || rule.looksAt & traits));
    rulesByTraits.set(traits, selected);
  }
  return selected;
}

function auditFile(file: ConfigFile, discovery: Discovery): Finding[] {
  const collector = new Collector(file.file, file.document);
  for (const rule of rules) rule.checkFile?.(file, collector.reportFor(rule), discovery);
  return collector.findings;
}

class Collector {
  readonly findings: Finding[] = [];
  /** Those of the current rule, repeats included. */
  private counts: Partial<Record<Severity, number>> | undefined;
  private rule: Rule | undefined;

  constructor(
    private readonly file: string,
    private readonly document: Document,
    private readonly server?: AuditedServer,
    private readonly isAlteration = false,
  ) {}

  /** Valid until the next call. One function serves all rules, since most report nothing. */
  reportFor(rule: Rule): Report {
    this.rule = rule;
    this.counts = undefined;
    return this.report;
  }

  private readonly report = (severity: Severity, target: Target | number, text: string): void => {
    const { rule, file, document, findings } = this;
    if (this.isAlteration && this.server && !isWrittenHere(this.server.declaration, target as Target)) return;
    const counts = (this.counts ??= {});
    if (!rule || (counts[severity] = (counts[severity] ?? 0) + 1) > maxFindingsPerRule) return;
    const span = this.spanOf(target);
    const message = this.withoutSecrets(text);
    if (findings.some((finding) => finding.span.start === span.start && finding.message === message)) return;
    const { line } = document.positionAt(span.start);
    findings.push({ rule: rule.id, severity, message, remedy: rule.remedy, file, line, span });
  };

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
