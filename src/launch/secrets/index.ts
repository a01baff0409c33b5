// Masks what is recognised as a secret. That suits names, our own sentences and a review. Values go through `harmless`.
import { visible } from '../../base/visible';
import type { Span } from '../../config/document';
import { spliced } from '../../config/splice';
import { findSecrets } from './find';

export const mask = '••••••';

/** `spans` do not overlap. */
export function masked(text: string, spans: readonly Span[]): string {
  const splices = spans.map(({ start, end }) => ({ start, end, text: mask }));
  return spliced(text, splices);
}

/** `key` is the variable, header, field or flag that the text is the value of. */
export function redactText(text: string, key?: string): string {
  return masked(text, findSecrets(text, key));
}

/** A name or a sentence of ours, with recognised secrets masked and nothing in it hidden. */
export function shown(text: string): string {
  return visible(redactText(text));
}
