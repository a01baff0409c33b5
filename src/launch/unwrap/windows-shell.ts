import type { ParsedShell, ShellCommand } from './model';

// No library parses these two. Quotes, escapes and separators are enough to tell which programs start.
const tokens = {
  cmd: /"([^"]*)"?|\^(.?)|(\|\||&&|[|&()\n])|(\d?>>?&?|<)|([^\S\n]+)|([^\s"^|&()<>]+)/gs,
  powershell:
    /["']([^"']*)["']?|`(.?)|(\|\||&&|\$\(|[|&;(){}\n])|(\d?>>?&?|<)|([^\S\n]+)|(\$\{[^{}]*\}|[^\s"'`|&;(){}<>$]+|\$)/gs,
};

export function parseWindowsShell(text: string, dialect: keyof typeof tokens): ParsedShell {
  const commands: ShellCommand[] = [];
  let command: ShellCommand = { words: [], variables: [], redirects: [], stdin: [] };
  let word: string | undefined;
  let [isRedirect, isSimple] = [false, true];

  function endWord(): void {
    if (word === undefined) return;
    if (isRedirect) command.redirects.push(word);
    else command.words.push({ text: word });
    [word, isRedirect] = [undefined, false];
  }

  function endCommand(separator?: string): void {
    endWord();
    if (command.words.length === 0) return;
    const line = command.words.map(({ text }) => text).join(' ');
    const [, name, value = ''] = /^(?:set |\$env:)([\w-]+) ?= ?(.*)$/is.exec(line) ?? [];
    commands.push(name ? { ...command, words: [], variables: [[name, value]] } : command);
    command = { words: [], variables: [], redirects: [], stdin: separator === '|' && !name ? [command] : [] };
  }

  for (const match of text.matchAll(tokens[dialect])) {
    const { 1: quoted, 2: escaped, 3: separator, 4: redirect, 5: space, 6: plain } = match;
    if (separator) endCommand(separator);
    else if (redirect ?? space) endWord();
    else word = (word ?? '') + (quoted ?? escaped ?? plain ?? '');
    if (redirect) isRedirect = true;
    if (separator ?? redirect) isSimple = false;
  }
  endCommand();
  return { commands, isSimple: isSimple && !/[%$]/.test(text) };
}
