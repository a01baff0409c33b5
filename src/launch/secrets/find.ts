import type { Span } from '../../config/document';
import { isCodeLoadingVariable } from '../code-loading';
import { connectionPasswordsIn } from './connection-strings';
import { findTokens } from './formats';
import {
  isDense,
  isLocation,
  isMeantToBePublic,
  isPlaceholder,
  judgeName,
  literalPart,
  looksReal,
  type NameKind,
} from './judge';

export interface Secret extends Span {
  readonly kind: string;
  /** Whether there is enough evidence for a finding. Anything less is still masked. */
  readonly certain: boolean;
  /** The variable, flag or parameter that it is the value of. */
  readonly name?: string;
  readonly inUrl?: boolean;
}

const none: readonly Secret[] = [];
const onlyReference = /^(?:Bearer )?\$\{(?:env:|input:)?[A-Za-z_]{1,40}\d{0,4}\}$/;
/** The first form is a bare AWS secret key, which can hold slashes. */
const longRun = /^(?=.{0,39}[A-Z].?[a-z]?[A-Z])[A-Za-z\d+][A-Za-z\d+/]{39}$|[\w+-]{20,}={0,2}/g;
const mayBeDense = /[A-Za-z0-9]{12}|-[0-9a-f]{4}-/;
/** A short word by itself is not taken for a secret. */
const worthSearching = /[=: ]|[\w+-]{20}/;

/** The secrets in `text`, in order and without overlap. `key` names what the text is the value of. */
export function findSecrets(text: string, key?: string): readonly Secret[] {
  const marked = findMarkedSecrets(text, key);
  // A connection string or a query has one of these.
  if (!/[@=]/.test(text)) return marked;
  const passwords = connectionPasswordsIn(text);
  const escaped = [...text.matchAll(escapedMember)];
  if (passwords.length + escaped.length === 0) return marked;
  const search = new Search(text, marked);
  search.noteUrls();
  for (const { start, end } of passwords) search.password(start, end);
  for (const { index, 0: whole, 1: name = '', 2: value = '' } of escaped) {
    if (judgeName(name) === 'secret')
      search.value(index + whole.length - value.length, index + whole.length, 'secret', name);
  }
  return search.result();
}

/**
 * Those that a name or a token's format marks. It decides which values of an env file are pins, so a change to what it
 * finds would hold approved servers for review. Teach `findSecrets` instead.
 */
