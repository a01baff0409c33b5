// On Windows, VS Code looks a .cmd or .bat command up, and has Node start it as `cmd.exe /d /s /c "<line>"`.
import { win32 } from 'node:path';
import type { Machine } from '../../base/machine';
import { isBatchFile } from '../../base/programs';
import type { StdioAttempt, Unrewritten } from './attempt';
import { fits, unknown } from './pattern';

const quotings = [
  // 1.139 quotes every word.
  {
    word: /"((?:[^"]|"")*)"(?: |$)/gy,
    unquote: (text: string) => text.replaceAll('""', '"'),
    quote: (word: string) => `"${word.replaceAll('"', '""')}"`,
  },
  // 1.114 quotes only those with a space, and escapes nothing.
  {
    word: /"([^ ]* .*?)"(?: |$)|([^ ]*) |([^ ]+)$/gy,
    unquote: (text: string) => text,
    quote: (word: string) => (word.includes(' ') ? `"${word}"` : word),
  },
];

export function withoutBatchShell<Launch extends StdioAttempt>(
  reading: Launch,
  machine: Machine,
): (Launch & Pick<Unrewritten, 'isProgram'>) | undefined {
  const [shell, ...rest] = reading.argv;
  const line = rest.pop() ?? '';
  const isShell = shell === (machine.env.ComSpec ?? 'cmd.exe') && rest.join(' ') === '/d /s /c';
  const argv = machine.platform === 'win32' && isShell ? wordsOf(line) : undefined;
  const file = argv?.[0]?.toLowerCase() ?? '';
  if (!argv || !isBatchFile(file)) return undefined;

  const searchPath = [...reading.env].find(([name]) => name.toUpperCase() === 'PATH')?.[1] ?? '';
  // VS Code also looks for a bare name in the working folder, where a repository can put a program of its own.
  const folders = searchPath.split(';').filter((folder) => win32.isAbsolute(folder));
  const isProgram = (command: string): boolean =>
    (/[\\/]/.test(command) || command === unknown ? [''] : folders)
      .map((folder) => win32.resolve(reading.cwd, folder, command).toLowerCase())
      .some((path) => fits(file, path) || fits(file.slice(0, -'.cmd'.length), path));
  return { ...reading, argv, isProgram };
}

/** Only words that give exactly this line again count. */
function wordsOf(line: string): string[] | undefined {
  return quotings
    .map(({ word, unquote, quote }) => {
      const matches = line.slice(1, -1).matchAll(word);
      const words = Array.from(matches, (match) => unquote(match[1] ?? match[2] ?? match[3] ?? ''));
      return `"${words.map(quote).join(' ')}"` === line ? words : undefined;
    })
    .find(Boolean);
}
