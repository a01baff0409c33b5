import { statOf, UnreadableFile } from '../../base/files';
import type { Places } from '../../config/places';
import type { Program } from '../../launch/unwrap';
import type { PinValue, ProgramPinFinder } from './pin';
import { pathsMeantBy, workingFolders } from './working-folders';

const interpreters = /^(node|bun|deno|tsx|ts-node|py|python[\d.]*|ruby|perl|php|(ba|z|da)?sh)$/;
const scriptName = /\.([cm]?[jt]sx?|py|rb|pl|php|(ba|z)?sh|ps1|cmd|bat|jar|dll|go|lua|exs)$/i;

/** The content of each file of the workspace that the command runs. What those files load in turn is not followed. */
export const script: ProgramPinFinder = (program, declaration, places) => {
  const named = scriptsNamedBy(program);
  if (named.length === 0) return [];
  const folders = workingFolders(declaration, places, program.argv);
  const files = named.flatMap((path) =>
    (folders.length > 0 ? folders : [undefined]).flatMap((base) => pathsMeantBy(path, declaration, places, base)),
  );
  return [...new Set(files)]
    .filter((file) => places.isInRepository(file))
    .map((file) => ({ kind: 'script', file, values: contentOf(file, places) }));
};

function scriptsNamedBy({ name, argv }: Program): string[] {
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

function summaryOf(file: string, { reader }: Places): string | undefined {
  try {
    const digest = reader.digest(file);
    return digest && `SHA-256 ${digest}`;
  } catch (error) {
    if (!(error instanceof UnreadableFile)) throw error;
    // The word may not have been a path at all, or a folder's.
    if (!reader.exists(file) || reader.isFolder(file)) return undefined;
    // A program that is too large to hash still moves its pin when it is written to.
    return `${error.reason}, changed ${statOf(file)?.ctime.toISOString() ?? 'just now'}`;
  }
}
