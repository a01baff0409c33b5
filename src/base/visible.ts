const shortEscapes: Readonly<Record<string, string>> = { '\n': '\\n', '\r': '\\r', '\t': '\\t' };
const plainText = /^[!-~]+( [!-~]+)*$/;

/** Makes untrusted text safe to print and honest to read: nothing in it can hide, move or restyle other text. */
export function visible(text: string): string {
  if (plainText.test(text)) return text;
  // Controls, format and direction marks, every space but the plain one, and letters that draw nothing.
  // Made here, since it is slow to build and most runs never need it.
  const invisible = /[\p{C}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}\u2800]|[^\P{Zs} ]/gu;
  return text
    .replace(invisible, (character) => `⟨${shortEscapes[character] ?? codePointName(character)}⟩`)
    .replace(/ {2,}/g, (run) => `⟨${run.length} spaces⟩`);
}

function codePointName(character: string): string {
  return `U+${(character.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, '0')}`;
}

/** One argument, quoted wherever its boundaries would not be obvious. */
export function visibleArgument(argument: string): string {
  if (/^[\w@%+=:,./\\~${}-]+$/.test(argument)) return argument;
  // Our own brackets are spelled out, so that no argument can imitate a marker.
  const text = visible(argument.replace(/[⟨⟩]/g, (bracket) => `⟨${codePointName(bracket)}⟩`));
  return `"${text.replace(/\\(?=\\*("|$))|"/g, '\\$&')}"`;
}

export function visibleCommand(argv: readonly string[]): string {
  return argv.map(visibleArgument).join(' ');
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

/** In the user's time zone. */
export function dayOf(time: string): string {
  const date = new Date(time);
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
}

/** For notifications, status bar items and quick picks, where VS Code turns `[a](b)` into a link and `$(a)` into an icon. */
export function inert(text: string): string {
  return visible(text).replace(/([\]$])\(/g, '$1\u200a(');
}
