import { forEachLeaf, type Json } from '../../base/json';

/** Every string in a value, at any depth. */
export function textsIn(value: Json | undefined): string[] {
  const texts: string[] = [];
  forEachLeaf(value ?? null, (leaf) => {
    if (typeof leaf === 'string') texts.push(leaf);
  });
  return texts;
}
