// The one decision of what may be copied or printed. Whatever is not known to be harmless is a doubt.
import type { Span } from '../../config/document';
import { referencesIn } from '../../config/variables';
import { findSecrets } from '../secrets/find';
import { judgeName, secretWord } from '../secrets/judge';
import { flagBefore } from '../texts';
import {
  blank,
  isHost,
  isHostName,
  isNumber,
  isPackageName,
  isPath,
  isPlainName,
  isPlainWords,
  isPublicId,
} from './shapes';
import { isVocabulary } from './vocabulary';

/** A part of a text that may be a secret. */
export interface Doubt extends Span {
  /** The variable, flag or parameter that it is the value of. */
  readonly name?: string;
}

/** What surrounds a text. */
export interface Surroundings {
  /** The variable, header, field or flag that the text is the value of. */
  readonly key?: string;
  /** The words that stand where a program, a package or an image does. */
  readonly programs?: ReadonlySet<string>;
  /** The texts that are split into words before they are used, as by a shell. */
  readonly scripts?: ReadonlySet<string>;
}

const none: readonly Doubt[] = [];
const maxDepth = 6;
/** Longer text is not taken apart. */
const maxLength = 16 * 1024;

/** The parts of `text` that are not known to be harmless, in order and without overlap. */
export function doubtsIn(text: string, place: Surroundings = {}): readonly Doubt[] {
  if (text.length > maxLength) return [{ start: 0, end: text.length, name: place.key }];
  const reading = new Reading(text, place);
  const recognised = findSecrets(text, place.key);
  if (reading.doubts.length + recognised.length === 0) return none;
  // A token stays one even where it passes for a package or a folder.
  const vetoes = recognised.filter(
    ({ start, end, name }) => name !== undefined || !reading.ids.has(text.slice(start, end)),
  );
  const merged: Doubt[] = [];
  for (const doubt of [...reading.doubts, ...vetoes].sort((a, b) => a.start - b.start)) {
    const last = merged.at(-1);
    if (!last || doubt.start > last.end) merged.push(doubt);
    else merged[merged.length - 1] = { ...last, end: Math.max(last.end, doubt.end), name: last.name ?? doubt.name };
  }
  return merged;
}

/** The value of such a name is a name too: that of a host, a database, a mode or a tool. */
const namesAName =
  /(?:^|[^a-z])(?:host|hostname|server|source|address|database|db|dbname|catalog|driver|schema|user|username|uid|owner|org|repo|repository|branch|region|zone|partition|profile|project|context|mode|model|browser|transport|level|format|locale|lang|language|timezone|tz|env|environment|network|platform|name|namespace|features|caps|tools|toolsets|scopes?|dir|directory|folder|path|file|cwd|auto ?approve|always ?allow|allow|type|ref|^id)$/;
const scheme = /^(?:Bearer|Basic|Token|ApiKey|Api-Key|Bot|Key) +/i;
const urlStart = /^(?:[\w.@/-]{1,214} ?@ ?)?([a-z][a-z\d+.-]{0,30}(?::[a-z\d]{1,20})?):\/\//i;
const shellWord = /(?:[^\s"'`;&|<>()\\]|\\[^]|"(?:[^"\\]|\\[^])*"|'[^']*'|["'\\])+/g;
const jsonToken = /"((?:[^"\\]|\\.)*)"(\s*:)?|-?\d[\d.eE+-]*/g;
const nextSetting = /[;&, ] ?([A-Za-z][A-Za-z _]{0,40})=/g;

function isSecretName(key: string | undefined): boolean {
  return key !== undefined && (judgeName(key) !== 'plain' || /(?:^|[_-])(?:pin|otp|salt|seed)$|^pwd$/i.test(key));
}

function wordsOf(key = ''): string {
  return key.replace(/([a-z])([A-Z])/g, '$1 $2').toLowerCase();
}

/** Takes one text apart. Each method gets a part of it, with that part's offset. */
class Reading {
  readonly doubts: Doubt[] = [];
  readonly ids = new Set<string>();
  private depth = 0;

  constructor(
    text: string,
    private readonly place: Surroundings,
  ) {
    const blanked = this.blanked(text, 0, place.key);
    if (place.scripts?.has(text) && !isSecretName(place.key)) this.script(blanked, 0);
    else this.value(blanked, 0, place.key, text);
  }

