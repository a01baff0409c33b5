// Config text as it may be stored or printed: all that is not known to be harmless is masked.
import type { Json } from '../../base/json';
import type { Launch } from '../../config/model';
import { mask, masked, redactText } from '../secrets';
import { findSecrets } from '../secrets/find';
import { textsIn } from '../texts';
import { doubtsIn } from './doubts';
import { doubtsAt, doubtsInLaunch, doubtsInValue } from './places';
import { isPlainName, looksGenerated } from './shapes';
import { isVocabulary } from './vocabulary';

/** `key` is the variable, header or field that the text is the value of. */
export function harmlessValue(text: string, key?: string): string {
  return masked(text, doubtsInValue(text, key));
}

/** For what is known to stand where a program, package, variable, host or folder does. */
export function harmlessName(text: string): string {
  const isName = /^[a-z\d@][a-z\d./-]*$/.test(text) || (!/:\/\/|.@/.test(text) && isPlainName(text));
  return isName ? redactText(text) : masked(text, doubtsIn(text, { programs: new Set([text]) }));
}

/** The command and its arguments, or else the URL. */
export function harmlessLaunch(launch: Launch): string[] {
  const { command, args, url = '' } = launch;
  if (command === undefined) return [harmlessValue(url, 'url')];
  const doubts = doubtsInLaunch(launch);
  return [command, ...args].map((text, index) => masked(text, doubts[index] ?? []));
}

/** What may be a secret below `root`, longest first: each doubt, and the parts of it that could be repeated alone. */
export function doubtfulValuesIn(root: Json): string[] {
  const values = textsIn(root).flatMap((found) => {
    const doubts = found.isKey ? [] : doubtsAt(root, found);
    if (doubts.length === 0) return [];
    const { text, key } = found;
    const whole = [...doubts, ...findSecrets(text, key)].map(({ start, end }) => text.slice(start, end));
    const parts = whole
      .flatMap((value) => decoded(value).split(/[\s:;=@/,&"'(){}]+/))
      .filter((part) => !isPlainName(part));
    return [...whole, ...whole.map(decoded), ...parts];
  });
  return [...new Set(values)].sort((first, second) => second.length - first.length);
}

function decoded(text: string): string {
  return text.replace(/%([2-7][\dA-F])/gi, (_escape, hex: string) => String.fromCharCode(parseInt(hex, 16)));
}

/** Shorter values stand in ordinary text too. */
const minRepeated = 4;
/** Without the quotes and the punctuation of the sentence around it. */
const longWord = /[^\s"'`(][^\s"'`]{4,200}[^\s"'`).,;:]/g;

/** For what a person or a server wrote about an entry, which may repeat one of its `values` or bring another. */
export function harmlessProse(text: string, values: readonly string[]): string {
  const without = values.reduce(
    (rest, value) => (value.length < minRepeated ? rest : rest.replaceAll(value, mask)),
    text,
  );
  const isPartOfValue = (word: string): boolean => !isVocabulary(word) && values.some((value) => value.includes(word));
  return redactText(without)
    .replace(longWord, (word) => (isPartOfValue(word) ? mask : word))
    .replace(/(?<![\w/\\.-])\w+/g, (word) => (looksGenerated(word) ? mask : word));
}
