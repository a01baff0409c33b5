import type { JsonPath } from '../../base/json';
import type { Document } from '../../config/document';
import { at, cut, lineEndingOf, type Splice } from '../../config/splice';

/** Changes to `Document.text`. They do not overlap. */
export interface Fix {
  readonly title: string;
  readonly edits: readonly Splice[];
}

/** Adds a member beside the one at `path`, laid out like it. `value` is valid in JSON, TOML and YAML alike. */
export function addMemberAfter(document: Document, path: JsonPath, name: string, value: string): Splice {
  const { text, format } = document;
  const { start } = document.keySpanOf(path);
  const { end } = document.spanOf(path);
  const indent = text.slice(start - document.positionAt(start).column + 1, start);
  const isOnOwnLine = /^[\s-]*$/.test(indent);
  const newLine = lineEndingOf(text) + indent.replaceAll('-', ' ');
  if (format === 'json') return at(end, `,${isOnOwnLine ? newLine : ' '}"${name}": ${value}`);
  return at(end, `${isOnOwnLine ? newLine : ', '}${name}${format === 'toml' ? ' =' : ':'} ${value}`);
}

/** Removes a member of a TOML table, with its comma or its line. */
export function removeTomlMember(document: Document, path: JsonPath): Splice {
  const { text } = document;
  const [{ start }, { end }] = [document.keySpanOf(path), document.spanOf(path)];
  const after = /^[ \t]*(?:,[ \t]*|\r?\n)/.exec(text.slice(end))?.[0];
  if (after !== undefined) return cut(start, end + after.length);
  const before = text.slice(0, start).trimEnd();
  return cut(before.endsWith(',') ? before.length - 1 : start, end);
}
