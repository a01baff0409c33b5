// What harmless text looks like. Each test is of a whole text.
import { isVocabulary } from './vocabulary';

/** Stands in for each character of a variable reference, or of what is masked already. */
export const blank = '\uE000';

const nameParts = /[\s\uE000._:@/\\+*~,()=-]+/;
const plainPart =
  /^(?:[a-z\d]{0,4}|[A-Z\d]{1,4}|v?\d{1,8}|(?:[A-Z]{2,16}|[A-Z]{0,5}[a-z]+(?:[A-Z][a-z]{2,})*[A-Z]{0,4})\d{0,3})$/;
const unspeakable = /[^aeiouy\d]{7}|[a-z]{26}/i;

/** Made of words, as people name things and as generators do not: `context7`, `X-Api-Key`, `screenshotFormat`. */
export function isPlainName(text: string): boolean {
  if (/^[a-z]{1,6}$/.test(text)) return true;
  return text.split(nameParts).every((part) => plainPart.test(part) && !unspeakable.test(part));
}

/** A plain name with no more punctuation than a list of names has. */
export function isPlainWords(text: string): boolean {
  return /^[\w\uE000., /-]+$/.test(text) && isPlainName(text);
}

/** A program, package or image. Only its place in a command can say that it is one. */
export function isPackageName(text: string): boolean {
  if (/^[^/]*:[^/]*@(?!sha256:)/.test(text) && !/^(?:npm|jsr):/.test(text)) return false;
  if (/^[a-z\d@\uE000][a-z\d\uE000._:@/+^~<>=,#*[\]-]*$/.test(text)) return true;
  return !/\s|=(?![=\d])/.test(text) && isPlainName(text.replace(/[[\]<>^#]/g, '-'));
}

/** A longer number may be a PIN, unless its name says that it is an amount. */
export function isNumber(text: string, key = ''): boolean {
  if (/^(?:-?\d{1,5}(?:[kmg]i?b?|m?s|h|x\d{1,5})?|v?\d{1,4}(?:\.\d{1,4}){1,3}|20\d\d-\d\d-\d\d)$/i.test(text))
    return true;
  return /^\d{1,12}$/.test(text) && /timeout|max|min|limit|size|bytes|ttl|interval|delay|length|ms$/i.test(key);
}

const pathRoot =
  /^(?:\.{1,2}|~|\uE000+|[A-Za-z]:)(?:[\\/]|$)|^\/(?:$|(?:[a-z._-]+|[A-Z][a-z]+)(?:\/|$))|^\\\\[\w.$-]+\\/;
const extension =
  /\.(?:[cm]?[jt]sx?|py|rb|pl|php|(?:ba|z)?sh|ps1|cmd|bat|exe|jar|dll|so|go|lua|csproj|jsonc?|ya?ml|toml|ini|conf|cfg|env|xml|txt|md|csv|log|db|sqlite3?|duckdb|sock|pem|crt|svg|png|whl|tgz|gz|zip)$/;

/** `scott/tiger` is no path: one starts at a root, or at a well-known folder, or ends in a file's extension. */
export function isPath(text: string): boolean {
  if (!/^(?:[A-Za-z]:)?(?:[\w\u00C0-\uFFFF.~*()\\/-]|(?<=[\\/])[@!]| (?![ -]))+$|^[A-Za-z]:$/.test(text)) return false;
  if (pathRoot.test(text)) return true;
  const isMarked = extension.test(text) || /^\.[a-z]/.test(text) || isVocabulary(/^\w+(?=[\\/])/.exec(text)?.[0] ?? '');
  return isMarked && !text.includes(' ') && isPlainName(text);
}

const address = /^(?:\d{1,3}(?:\.\d{1,3}){3}|\[[\da-f:.]+\]|::1?|localhost)(?:[:,][\d\uE000]+)?$/i;
const domain =
  /^(?:\*\.)?(?:[a-z\d\uE000-]{1,63}\.){1,8}(?:com|org|net|edu|gov|io|dev|ai|app|co|cloud|tech|eu|uk|de|fr|jp|cn|local|internal|lan|test|example)(?:[:,]\d{1,5})?$/;

export function isHost(text: string): boolean {
  return address.test(text) || domain.test(text);
}

/** Where its place says that it is a host. */
export function isHostName(text: string): boolean {
  return (
    address.test(text) ||
    /^[a-z\d\uE000._*-]*(?::[\d\uE000]+)?$/.test(text) ||
    (/^[\w.\uE000-]+(?::\d+)?$/.test(text) && isPlainName(text))
  );
}

/** A UUID that names a tenant or a project. One that names a session or a key opens it. */
export function isPublicId(text: string, key = ''): boolean {
  return (
    /(?:tenant|client|subscription|project|org|organization|workspace|team|app|application)[_-]?(?:id)?$/i.test(key) &&
    /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i.test(text)
  );
}

/** What a person would not have typed as a word, a version or a ticket's number. */
export function looksGenerated(word: string): boolean {
  return word.length >= 8 && /[A-Za-z]/.test(word) && !isPlainName(word);
}
