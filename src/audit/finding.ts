import type { JsonPath } from '../base/json';
import type { Span } from '../config/document';

/** Worst first. */
export const severities = ['critical', 'high', 'medium', 'low', 'info'] as const;
export type Severity = (typeof severities)[number];

export function isAtLeast(severity: Severity, threshold: Severity): boolean {
  return severities.indexOf(severity) <= severities.indexOf(threshold);
}

/** Where a finding points. A `Word` and a `Variable` both qualify. */
export interface Target {
  /** From the entry for a server, from the top for a file. */
  readonly path: JsonPath;
  /** Narrows the range to this text, where the value holds it. */
  readonly text?: string;
  readonly isKey?: boolean;
  /** Set where `path` starts at the top of the file although the finding is about a server. */
  readonly isFromTop?: boolean;
}

export interface Finding {
  readonly rule: string;
  readonly severity: Severity;
  /** Holds no secret. It may quote the config, so show it through `visible`. */
  readonly message: string;
  readonly remedy: string;
  readonly file: string;
  readonly line: number;
  readonly span: Span;
  /** Where it points, from the entry for a server. */
  readonly path: JsonPath;
}

export function worstFirst(a: Finding, b: Finding): number {
  return severities.indexOf(a.severity) - severities.indexOf(b.severity);
}
