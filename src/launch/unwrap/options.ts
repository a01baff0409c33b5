import type { Word } from './model';

export interface Option {
  readonly flag: string;
  /** The option's value, or the flag itself where it takes none. */
  readonly value: Word;
}

export interface CommandLine {
  readonly options: readonly Option[];
  /** The first word that is no option, and all after it. */
  readonly operands: readonly Word[];
}

export function setOf(words: string): ReadonlySet<string> {
  return new Set(words.split(/\s+/));
}

/** Reads the options that follow `words[0]`, as getopt does: `--a b`, `--a=b`, `-a b`, `-ab` and `-xa b`. */
export function readOptions(words: readonly Word[], valued: Pick<ReadonlySet<string>, 'has'>): CommandLine {
  const options: Option[] = [];
  let index = 1;
  for (let word; (word = words[index])?.text.startsWith('-') && word.text !== '-';) {
    index++;
    const { text } = word;
    if (text === '--') break;
    if (text.startsWith('--')) {
      const equals = text.indexOf('=');
      if (equals > 0) options.push({ flag: text.slice(0, equals), value: { ...word, text: text.slice(equals + 1) } });
      else options.push({ flag: text, value: valued.has(text) ? (words[index++] ?? word) : word });
      continue;
    }
    for (let at = 1; at < text.length; at++) {
      const flag = `-${text.charAt(at)}`;
      if (!valued.has(flag)) options.push({ flag, value: word });
      else {
        const attached = text.slice(text[at + 1] === '=' ? at + 2 : at + 1);
        options.push({ flag, value: attached ? { ...word, text: attached } : (words[index++] ?? word) });
        break;
      }
    }
  }
  return { options, operands: words.slice(index) };
}

export function valuesOf({ options }: Pick<CommandLine, 'options'>, ...flags: string[]): Word[] {
  const values: Word[] = [];
  options.forEach(({ flag, value }) => {
    if (flags.includes(flag)) values.push(value);
  });
  return values;
}
