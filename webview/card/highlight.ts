import { diffArrays } from 'diff';

export interface Segment {
  readonly text: string;
  /** An `omitted` one stands for a long stretch that is the same on both sides. */
  readonly kind: 'same' | 'changed' | 'omitted';
}

// A mark such as ⟨U+202E⟩ stays in one piece. A word too long to read is compared letter by letter.
const token = /⟨[^⟨⟩]{1,20}⟩|(?<![\p{L}\p{N}])[\p{L}\p{N}]{1,24}(?![\p{L}\p{N}])|[^]/gu;
const maxEdits = 100;
const contextLength = 40;

/** Splits two versions of a value into what they share and what differs. */
export function highlight(before: string, after: string): { before: Segment[]; after: Segment[] } {
  const runs = diffArrays(before.match(token) ?? [], after.match(token) ?? [], { maxEditLength: maxEdits });
  if (!runs) return { before: [{ text: before, kind: 'changed' }], after: [{ text: after, kind: 'changed' }] };
  const side = (other: 'added' | 'removed'): Segment[] =>
    runs.flatMap((run, index): Segment[] => {
      if (run[other]) return [];
      const text = run.value.join('');
      if (run.added || run.removed) return [{ text, kind: 'changed' }];
      return shortened(text, index > 0, index < runs.length - 1);
    });
  return { before: side('added'), after: side('removed') };
}

/** The card shows the whole value below, so the diff keeps only what is next to a change. */
function shortened(text: string, followsChange: boolean, precedesChange: boolean): Segment[] {
  const characters = Array.from(text);
  if (characters.length <= 4 * contextLength) return [{ text, kind: 'same' }];
  const head = followsChange ? characters.splice(0, contextLength) : [];
  const tail = precedesChange ? characters.splice(-contextLength) : [];
  return [
    { text: head.join(''), kind: 'same' },
    { text: `${characters.length.toLocaleString('en')} unchanged characters`, kind: 'omitted' },
    { text: tail.join(''), kind: 'same' },
  ];
}
