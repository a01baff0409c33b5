// The journal keeps an entry's former text without what may be a secret. The wrapped entry still holds those values.
import { isObject, valueAt, type Json, type JsonPath } from '../base/json';
import type { Machine } from '../base/machine';
import type { Span } from '../config/document';
import { unwrapEntry } from '../config/wrapper';
import { doubtfulValuesIn, harmlessProse } from '../launch/harmless';
import { mask } from '../launch/secrets';
import { textsIn } from '../launch/texts';
import type { Undo } from './config';

/** An edit that sends a client through the launcher, kept so that it can be undone to the byte. */
export interface Wrapping {
  readonly kind: 'entry' | 'override';
  readonly path: JsonPath;
  readonly undo: Undo;
  /** What is left out of the text in `undo`. */
  readonly gaps?: readonly Gap[];
}

/** Where in the wrapped entry a value is. */
type Gap = Span & { readonly path: JsonPath };

/** `wrapped` is the entry as it is written now. If it is ours no longer, its former text is of no use and goes. */
export function withGaps(wrapping: Wrapping, wrapped: Json | undefined, machine: Machine): Wrapping {
  const { undo } = wrapping;
  const real = isObject(wrapped) ? unwrapEntry(machine, wrapped)?.entry : undefined;
  if (!real)
    return { ...wrapping, undo: { ...undo, steps: undo.steps.filter(({ kind }) => kind !== 'value') }, gaps: [] };
  const texts = textsIn(wrapped).filter(({ isKey }) => !isKey);
  const values = doubtfulValuesIn(real);
  const gaps = values.map((value): Gap => {
    const { path = [], text = '' } = texts.find((candidate) => candidate.text.includes(value)) ?? {};
    return { path, start: text.indexOf(value), end: text.indexOf(value) + value.length };
  });
  const written = values.map(inString);
  const anyValue = new RegExp(written.map((value) => value.replace(/\W/g, '\\$&')).join('|') || '(?!)', 'g');
  // A comment, or an escape of the user's own, can hold what no gap stands for.
  const withoutValues = (was: string): string =>
    was
      .replace(anyValue, (value) => `${mask}${written.indexOf(value)}${mask}`)
      .replace(/"(?:[^"\\]|\\.)*"|(\/\/.*|\/\*[^]*?\*\/|#.*)/g, (token, comment?: string) =>
        comment !== undefined
          ? harmlessProse(comment, [])
          : values.length > 0 && /\\[u/]/.test(token)
            ? `"${mask}"`
            : token,
      );
  return { ...wrapping, undo: withFormerText(undo, withoutValues), gaps };
}

export function filled({ undo, gaps = [] }: Wrapping, wrapped: Json | undefined): Undo {
  return withFormerText(undo, (was) =>
    was.replace(new RegExp(`${mask}(\\d+)${mask}`, 'g'), (marker, index: string) => {
      const gap = gaps[Number(index)];
      const text = gap && valueAt(wrapped, gap.path);
      return typeof text === 'string' || typeof text === 'number'
        ? inString(String(text).slice(gap?.start, gap?.end))
        : marker;
    }),
  );
}

function withFormerText(undo: Undo, change: (was: string) => string): Undo {
  return {
    ...undo,
    steps: undo.steps.map((step) => (step.kind === 'value' ? { ...step, was: change(step.was) } : step)),
  };
}

function inString(text: string): string {
  return JSON.stringify(text).slice(1, -1);
}
