import { hash } from 'node:crypto';
import { digest } from '../../base/digest';
import { statOf, UnreadableFile } from '../../base/files';
import type { Places } from '../../config/places';
import type { PinValue, ProgramPinFinder, StartedProgram, StoredPin } from './pin';
import { pathsMeantFrom, workingFolders } from './working-folders';

const interpreters = /^(node|bun|deno|tsx|ts-node|py|python[\d.]*|ruby|perl|php|(ba|z|da)?sh)$/;
const scriptName = /\.([cm]?[jt]sx?|py|rb|pl|php|(ba|z)?sh|ps1|cmd|bat|jar|dll|go|lua|exs)$/i;

/** The key of the pin that stands for all of a repository's code, where imports go past a limit. */
export const allCodeKey = 'all code';

/** The content of each file of the workspace that the command runs. */
export const script: ProgramPinFinder = (program, declaration, places) => {
  const named = scriptsNamedBy(program);
  if (named.length === 0) return [];
  const folders = workingFolders(declaration, places, program);
  const files = named.flatMap((path) => pathsMeantFrom(folders, path, declaration, places));
  return [...new Set(files)]
    .filter((file) => places.isInRepository(file))
    .map((file) => ({ kind: 'script', file, values: contentOf(file, places) }));
};

function scriptsNamedBy({ name, argv }: StartedProgram): string[] {
  const isInterpreter = interpreters.test(name);
  if (!isInterpreter && argv[0] === name && !argv.some((word) => scriptName.test(word))) return [];
  // An interpreter's first operand needs no extension, as in `php artisan`.
  const operand = isInterpreter ? argv.findIndex((word, index) => index > 0 && !word.startsWith('-')) : -1;
  return argv.flatMap((word, index) => {
    if (index === 0) return /[\\/]/.test(word) || scriptName.test(word) ? word : [];
    if (index === operand && argv[index - 1] === '-m') {
      const module = word.replaceAll('.', '/');
      return [`${module}.py`, `${module}/__main__.py`];
    }
    return index === operand || scriptName.test(word) ? word.replace(/^--[\w-]+=/, '') : [];
  });
}

/** A file's content as one pinned value, which gives none of it away. */
export function contentOf(file: string, places: Places, loadsCode = false): PinValue[] {
  const value = summaryOf(file, places);
  return value === undefined ? [] : [{ key: 'content', value, loadsCode }];
}

export function isContentOf(pin: StoredPin, content: Buffer): boolean {
  return pin.digest === digest(['content', `SHA-256 ${hash('sha256', content)}`]);
}

export function isAllCode(pin: Pick<StoredPin, 'name'> | undefined): boolean {
  return pin?.name.startsWith(`${allCodeKey} in `) === true;
}

function summaryOf(file: string, { reader }: Places): string | undefined {
  try {
    const sum = reader.digest(file);
    return sum && `SHA-256 ${sum}`;
  } catch (error) {
    if (!(error instanceof UnreadableFile)) throw error;
    // The word may not have been a path at all, or a folder's.
    if (!reader.exists(file) || reader.isFolder(file)) return undefined;
    // A program that is too large to hash still moves its pin when it is written to.
    return `${error.reason}, changed ${statOf(file)?.ctime.toISOString() ?? 'just now'}`;
  }
}
