import type { JsonPath } from '../base/json';
import type { ConfigFile, Discovery } from '../config/model';
import { harmlessName, harmlessValue } from '../launch/harmless';
import type { Severity, Target } from './finding';
import type { AuditedServer } from './server';

export type Report = (severity: Severity, target: Target | number, message: string) => void;

export interface Rule {
  readonly id: string;
  readonly title: string;
  readonly remedy: string;
  checkServer?(server: AuditedServer, report: Report): void;
  /** For what stands outside the entries. A number as the target is an offset in the file. */
  checkFile?(file: ConfigFile, report: Report, discovery: Discovery): void;
}

const maxQuoted = 80;

/** The name of a program, package, variable, host or folder as it may appear in a message. */
export function quoted(text: string): string {
  return markedOff(harmlessName(text));
}

export function quotedNames(names: readonly string[]): string {
  return markedOff(names.map(harmlessName).join(', '));
}

/** Any other config text. `key` is the variable or field that it is the value of. */
export function quotedValue(text: string, key?: string): string {
  return markedOff(harmlessValue(text, key));
}

function markedOff(redacted: string): string {
  return `"${redacted.length > maxQuoted ? `${redacted.slice(0, maxQuoted)}…` : redacted}"`;
}

export function keyAt(...path: JsonPath): Target {
  return { path, isKey: true };
}
