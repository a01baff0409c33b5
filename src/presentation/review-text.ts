import { isAtLeast } from '../audit/finding';
import type { Change, Review } from './review';

/** A review as plain text, for the terminal and the dialog. Lesser findings are left to the panel and to `scan`. */
export function reviewText(review: Review): string {
  const { command, fields, since, changes, findings, warning, sources, remarks, consequence } = review;
  const declared = sources.map(
    ({ location, clients }) => location && `Declared in ${location.label} for ${clients.join(', ') || 'no client'}.`,
  );
  const serious = findings.filter(({ severity }) => isAtLeast(severity, 'medium'));
  return paragraphs(
    [command && `command: ${command.join(' ')}`, ...fields.map(({ label, value }) => `${label}: ${value}`)],
    changes.length > 0 ? [since, ...changes.flatMap(changeLines)] : [],
    serious.map(({ severity, message }) => `${severity.toUpperCase()}: ${message}`),
    warning,
    [...declared, ...remarks, review.locking, consequence],
  );
}

/** For a server of which only these secrets have changed. What it runs or contacts stands there whole. */
export function rotationLine({ name, command, fields, sources }: Review, secrets: readonly string[]): string {
  const files = sources.flatMap(({ location }) => location?.label ?? []).join(', ');
  const launch = command?.join(' ') ?? fields[0]?.value ?? '';
  return `"${name}" (${launch}) has a new ${secrets.join(' and ')} in ${files}, and no other change.`;
}

/** Each is a text or its lines. Empty ones are left out. */
export function paragraphs(...all: (string | undefined | (string | undefined)[])[]): string {
  const texts = all.map((lines) => [lines].flat().filter(Boolean).join('\n'));
  return texts.filter(Boolean).join('\n\n');
}

/** The bar keeps a line of code from passing for a line of the review. */
function changeLines(change: Change): string[] {
  const { commits = [], diff = [] } = change;
  return [
    changeLine(change),
    ...commits.map((commit) => `  ${commit}`),
    ...diff.map(({ sign, text }) => `  │${sign} ${text}`),
  ];
}

function changeLine({ label, before, after, note }: Change): string {
  const values = [before, after].filter((value) => value !== undefined);
  if (values.length === 0) return `~ ${label}: ${note ?? ''}`;
  return `${before ? (after ? '~' : '-') : '+'} ${label}: ${values.join(' → ')}${note ? ` (${note})` : ''}`;
}
