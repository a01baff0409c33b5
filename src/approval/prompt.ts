import { isAtLeast, type Finding } from '../audit/finding';
import { mask } from '../audit/secrets';
import { canonicalPath } from '../base/files';
import { visible, visibleArgument, visibleCommand } from '../base/visible';
import { clientLabels } from '../discovery/clients';
import { diffFields } from './diff';
import { fieldsOf, type Field } from './fields';
import type { Assessment } from './survey';

export interface PromptOptions {
  readonly findings?: readonly Finding[];
  /** Show the secrets in the URL, env and headers too. */
  readonly reveal?: boolean;
}

export function consequenceOf({ declaration }: Assessment): string {
  return declaration.launch.command === undefined
    ? 'This server receives whatever the agent sends to its tools, and any headers shown.'
    : 'This server runs code on this machine with your rights.';
}

/** All that the user must see before approving, as paragraphs of plain text that are safe to print. */
export function promptParagraphs(server: Assessment, { findings = [], reveal = false }: PromptOptions = {}): string[] {
  const fields = fieldsOf(server.declaration);
  const serious = findings.filter(({ severity }) => isAtLeast(severity, 'medium'));
  return [
    launchLines(server, fields, reveal),
    changeLines(server, fields, reveal),
    serious.map(({ severity, message }) => `${severity.toUpperCase()}: ${visible(message)}`),
    server.verdict.notice === undefined ? [] : [visible(server.verdict.notice)],
    [originOf(server), consequenceOf(server)],
  ]
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join('\n'));
}

function launchLines(
  { declaration: { launch }, pins }: Assessment,
  fields: readonly Field[],
  reveal: boolean,
): string[] {
  const line = (label: string, value: string): string => `${visible(label)}: ${visibleArgument(value)}`;
  const rest = fields.filter(({ kind }) => launch.command === undefined || (kind !== 'command' && kind !== 'argument'));
  return [
    ...(launch.command === undefined ? [] : [`command: ${visibleCommand([launch.command, ...launch.args])}`]),
    ...rest.map(({ label, value, shown }) => line(label, reveal ? value : shown)),
    ...pins.items.filter(({ kind }) => kind !== 'script').map(({ name, shown }) => line(name, shown)),
  ];
}

function changeLines({ verdict }: Assessment, fields: readonly Field[], reveal: boolean): string[] {
  const { baseline, pinMoves, formerlyApprovedAt } = verdict;
  if (!baseline) return [];
  const changes = [
    ...diffFields(baseline.fields, fields).map(({ label, before, after }) =>
      changeLine(label, before?.redacted, reveal ? after?.value : after?.shown),
    ),
    ...pinMoves.map(({ name, before, after }) => changeLine(name, before?.redacted, after?.shown)),
  ];
  if (changes.length === 0) return [];
  const former =
    formerlyApprovedAt === undefined
      ? []
      : [`You approved this version on ${dayOf(formerlyApprovedAt)}, then another.`];
  return [`Changed since your approval of ${dayOf(baseline.approvedAt)}:`, ...changes, ...former];
}

function changeLine(label: string, before: string | undefined, after: string | undefined): string {
  if (before === undefined) return `+ ${visible(label)}: ${visibleArgument(after ?? '')}`;
  const was = `${visibleArgument(before)}${before.includes(mask) ? ' (masked, not stored)' : ''}`;
  if (after === undefined) return `- ${visible(label)}: ${was}`;
  return `~ ${visible(label)}: ${before === after ? 'another value' : `${was} → ${visibleArgument(after)}`}`;
}

function originOf({ declaration }: Assessment): string {
  const { carrier, file, line, clients } = declaration.departsFrom ?? declaration;
  if (carrier === 'launch') return 'No config file declares it. It may come from a plugin or another extension.';
  const target = canonicalPath(file);
  return `Declared in ${visible(file)}:${line}${target === file ? '' : `, a link to ${visible(target)},`} for ${clientLabels(clients)}.`;
}

/** In the user's time zone. */
export function dayOf(time: string): string {
  const date = new Date(time);
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
}