export function findMarkedSecrets(text: string, key?: string): readonly Secret[] {
  const keyKind = key === undefined ? 'plain' : judgeName(key);
  if (keyKind === 'plain' && !worthSearching.test(text)) return none;
  if (keyKind !== 'plain' && onlyReference.test(text)) return none;
  const search = new Search(text);
  search.tokens();
  if (text.includes('://')) search.urls();
  if (keyKind !== 'plain' && !/^\s*\{\s*"/.test(text)) search.value(0, text.length, keyKind, key);
  if (/[=: ]/.test(text)) search.assignments();
  if (key === undefined || !isCodeLoadingVariable(key)) search.denseRuns();
  return search.result();
}

const userInfo = /:\/\/([^\s/:@"']*)(?::([^\s/"']*))?@/g;
const urlText = /:\/\/[^\s"'<>]*/g;
const webhookPath =
  /(?:hooks\.slack\.com\/services|discord(?:app)?\.com\/api\/webhooks|zapier\.com\/api\/mcp\/s)\/([\w/=-]{16,})/g;
const privateKey = /-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----(?:[^-]|-(?!----))*/g;
const assignment =
  /(?<![\w.-])(?:(--?\w[\w.-]*|Bearer|Basic)[ \t]{1,8}|([\w.-]+)\\{0,7}["']?[ \t]{0,8}[=:](?!\/\/)[ \t]{0,8})(\\{0,7}["'])?/g;
/** `${NAME:-fallback}`, and curl's `-u user:password`. */
const otherAssignment = /\$\{(\w+):-([^{}$]+)|(?<!\S)(?:-u |--user[ =])["']?[A-Za-z][\w.@-]*:([^\s"']+)/g;
/** A member of JSON that is percent-encoded, as in a query. */
const escapedMember = /%22([\w-]{1,60})%22(?:%3A|:)(?:%20|\+)?%22((?:(?!%22)[^\s&]){1,500})/gi;
const scheme = /^(?:Bearer|Basic|Token|ApiKey|Api-Key|Bot|Key) +/i;
const fallback = /\$\{\w+:-([^{}$]+)\}/g;
const valueEnds: Readonly<Record<string, RegExp>> = { '"': /\\{0,7}"|$/g, "'": /'|$/g, '': /[\s"'&;]|$/g };

/** A host and port, an image and tag, or prose such as `server "api-key": needs a command`. */
function isNoAssignment(text: string, nameStart: number, valueStart: number): boolean {
  if (text[nameStart - 1] === '/' && text[valueStart - 1] === ':')
    return /^(?:v?[\d.]+|latest)(?![^\s/@"'-])/.test(text.slice(valueStart, valueStart + 20));
  return (
    text.endsWith(': ', valueStart) &&
    /^[a-z]{1,7} [a-z"]/.test(text.slice(valueStart, valueStart + 10)) &&
    !scheme.test(text.slice(valueStart, valueStart + 16))
  );
}

class Search {
  private readonly found: Secret[];
  private readonly urlSpans: (readonly [start: number, end: number])[] = [];

  constructor(
    private readonly text: string,
    known = none,
  ) {
    this.found = [...known];
  }

  tokens(): void {
    for (const { kind, start, end } of findTokens(this.text)) {
      const value = this.text.slice(start, end);
      if (!isPlaceholder(value)) this.found.push({ kind, start, end, certain: new Set(value).size > 10 });
    }
    for (const { index, 0: block } of this.text.matchAll(privateKey)) {
      this.found.push({ kind: 'private key', start: index, end: index + block.length, certain: block.length > 90 });
    }
  }

  noteUrls(): void {
    for (const { index, 0: url } of this.text.matchAll(urlText)) this.urlSpans.push([index, index + url.length]);
  }

  /** Where a grammar says that a password stands, dots in it do not make it a placeholder. */
  password(start: number, end: number): void {
    const value = this.text.slice(start, end);
    if (!/\w\.{3}\w/.test(value)) this.value(start, end, 'secret', undefined, 'password');
    else this.found.push({ kind: 'password', start, end, certain: true });
  }

  urls(): void {
    this.noteUrls();
    for (const { index, 0: whole, 1: user = '', 2: password } of this.text.matchAll(userInfo)) {
      const end = index + whole.length - 1;
      if (password) this.value(end - password.length, end, 'secret', undefined, 'password');
      else if (isDense(user)) this.value(index + 3, index + 3 + user.length, 'suspect');
    }
    for (const { index, 0: whole, 1: path = '' } of this.text.matchAll(webhookPath)) {
      this.value(index + whole.length - path.length, index + whole.length, 'secret', undefined, 'webhook secret');
    }
  }

  /** `NAME=value`, `Name: value`, `"name": "value"`, `--name value` and `Bearer value`, at any depth of quoting. */
  assignments(): void {
    const { text } = this;
    for (const { index, 0: whole, 1: name, 2: fallbackText, 3: password } of text.matchAll(otherAssignment)) {
      const [end, kind] = [index + whole.length, judgeName(name ?? 'password')];
      if (kind !== 'plain') this.value(end - (fallbackText ?? password ?? '').length, end, kind, name ?? 'password');
    }
    assignment.lastIndex = 0;
    for (let match; (match = assignment.exec(text));) {
      const [, flag, assigned, quote = ''] = match;
      const name = flag === 'Basic' ? 'Authorization' : (flag ?? assigned ?? '');
      const kind = judgeName(name);
      if (kind === 'plain' || text.endsWith('${', match.index)) continue;
      const start = assignment.lastIndex;
      if (flag ? text[start] === '-' : !quote && isNoAssignment(text, match.index, start)) continue;
      // An argument that is one assignment has no delimiter to look for.
      const isWhole = match.index === 0 && !flag && !quote && !/[;&] ?[\w ]{1,40}=| [\w./-]+ /.test(text.slice(start));
      const valueEnd = valueEnds[quote.slice(-1)] as RegExp;
      valueEnd.lastIndex = start + (scheme.exec(text.slice(start, start + 16))?.[0].length ?? 0);
      const end = isWhole ? text.length : (valueEnd.exec(text)?.index ?? text.length);
      this.value(start, end, kind, name);
      assignment.lastIndex = end;
    }
  }

  value(start: number, end: number, nameKind: NameKind, name?: string, kind = 'credential'): void {
    start += scheme.exec(this.text.slice(start, end))?.[0].length ?? 0;
    const value = this.text.slice(start, end);
    const literal = literalPart(value);
    if (literal !== value) {
      for (const { index, 0: whole, 1: text = '' } of value.matchAll(fallback)) {
        const fallbackEnd = start + index + whole.length - 1;
        this.value(fallbackEnd - text.length, fallbackEnd, nameKind, name, kind);
      }
      if (literal.length < 6 || /^[\\/]|^\$[({]/.test(literal)) return;
    }
    if (isPlaceholder(literal) || isLocation(literal) || (nameKind === 'suspect' && literal.length < 8)) return;
    const isPassword = kind === 'password' || /pass|pwd/i.test(name ?? '');
    const certain = nameKind === 'secret' && literal === value && looksReal(literal, isPassword);
    this.found.push({ kind: isPassword ? 'password' : kind, start, end, certain, name });
  }

  /** Generated text with nothing to say what it is. Digests and commit ids pin code, so they stay readable. */
  denseRuns(): void {
    const { text } = this;
    if (!mayBeDense.test(text)) return;
    for (const { index, 0: run } of text.matchAll(longRun)) {
      const isPin =
        /^[0-9a-f]{40}$|^[0-9a-f]{64}$/.test(run) &&
        /(?:sha256[:=]|[@#])$/.test(text.slice(Math.max(0, index - 7), index));
      if (!isPin && isDense(run) && !isPlaceholder(run)) {
        this.found.push({ kind: 'credential', start: index, end: index + run.length, certain: false });
      }
    }
  }

  result(): readonly Secret[] {
    if (this.found.length === 0) return none;
    const merged: Secret[] = [];
    for (const secret of this.found.sort((a, b) => a.start - b.start)) {
      const last = merged.at(-1);
      if (!last || secret.start >= last.end) merged.push(secret);
      else {
        const { kind, certain } = secret.certain && !last.certain ? secret : last;
        const name = last.name ?? secret.name;
        merged[merged.length - 1] = { kind, start: last.start, end: Math.max(last.end, secret.end), certain, name };
      }
    }
    let next = 0;
    return merged.map(({ kind, start, end, certain, name }) => {
      while ((this.urlSpans[next]?.[1] ?? Infinity) <= start) next++;
      const isPublic = kind === 'JSON web token' && isMeantToBePublic(name ?? '');
      const inUrl = (this.urlSpans[next]?.[0] ?? Infinity) <= start;
      return { kind, start, end, certain: certain && !isPublic, name, inUrl };
    });
  }
}
