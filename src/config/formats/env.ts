import { parse } from 'dotenv';
import { megabyte } from '../../base/files';
import type { Places } from '../places';

export type Variables = ReadonlyMap<string, string>;

/** Clients disagree on what an env file says: a line that one takes as part of a quoted value, another obeys. */
export class EnvText {
  private lines: Variables | undefined;
  private dotenv: Variables | undefined;

  constructor(private readonly text: string) {}

  /** As VS Code reads it. No value spans lines. */
  get byLine(): Variables {
    return (this.lines ??= new Map(this.text.split(/[\r\n]/).flatMap(assignmentIn)));
  }

  /** As clients that use the dotenv package read it. The package takes quadratic time over a run of white space. */
  get byDotenv(): Variables {
    return (this.dotenv ??= new Map(Object.entries(parse(this.text.replace(/\s+/g, shorten)))));
  }
}

const parseEnv = (text: string): EnvText => new EnvText(text);

/** Throws `UnreadableFile`. */
export function envText(file: string, { reader }: Pick<Places, 'reader'>): EnvText | undefined {
  return reader.parsed(file, parseEnv, megabyte);
}

/** The variables as VS Code reads them. Throws `UnreadableFile`. */
export function readEnvFile(file: string, places: Places): Variables {
  return envText(file, places)?.byLine ?? new Map();
}

function shorten(space: string): string {
  const lineBreak = /[\r\n\u2028\u2029]/.exec(space)?.[0] ?? '';
  return space.length <= 32 ? space : space.charAt(0) + lineBreak + space.slice(-1);
}

function assignmentIn(line: string): [name: string, value: string][] {
  const text = line.trim();
  const separator = text.startsWith('#') ? -1 : indexOutsideQuotes(text, '=:');
  const name = text
    .slice(0, Math.max(separator, 0))
    .replace(/^export /, '')
    .trim();
  if (name === '') return [];
  const rest = text.slice(separator + 1);
  const comment = indexOutsideQuotes(rest, '#');
  const value = (comment < 0 ? rest : rest.slice(0, comment)).trim();
  const [, quote, inner = value] = /^(["'`])(.*)\1$/s.exec(value) ?? [];
  return [[name, quote === '"' ? inner.replaceAll('\\n', '\n').replaceAll('\\r', '\r') : inner]];
}

function indexOutsideQuotes(text: string, wanted: string): number {
  let quote: string | undefined;
  for (let index = 0; index < text.length; index++) {
    const character = text.charAt(index);
    if (quote === undefined && wanted.includes(character)) return index;
    if (quote === undefined) quote = '"\'`'.includes(character) ? character : undefined;
    else if (character === quote && text[index - 1] !== '\\') quote = undefined;
  }
  return -1;
}
