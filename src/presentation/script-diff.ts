import { structuredPatch } from 'diff';
import type { Texts } from '../approval/provenance/model';
import { visible } from '../base/visible';

export interface DiffLine {
  /** `@` begins a part of the file. */
  readonly sign: '+' | '-' | ' ' | '@';
  readonly text: string;
}

const maxLines = 400;
const maxLineLength = 1000;
/** More than this could push the code out of sight, so it is spelled out. */
const indentation = /^[ \t]{0,24}/;

/** Undefined where it is too long to show whole: a part would invite approving the rest unseen. */
export function diffOf({ before, after }: Texts): DiffLine[] | undefined {
  const lines = (text: string): string => text.replaceAll('\r\n', '\n').replace(/(?<=[^\n])$/, '\n');
  const patch = structuredPatch('', '', lines(before), lines(after), '', '', { context: 3, maxEditLength: maxLines });
  const all = patch?.hunks.flatMap(({ newStart, lines }) => [`@line ${newStart}`, ...lines]);
  if (!all || all.length > maxLines || all.some(({ length }) => length > maxLineLength)) return undefined;
  return all.map((line) => ({ sign: line.charAt(0) as DiffLine['sign'], text: visibleCode(line.slice(1)) }));
}

function visibleCode(line: string): string {
  const indent = indentation.exec(line)?.[0] ?? '';
  return indent.replaceAll('\t', '  ') + visible(line.slice(indent.length));
}
