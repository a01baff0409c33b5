import { countLeading } from '../base/collections';
import type { Json, JsonPath } from '../base/json';

export type Format = 'json' | 'toml' | 'yaml' | 'frontmatter';

/** Offsets into `Document.text`; `end` is exclusive. */
export interface Span {
  readonly start: number;
  readonly end: number;
}

/** Both count from 1. */
export interface Position {
  readonly line: number;
  readonly column: number;
}

/** Where a value is written. */
export interface Place {
  start: number;
  end: number;
  key?: Span;
  children?: Map<string | number, Place>;
}

export interface Flaw {
  readonly offset: number;
  readonly message: string;
  /** Set for a duplicate key. A syntax error has no path, because it puts the whole file in doubt. */
  readonly path?: JsonPath;
}

/** What each parser in `formats/` returns: as much as it could recover, and what was wrong. */
export interface Parsed {
  readonly value: Json | undefined;
  readonly place: Place;
  readonly flaws: readonly Flaw[];
  /** The offset of the first comment or trailing comma, which a strict JSON client would reject. */
  readonly firstExtension?: number;
}

export const maxDepth = 64;
export const maxValues = 250_000;

/** A parsed file in any format, with source positions. */
export class Document {
  readonly value: Json | undefined;
  readonly flaws: readonly Flaw[];
  readonly firstExtension: number | undefined;
  private readonly root: Place;
  private lineStarts: number[] | undefined;

  constructor(
    readonly format: Format,
    /** Without the byte order mark, as an editor shows it. */
    readonly text: string,
    parsed: Parsed,
    readonly hasByteOrderMark = false,
  ) {
    this.value = parsed.value;
    // What is missing at the end is reported on the last line that was written.
    this.flaws = parsed.flaws.map((flaw) => ({ ...flaw, offset: Math.min(flaw.offset, text.trimEnd().length) }));
    this.firstExtension = parsed.firstExtension;
    this.root = parsed.place;
  }

  /** The span of the value at `path`, or of its nearest ancestor that is written in this file. */
  spanOf(path: JsonPath): Span {
    const { start, end } = this.placeOf(path);
    return { start, end };
  }

  /** The span of the key that names the value at `path`; the value's own for an item of a list. */
  keySpanOf(path: JsonPath): Span {
    const place = this.placeOf(path);
    return place.key ?? { start: place.start, end: place.end };
  }

  positionAt(offset: number): Position {
    const starts = (this.lineStarts ??= findLineStarts(this.text));
    const line = countLeading(starts, (start) => start <= offset) || 1;
    return { line, column: offset - (starts[line - 1] ?? 0) + 1 };
  }

  private placeOf(path: JsonPath): Place {
    let place = this.root;
    for (const step of path) {
      const child = place.children?.get(step);
      if (!child) break;
      place = child;
    }
    return place;
  }
}

function findLineStarts(text: string): number[] {
  const starts = [0];
  const lines = text.includes('\r') ? text.replace(/\r(?!\n)/g, '\n') : text;
  for (let start = 0; (start = lines.indexOf('\n', start) + 1) > 0;) starts.push(start);
  return starts;
}
