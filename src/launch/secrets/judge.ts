import { setOf } from '../unwrap/options';

// What a name or a value says about itself, whatever text surrounds it.

export const secretWord =
  /key|token|secret|pass|pwd|auth|cred|cookie|bearer|jwt|dsn|session|sig(?:nature)?\b|webhook|(?:\b|_)(?:pat|pw)\b/i;
const strongName =
  /(?:(?:api|access|secret|private|license|app|service|role|admin|master|subscription|account|auth|signing|encryption) ?key|\bkey|token|secret|pass(?:word|wd|phrase)|\b(?:pass|pwd|pw|pat|auth|jwt|sig)|authorization|credentials?|cookie|bearer)(?: (?:value|prod|dev|test|\d+))?$/;
const aboutASecret =
  /\b(?:file|path|dir|folder|home|url|uri|endpoint|host|port|name|user|username|id|env|var|vars|variable|type|mode|method|provider|scopes?|helper|command|cmd|header|prefix|limit|timeout|ttl|enabled|required|level|store|storage|source|sock)$|\b(?:no|max|min|use|skip|disable|enable|public|publishable)\b|(?:project|cache|sort|partition|primary|space|issue|object|row|board) key|author(?!iz)|keyword|keyboard|tokeni[sz]|tokens$|bypass|passthrough/;

export type NameKind = 'secret' | 'suspect' | 'plain';

/** Such a key ships in web pages. It is masked like any other, but is no finding. */
export function isMeantToBePublic(name: string): boolean {
  return /anon[_-]?key|publishable/i.test(name);
}

/** `API_TOKEN` holds a secret, `SESSION` might, and `TOKEN_FILE` only says where one is. */
export function judgeName(name: string): NameKind {
  if (name.length > 200 || !secretWord.test(name)) return 'plain';
  const words = name
    .replace(/([a-z0-9])([A-Z])/g, '$1 $2')
    .replace(/[^A-Za-z0-9]+/g, ' ')
    .trim()
    .toLowerCase();
  if (aboutASecret.test(words) || name === 'PWD') return 'plain';
  return strongName.test(words) && !isMeantToBePublic(name) ? 'secret' : 'suspect';
}

const reference =
  /\$\{\{[^{}]*\}\}|\$\{[^{}]*\}|\{\{[^{}]*\}\}|\{(?:env|file):[^{}]*\}|\$\([^()]*\)|\$env:\w+|(?<![A-Za-z0-9])(?:%[A-Z_][A-Z0-9_]{2,}%|\$[A-Z_][A-Z0-9_]*\b)/g;

/** What is left of a value once the parts that are filled in at launch are taken out. */
export function literalPart(value: string): string {
  return value.replace(reference, '');
}

const placeholderWords =
  setOf(`your my the a an here goes insert enter replace put paste add set with me this it change changeme replaceme todo tbd
  fixme example sample dummy fake placeholder redacted removed masked hidden none null undefined true false yes no on off
  api key apikey token secret password pass access personal value string bearer basic oauth auth optional required`);
const placeholderMark = /x{5}|\*{3}|•{3}|\.{3}|…|your[_ -]|[_ -]here\b|example|placeholder|change_?-?me|replace[_ -]/i;

export function isPlaceholder(value: string): boolean {
  if (/^(?:<[^<>]*>|\[[\w -]*\]|\{[\w -]*\}|\$[a-z_]+|(?:op|vault|keychain|secret|env):\/\/.*|\d)$/.test(value))
    return true;
  // A long random string can spell one of the marks by chance.
  if (placeholderMark.test(value) && !(value.match(/[A-Za-z0-9]{16,}/g) ?? []).some(isDense)) return true;
  return value.split(/[\s_.:/@-]+/).every((word) => word === '' || placeholderWords.has(word.toLowerCase()));
}

export function isLocation(value: string): boolean {
  if (/^[A-Za-z\d+/]{40}$/.test(value) && isDense(value)) return false;
  return /^(?:[a-z][a-z0-9+]{1,20}:\/\/|\.{1,2}[\\/]|~[\\/]|[A-Za-z]:[\\/]|\/[a-z.]{1,16}\/|\/(?:Users|Library)\/)/.test(
    value,
  );
}

/** Whether digits, capitals and small letters alternate as they do in generated text and do not in words. */
export function isDense(value: string): boolean {
  if (/[A-Za-z\d]{24}/.test(value) && /\d[A-Za-z]+\d/.test(value)) return true;
  const runs = value.match(/[0-9]+|[A-Z]?[a-z]+|[A-Z]+/g)?.length ?? 0;
  return runs >= 5 && runs >= value.length * 0.28 && (/\d/.test(value) || runs >= value.length * 0.36);
}

const stockPassword =
  /^(?:postgres|mysql|mongo|redis|neo4j|root|admin|guest|user|test|dev|local|demo|pass|password|secret)+\d{0,4}$/i;

/** Whether a value that stands under a secret's name is more than a setting or a stock value. */
export function looksReal(value: string, isPassword: boolean): boolean {
  if (isPassword) return value.length >= 6 && !stockPassword.test(value);
  return value.length >= 12 && !value.includes(' ') && (/\d/.test(value) || isDense(value));
}
