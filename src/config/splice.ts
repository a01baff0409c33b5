import type { Span } from './document';

/** Text to put in place of a span. */
export interface Splice extends Span {
  readonly text: string;
}

export function spliced(text: string, splices: readonly Splice[]): string {
  if (splices.length === 0) return text;
  let [result, position] = ['', 0];
  for (const splice of splices.toSorted((first, second) => first.start - second.start)) {
    result += text.slice(position, Math.max(position, splice.start)) + splice.text;
    position = Math.max(position, splice.end);
  }
  return result + text.slice(position);
}

export function at(offset: number, text: string): Splice {
  return { start: offset, end: offset, text };
}

export function cut(start: number, end: number): Splice {
  return { start, end, text: '' };
}

export function lineEndingOf(text: string): string {
  return text.includes('\r\n') ? '\r\n' : '\n';
}
