import type { Span } from '../../config/document';

export interface Edit extends Span {
  readonly text: string;
}

/** Changes to `Document.text`. They do not overlap. */
export interface Fix {
  readonly title: string;
  readonly edits: readonly Edit[];
}

export function applyEdits(text: string, edits: readonly Edit[]): string {
  return edits
    .toSorted((a, b) => b.start - a.start)
    .reduce((result, edit) => result.slice(0, edit.start) + edit.text + result.slice(edit.end), text);
}

export function insertion(offset: number, text: string): Edit {
  return { start: offset, end: offset, text };
}

export function lineBreakOf(text: string): string {
  return text.includes('\r\n') ? '\r\n' : '\n';
}