  /** A reference is harmless, and its fallback is a value like any other. */
  private blanked(text: string, at: number, key: string | undefined): string {
    if (!/[${%•]/.test(text)) return text;
    let [result, from] = ['', 0];
    for (const { start, end, syntax, name, argument } of referencesIn(text)) {
      const isShellStyle = syntax === 'bare' || syntax === 'percent';
      // A password or a percent escape can look like one of these.
      if (isShellStyle && (!/^(?:[A-Z_]{3,}\d{0,2}|env)$/.test(name) || /[A-Za-z\d]/.test(text.charAt(start - 1))))
        continue;
      if (!/^[\w./~ -]+$/.test(name)) continue;
      if (argument && syntax !== 'editor') {
        const [argumentAt, owner] = [at + end - 1 - argument.length, isSecretName(key) ? key : name];
        this.value(this.blanked(argument, argumentAt, owner), argumentAt, owner);
      }
      result += text.slice(from, start) + blank.repeat(end - start);
      from = end;
    }
    return (result + text.slice(from)).replaceAll('•', blank);
  }

  private value(text: string, at: number, key?: string, written = text): void {
    if (/^[\s\uE000]*$/.test(text)) return;
    if (this.depth++ > maxDepth) this.doubt(text, at, key);
    else if (/^(["']).*\1$/s.test(text)) this.value(text.slice(1, -1), at + 1, key);
    else if (isSecretName(key)) this.secret(text, at, key);
    else if (!this.isHarmless(text, key, written) && !this.isTakenApart(text, at, key)) this.doubt(text, at, key);
    this.depth--;
  }

  private isHarmless(text: string, key: string | undefined, written = text): boolean {
    if (text.includes('://')) return false;
    if (this.place.programs?.has(written) && isPackageName(text)) return true;
    if (/^-{0,2}[a-zA-Z]?$/.test(text) || isVocabulary(text) || isNumber(text, key) || isPath(text) || isHost(text))
      return true;
    if (isPublicId(text, key)) return Boolean(this.ids.add(text));
    // A scoped package, a release of one, or an image with its digest.
    if (/^@[a-z][\w.-]*\/|@(?:latest|\d+\.\d+\.\d+|sha256:[\da-f]{64})$/.test(text)) return isPackageName(text);
    if (/^(?:-e|--env)$/.test(key ?? '') && /^[A-Z][A-Z\d_]*$/.test(text)) return isPlainName(text);
    return (
      key !== undefined &&
      !secretWord.test(key) &&
      namesAName.test(wordsOf(key)) &&
      isPlainWords(text.replace(/^\{(.*)\}$/, '$1'))
    );
  }

  private isTakenApart(text: string, at: number, key: string | undefined): boolean {
    return (
      this.url(text, at) ||
      this.flag(text, at) ||
      this.json(text, at, key) ||
      this.settings(text, at, key) ||
      this.header(text, at, key) ||
      this.isHarmlessList(text, key)
    );
  }

  /** Under a secret's name, even a word or a number is one. */
  private secret(text: string, at: number, key?: string): void {
    const skipped = scheme.exec(text)?.[0].length ?? 0;
    const isKeyFile = isPath(text) && /[\\/].*[\\/.]/.test(text) && isPlainName(text);
    if (!isKeyFile && !/^(?:true|false)$/i.test(text)) this.doubt(text.slice(skipped), at + skipped, key);
  }

  private url(text: string, at: number): boolean {
    const [lead, protocol = ''] = urlStart.exec(text) ?? [];
    if (lead === undefined || !isPlainName(lead)) return false;
    const rest = text.slice(lead.length);
    const authority = /^[^/?#\\]*/.exec(rest)?.[0] ?? '';
    // A database driver may take a password with a slash in it. A web client never does, and its host must not be hidden.
    const isWeb = /(?:^|\+)(?:https?|wss?|ssh|file)$/i.test(protocol) && isHostName(authority.replace(/.*@/s, ''));
    const hostStart = (isWeb ? authority : rest).lastIndexOf('@') + 1;
    if (hostStart > 0) this.userInfo(rest.slice(0, hostStart - 1), at + lead.length);
    const [, host = '', path = '', query = ''] = /^([^/?#;\\]*)([^?#;]*)(.*)$/s.exec(rest.slice(hostStart)) ?? [];
    const hostAt = at + lead.length + hostStart;
    if (!host.split(',').every(isHostName)) this.doubt(host, hostAt, 'host');
    for (const { index, 0: segment } of path.matchAll(/[^/]+/g)) {
      const words = segment.replace(/@[\da-f]{40}$/, '').replace('@', '-');
      if (!isPlainWords(words.replace(/%(?:20|[89A-F][\dA-F])/g, ' ')))
        this.doubt(segment, hostAt + host.length + index);
    }
    const queryAt = hostAt + host.length + path.length + 1;
    if (query.startsWith(';')) this.value(query.slice(1), queryAt);
    else if (!/^#(?:[\da-f]{40}|sha256=[\da-f]{64})$/.test(query)) this.query(query.slice(1), queryAt);
    return true;
  }

  private userInfo(text: string, at: number): void {
    const user = /^([\w.\uE000-]*):/.exec(text)?.[1];
    if (user !== undefined && isPlainName(user))
      this.doubt(text.slice(user.length + 1), at + user.length + 1, 'password');
    else if (text !== 'git') this.doubt(text, at, 'credentials');
  }

  private query(text: string, at: number): void {
    let previous: string | undefined;
    for (const { index, 0: pair } of text.matchAll(/[^&]+/g)) {
      const name = /^([\w.-]+)=(?!=)/.exec(pair)?.[1];
      // What follows a password may be the rest of it.
      if (isSecretName(previous) && !isVocabulary(name ?? '') && !isSecretName(name))
        this.doubt(`&${pair}`, at + index - 1, previous);
      else if (name === undefined || !isPlainName(name)) this.value(pair, at + index);
      else {
        const value = pair.slice(name.length + 1);
        const isEscapedList = !isSecretName(name) && this.isHarmless(value.replaceAll('%2C', ','), name);
        if (!isEscapedList) this.value(value, at + index + name.length + 1, name);
        previous = name;
      }
    }
  }

  private flag(text: string, at: number): boolean {
    const [, dashes, name = ''] = /^(--?|\/(?=[a-zA-Z]$))([A-Za-z][\w.-]*)?/.exec(text) ?? [];
    if (dashes === undefined || name === '') return false;
    const end = dashes.length + name.length;
    // With one dash, all but the first letter may be a value, as in -psecret.
    const isName =
      dashes === '-'
        ? /^[^pP][a-zA-Z]{0,3}$|^.$|^Xm[sx]\d+[mg]$/.test(name) ||
          isVocabulary(name) ||
          (text[end] === '=' && /^D\w+\./.test(name) && isPlainName(name))
        : isPlainName(name);
    if (isName && end === text.length) return true;
    if (isName && text[end] === '=') this.value(text.slice(end + 1), at + end + 1, dashes + name);
    else if (dashes === '-') this.value(text.slice(2), at + 2, text.slice(0, 2));
    else return false;
    return true;
  }

  private json(text: string, at: number, outerKey: string | undefined): boolean {
    if (!/^\s*[[{]/.test(text) || !/^(?:[\s[\]{},]|true|false|null)*$/.test(text.replace(jsonToken, ''))) return false;
    let key = outerKey;
    for (const { index, 0: token, 1: inner, 2: colon } of [...text.matchAll(jsonToken)]) {
      if (inner === undefined) this.value(token, at + index, key);
      else if (colon === undefined) this.value(inner, at + index + 1, key);
      else if (isPlainName(inner)) key = inner;
      else this.doubt(inner, at + index + 1, (key = 'secret'));
    }
    return true;
  }

  /** `NAME=value`, or a connection string. A value runs up to the next name that is known, whatever else it holds. */
  private settings(text: string, at: number, key: string | undefined): boolean {
    let name = /^([A-Za-z_][\w. -]{0,80})=(?!=|$)/.exec(text)?.[1];
    if (name === undefined || !isPlainName(name)) return false;
    const isVariable =
      /^[A-Z\d]+_[A-Z\d_]+$|^[a-z]+\.[a-z.]+$/.test(name) || /^(?:-e|--env|set|export)$/.test(key ?? '');
    if (!isVariable && !isVocabulary(name) && !isSecretName(name)) return false;
    let start = name.length + 1;
    for (const { index, 0: lead, 1: next = '' } of isVariable ? [] : [...text.matchAll(nextSetting)]) {
      if (index < start || !isVocabulary(next)) continue;
      this.value(text.slice(start, index), at + start, name);
      [start, name] = [index + lead.length, next];
    }
    this.value(text.slice(start).replace(/;$/, ''), at + start, name);
    return true;
  }

  private header(text: string, at: number, key: string | undefined): boolean {
    const [lead, name = ''] = /^([A-Za-z][A-Za-z-]{0,60}): ?/.exec(text) ?? [];
    if (lead === undefined || !isPlainName(name)) return false;
    if (!/^(?:-H|--headers?)$/.test(key ?? '') && !/^(?:Authorization|X-.*)$/.test(name)) return false;
    this.value(text.slice(lead.length), at + lead.length, name);
    return true;
  }

  /** Such as a search path, a mount or a pair of ports. */
  private isHarmlessList(text: string, key: string | undefined): boolean {
    const items = text.split(/[,;] ?|(?<!(?:^|[,;])[A-Za-z]):/);
    const isVolume = (item: string, index: number): boolean =>
      index === 0 && /^(?:-v|--volume)$/.test(key ?? '') && isPlainName(item);
    return (
      items.length > 1 &&
      items.every((item, index) => item === '' || this.isHarmless(item, undefined) || isVolume(item, index))
    );
  }

  private script(text: string, at: number): void {
    const found = [...text.matchAll(shellWord)];
    const words = found.map(([word]) => word);
    found.forEach(({ index, 0: word }, position) => {
      const before = words[position - 1] ?? '';
      const isAssignment = /^[A-Z_][A-Z\d_]*=/.test(word) || /^(?:set|export)$/.test(before);
      this.value(word, at + index, flagBefore(words, position) ?? (isAssignment ? 'export' : undefined));
    });
  }

  /** References at either end stay readable. */
  private doubt(text: string, at: number, name?: string): void {
    for (const { index, 0: literal } of text.matchAll(/[^\uE000]+/g)) {
      if (literal === text || /[^\s:/=_.,;-]/.test(literal))
        this.doubts.push({ start: at + index, end: at + index + literal.length, name });
    }
  }
}
