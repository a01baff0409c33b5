import { countLeading } from '../base/collections';
import { visible } from '../base/visible';
import type { Document, Span } from '../config/document';
import { doubtsAt } from '../launch/harmless/places';
import { masked, redactText } from '../launch/secrets';
import { textsIn, type Text } from '../launch/texts';

/** One line of source, in three parts, safe to print. */
export interface Excerpt {
  readonly before: string;
  readonly marked: string;
  readonly after: string;
}

interface Piece extends Span {
  readonly value: Text;
}

const contextLength = 36;
const maxMarkedLength = 120;
const punctuation = /^[\s[\]{},:=.-]*/;

/**
 * Shows source lines with secrets masked. Only parsed keys, parsed values and punctuation are copied, since a comment
 * or the loser of two duplicate keys can hold a secret that nothing marks as one.
 */
export class Excerpts {
  private readonly pieces: Piece[];

  constructor(private readonly document: Document) {
    const pieces = textsIn(document.value).map((value) => {
      const { start, end } = value.isKey ? document.keySpanOf(value.path) : document.spanOf(value.path);
      return { start, end, value };
    });
    this.pieces = pieces.sort((a, b) => a.start - b.start);
  }

  /** Undefined for a file with a syntax error, where values may have lost the names that mark them as secrets. */
  at(span: Span): Excerpt | undefined {
    const { document, pieces } = this;
    if (document.flaws.some(({ path }) => !path)) return undefined;
    const lineStart = span.start - document.positionAt(span.start).column + 1;
    const ahead = document.text.slice(span.start, span.start + maxMarkedLength + contextLength);
    const lineEnd = span.start + ahead.search(/[\r\n]|$/);
    const parts = { before: '', marked: '', after: '' };
    const add = (text: string, start: number, end: number): void => {
      if (text.length !== end - start) {
        parts[end <= span.start ? 'before' : start >= span.end ? 'after' : 'marked'] += text;
        return;
      }
      const [from, to] = [Math.max(0, span.start - start), Math.max(0, span.end - start)];
      parts.before += text.slice(0, from);
      parts.marked += text.slice(from, to);
      parts.after += text.slice(to);
    };
    const addGap = (start: number, end: number): void => {
      const gap = document.text.slice(start, end);
      const kept = punctuation.exec(gap)?.[0] ?? '';
      add(kept, start, start + kept.length);
      if (kept !== gap) add('… ', start + kept.length, end);
    };

    let position = Math.max(lineStart, span.start - 2 * contextLength);
    const first = countLeading(pieces, ({ end }) => end <= position);
    for (let index = first, piece; (piece = pieces[index]) && piece.start < lineEnd; index++) {
      if (piece.start > position) addGap(position, piece.start);
      else if (piece.end <= position) continue;
      add(this.written(piece), piece.start, piece.end);
      position = piece.end;
    }
    if (position < lineEnd) addGap(position, lineEnd);

    const [before, after] = [parts.before.trimStart(), parts.after.trimEnd()];
    return {
      before: visible(before.length > contextLength ? `…${before.slice(-contextLength)}` : before),
      marked: visible(clipped(parts.marked, maxMarkedLength)),
      after: visible(clipped(after, contextLength)),
    };
  }

  private written({ start, end, value }: Piece): string {
    const { text, isKey } = value;
    const source = this.document.text.slice(start, end);
    const redacted = isKey ? redactText(text) : masked(text, doubtsAt(this.document.value, value));
    if (isKey && redacted === text && /^[\w."'-]+$/.test(source)) return redactText(source);
    // An alias or a merged table has the span of other text than its own.
    const isItsOwn = source.length <= text.length + 2 ? source.includes(text) : source === JSON.stringify(text);
    return redacted === text && isItsOwn ? source : JSON.stringify(redacted);
  }
}

function clipped(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, length)}…` : text;
}
