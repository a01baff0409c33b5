import { hash } from 'node:crypto';
import { canonicalPath, megabyte, readBytes, unlessUnreadable } from '../../../base/files';
import type { Declaration } from '../../../config/model';
import type { Places } from '../../../config/places';
import { gitStateOf } from '../git-state';
import type { PinnedFile, StartedProgram } from '../pin';
import { allCodeKey, contentOf } from '../script';
import { entryPointsOf, type EntryPoint, type Language } from './entry-points';
import { isDependency, javascriptImports, resolveJavascript } from './javascript';
import { moduleName, Modules } from './modules';
import { pythonImports, resolvePython } from './python';

/** The gate checks each of them at every launch. */
const maxFiles = 200;
const maxSourceBytes = 4 * megabyte;
const maxRemembered = 10_000;

interface Source {
  readonly language?: Language;
  readonly imports: readonly string[];
}

/** By content, so that a file is searched once however often it is looked at. */
const sources = new Map<string, Source>();

/** The workspace files that the programs start in, and all that those import. */
export function importedBy(
  programs: readonly StartedProgram[],
  declaration: Declaration,
  places: Places,
): PinnedFile[] {
  const modules = new Modules(places);
  const entries = programs.flatMap((program) => entryPointsOf(program, declaration, modules));
  const followed = entries.length > 0 ? places.once(JSON.stringify(entries), () => follow(entries, places)) : [];
  return [...followed, ...triedBy(modules)];
}

function follow(entries: readonly EntryPoint[], places: Places): PinnedFile[] {
  const { paths } = places;
  const modules = new Modules(places);
  const realFolderOf = (file: string): string => paths.dirname(canonicalPath(file));
  const present = entries.filter(({ file }) => contentOf(file, places).length > 0);
  const roots = [...new Set(present.flatMap((entry) => [realFolderOf(entry.file), ...entry.roots]))];
  const queue = new Map(entries.map(({ file, language }) => [file, language]));
  const pinned: PinnedFile[] = [];
  let isWhole = true;
  for (const [file, interpreter] of queue) {
    const values = contentOf(file, places);
    if (values.length === 0) continue;
    if (pinned.length === maxFiles) {
      isWhole = false;
      break;
    }
    pinned.push({ kind: 'script', file, values });
    if (isDependency(file)) continue;
    const source = sourceOf(file, interpreter, places);
    if (!source) isWhole = false;
    const folder = realFolderOf(file);
    for (const name of source?.imports ?? []) {
      const files =
        source?.language === 'python'
          ? resolvePython(name, folder, roots, modules)
          : resolveJavascript(name, folder, modules);
      for (const next of files) if (!queue.has(next) && !isDependency(next)) queue.set(next, source?.language);
    }
  }
  return [...pinned, ...(isWhole ? [] : allCodeAround(pinned, places)), ...triedBy(modules)];
}

/** Undefined for a source file that cannot be searched. */
function sourceOf(file: string, interpreter: Language | undefined, { paths, reader }: Places): Source | undefined {
  const named = /\.pyw?$/i.test(file) ? 'python' : /\.[cm]?[jt]sx?$/i.test(file) ? 'javascript' : undefined;
  if (!named && (moduleName.test(file) || (!interpreter && paths.extname(file) !== ''))) return { imports: [] };
  const digest = unlessUnreadable(() => reader.digest(file));
  const key = `${digest ?? ''} ${named ?? interpreter ?? ''}`;
  if (sources.has(key)) return sources.get(key);

  const bytes = unlessUnreadable(() => readBytes(file, maxSourceBytes));
  // A large file that nothing marks as source is a compiled program.
  if (!bytes || hash('sha256', bytes) !== digest) return (named ?? interpreter) ? undefined : { imports: [] };
  const text = bytes.toString().replace(/^\uFEFF/, '');
  const language = named ?? languageOfShebang(text) ?? interpreter;
  const imports = language === 'python' ? pythonImports(text) : language ? javascriptImports(text) : [];
  if (sources.size === maxRemembered) sources.clear();
  return sources.set(key, { language, imports: [...new Set(imports)] }).get(key);
}

function languageOfShebang(text: string): Language | undefined {
  const line = /^#!.{0,200}/.exec(text)?.[0] ?? '';
  return /python|\buv\b/.test(line) ? 'python' : /\b(node|bun|deno|tsx)\b/.test(line) ? 'javascript' : undefined;
}

/** What was not followed may be any file, so the checkout as a whole is pinned. */
function allCodeAround(pinned: readonly PinnedFile[], places: Places): PinnedFile[] {
  const roots = new Set(pinned.flatMap(({ file }) => places.repository(places.paths.dirname(file))?.root ?? []));
  return [...roots].map((root) => {
    const { head, incoming } = gitStateOf(root, places);
    return { kind: 'script', file: root, values: [{ key: allCodeKey, value: [head, ...incoming], loadsCode: false }] };
  });
}

function triedBy({ tried }: Modules): PinnedFile[] {
  return [...tried].map((file) => ({ kind: 'script', file, values: [] }));
}
