import { randomUUID } from 'node:crypto';

/** Stands in a resolved field for a value that only the workbench knows. Random, so that no config can spell it. */
export const unknown = `x${randomUUID().replaceAll('-', '')}`;

/** Whether `text` is `pattern` with something in place of each `unknown`. */
export function fits(text: string, pattern: string): boolean {
  if (!pattern.includes(unknown)) return text === pattern;
  const [first = '', ...middle] = pattern.split(unknown);
  const last = middle.pop() ?? '';
  if (!text.startsWith(first)) return false;
  let position = first.length;
  for (const part of middle) {
    position = text.indexOf(part, position);
    if (position < 0) return false;
    position += part.length;
  }
  return text.length - last.length >= position && text.endsWith(last);
}

export function allFit(texts: readonly string[], patterns: readonly string[]): boolean {
  return texts.length === patterns.length && texts.every((text, index) => fits(text, patterns[index] ?? ''));
}
