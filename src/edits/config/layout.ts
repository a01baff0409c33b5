// Where the characters go. Each insertion here is undone, byte for byte, by the matching removal.
import { isArray, isObject, valueAt, type Json, type JsonPath } from '../../base/json';
import type { Document, Span } from '../../config/document';
import { at, cut, lineEndingOf, type Splice } from '../../config/splice';
import { tomlKey, tomlValue } from '../../config/toml-text';

/** A member of an object, or with no key an item of a list. */
export interface Addition {
  readonly key?: string;
  readonly value: Json;
}

interface Member extends Span {
  readonly step: string | number;
}

/** The span between a container's brackets. */
export function insideOf(document: Document, path: JsonPath): Span {
  const { start, end } = document.spanOf(path);
  return { start: start + 1, end: end - 1 };
}

export function replacement(document: Document, path: JsonPath, value: Json): Splice {
  const span = document.spanOf(path);
  const isOnOneLine = !document.text.slice(span.start, span.end).includes('\n');
  const lead = isOnOneLine ? ' ' : lineEndingOf(document.text) + indentAt(document.text, span.start);
  return { start: span.start, end: span.end, text: written(document, { value }, lead) };
}

/** Adds to the container at `path`: before the member at `index`, or else at the end. */
export function insertion(
  document: Document,
  path: JsonPath,
  additions: readonly Addition[],
  index?: number,
): Splice[] {
  const { text } = document;
  const members = membersOf(document, path);
  if (isTomlTable(document, path)) return [tomlLines(document, path, members, additions)];
  const joined = (lead: string): string => additions.map((added) => written(document, added, lead)).join(`,${lead}`);
  const leadOf = (offset: number, isOwnLine: boolean): string =>
    isOwnLine ? lineEndingOf(text) + indentAt(text, offset) : ' ';

  const next = index === undefined ? undefined : members[index];
  if (next) {
    const lead = leadOf(next.start, startsLine(text, next.start));
    return [at(next.start, `${joined(lead)},${lead}`)];
  }

  const inside = insideOf(document, path);
  const end = whiteSpaceBefore(text, inside.end);
  const last = members.at(-1);
  if (last) {
    const lead = leadOf(last.start, startsLine(text, last.start) || text.slice(last.end, inside.end).includes('\n'));
    if (commaAfter(text, last.end, inside.end) !== undefined) return [at(end, `${lead}${joined(lead)},`)];
    return [at(last.end, ','), at(end, lead + joined(lead))];
  }

  const hasLines = text.slice(inside.start, inside.end).includes('\n');
  if (!hasLines && (document.format === 'toml' || end > inside.start)) return [at(end, joined(' '))];
  const closing = leadOf(inside.start - 1, true);
  const lead = closing + indentUnitOf(text);
  return [hasLines ? at(end, lead + joined(lead)) : { ...inside, text: lead + joined(lead) + closing }];
}

export function removal(document: Document, path: JsonPath, steps: ReadonlySet<string | number>): Splice[] {
  const { text } = document;
  const members = membersOf(document, path);
  if (isTomlTable(document, path)) {
    return members
      .filter(({ step }) => steps.has(step))
      .map(({ start, end }) => cut(text.lastIndexOf(lineEndingOf(text), start), end));
  }

  const inside = insideOf(document, path);
  const commas = members.map(({ end }, index) => commaAfter(text, end, members[index + 1]?.start ?? inside.end));
  const lastKept = members.findLastIndex(({ step }) => !steps.has(step));
  const splices = members.flatMap(({ step, start, end }, index) => {
    if (!steps.has(step)) return [];
    const [comma, next] = [commas[index], members[index + 1]];
    const ofComma = comma === undefined ? [] : [cut(comma, comma + 1)];
    if (next && index < lastKept && /^[\s,]*$/.test(text.slice(end, next.start))) return [cut(start, next.start)];
    // The line break before the member may be all that ends a comment.
    const from = whiteSpaceBefore(text, start);
    const followsComment = /^(\/\/|#)/.test(
      tokensIn(text, members[index - 1]?.end ?? inside.start, from).at(-1)?.[0] ?? '',
    );
    const endsLine = /^[ \t,]*[\r\n]/.test(text.slice(end, next?.start ?? inside.end));
    return [cut(followsComment && !endsLine && startsLine(text, start) ? start : from, end), ...ofComma];
  });
  const dangling = commas.at(-1) === undefined ? commas[lastKept] : undefined;
  return dangling === undefined ? splices : [...splices, cut(dangling, dangling + 1)];
}

function membersOf(document: Document, path: JsonPath): Member[] {
  const container = valueAt(document.value, path);
  const steps = isArray(container) ? [...container.keys()] : Object.keys(container ?? {});
  return steps
    .map((step) => ({
      step,
      start: document.keySpanOf([...path, step]).start,
      end: document.spanOf([...path, step]).end,
    }))
    .sort((first, second) => first.start - second.start);
}

function written({ format, text }: Document, { key, value }: Addition, lead: string): string {
  if (format === 'toml') return (key === undefined ? '' : `${tomlKey(key)} = `) + tomlValue(value);
  const body = lead === ' ' ? JSON.stringify(value) : JSON.stringify(value, null, indentUnitOf(text));
  return (key === undefined ? '' : `${JSON.stringify(key)}: `) + body.replaceAll('\n', lead);
}

/** A table that is written as lines, without brackets of its own. */
function isTomlTable(document: Document, path: JsonPath): boolean {
  const isInline = document.text[document.spanOf(path).start] === '{';
  return document.format === 'toml' && isObject(valueAt(document.value, path)) && !isInline;
}

/** New lines go below the first plain key of the table, and repeat its dotted prefix if it has one. */
function tomlLines(document: Document, path: JsonPath, members: Member[], additions: readonly Addition[]): Splice {
  const { text } = document;
  const sibling = members.find(({ step }) => !isObject(valueAt(document.value, [...path, step])));
  const key = document.keySpanOf(sibling ? [...path, sibling.step] : path);
  const prefix = sibling ? text.slice(key.start, key.start + text.slice(key.start, key.end).lastIndexOf('.') + 1) : '';
  const lead = lineEndingOf(text) + indentAt(text, key.start) + prefix;
  const from = sibling?.end ?? key.end;
  const lineEnd = from + text.slice(from).search(/[\r\n]|$/);
  return at(lineEnd, additions.map((added) => lead + written(document, added, ' ')).join(''));
}

/** Between two members there are only white space, comments and one comma. */
function tokensIn(text: string, from: number, to: number): RegExpExecArray[] {
  return [...text.slice(from, to).matchAll(/(?:\/\/|#).*|\/\*[^]*?\*\/|,/g)];
}

function commaAfter(text: string, from: number, to: number): number | undefined {
  const comma = tokensIn(text, from, to).find(([token]) => token === ',');
  return comma && from + comma.index;
}

function whiteSpaceBefore(text: string, offset: number): number {
  let start = offset;
  while (start > 0 && ' \t\r\n'.includes(text.charAt(start - 1))) start--;
  return start;
}

function startsLine(text: string, offset: number): boolean {
  return text.slice(whiteSpaceBefore(text, offset), offset).includes('\n');
}

function indentAt(text: string, offset: number): string {
  return /^[ \t]*/.exec(text.slice(text.lastIndexOf('\n', offset) + 1, offset))?.[0] ?? '';
}

function indentUnitOf(text: string): string {
  return /^(\t| {1,8})"/m.exec(text)?.[1] ?? '  ';
}
