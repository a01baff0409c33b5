import { isObject, valueAt, type JsonObject } from '../../base/json';
import type { Places } from '../../config/places';
import type { PinnedFile, PinValue, ProgramPinFinder, StartedProgram } from './pin';
import { textsIn } from './texts';
import { filesFoundFrom, workingFolders } from './working-folders';

const runners = /^(npm|pnpm|yarn|bun)$/;
/** 0.1.0 did not follow these. */
const taskRunners = /^(deno|turbo|lerna|npm-run-all2?|run-[sp]|concurrently)$/;

export function runsScripts(program: StartedProgram): boolean {
  return isPackageManager(program) || taskRunners.test(program.name);
}

function isPackageManager({ name, argv }: StartedProgram): boolean {
  return runners.test(name) || (name === 'node' && argv.some((word) => /^--run(=|$)/.test(word)));
}

/** The `package.json` scripts that the command names, with their hooks and the scripts that they name in turn. */
export const packageScript: ProgramPinFinder = (program, declaration, places) => {
  if (!isPackageManager(program)) return [];
  const words = program.argv.slice(1).map((word) => word.replace(/^--run=/, ''));
  return scriptsIn('package.json', workingFolders(declaration, places, program), () => words, places);
};

/** Like `packageScript`, for programs that take `deno.json` tasks, `npm:name` or patterns such as `build:*`. */
export const taskScript: ProgramPinFinder = (program, declaration, places) => {
  const { name, argv } = program;
  if (!taskRunners.test(name) || (name === 'deno' && !argv.includes('task'))) return [];
  const words = argv.slice(1).flatMap((word) => word.replace(/^(npm|pnpm|yarn|bun):/, '').split(/\s+/));
  const prefixes = words.flatMap((word) => /^(.*?)\*/.exec(word)?.[1] ?? []);
  const select = (names: readonly string[]): string[] => [
    ...words,
    ...names.filter((script) => prefixes.some((prefix) => script.startsWith(prefix))),
  ];
  const manifests = name === 'deno' ? ['deno.json', 'deno.jsonc', 'package.json'] : ['package.json'];
  return manifests.flatMap((manifest) =>
    scriptsIn(manifest, workingFolders(declaration, places, program), select, places),
  );
};

function scriptsIn(
  manifest: string,
  folders: readonly string[],
  select: (names: readonly string[]) => readonly string[],
  places: Places,
): PinnedFile[] {
  return filesFoundFrom(folders, manifest, places).map((file) => {
    const scripts = valueAt(places.reader.value(file), [manifest === 'package.json' ? 'scripts' : 'tasks']);
    const values = isObject(scripts) ? scriptsNamed(select(Object.keys(scripts)), scripts) : [];
    return { kind: 'repository-input', file, values };
  });
}

function scriptsNamed(words: readonly string[], scripts: JsonObject): PinValue[] {
  // `npm start` needs no script of that name, and still runs its hooks.
  const withHooks = (name: string): string[] => [`pre${name}`, name, `post${name}`];
  const names = new Set(words.flatMap(withHooks));
  const values: PinValue[] = [];
  for (const name of names) {
    const value = valueAt(scripts, [name]);
    // Deno's tasks can be objects, which name the tasks that they depend on.
    if (typeof value !== 'string' && !isObject(value)) continue;
    values.push({ key: `script "${name}"`, value, loadsCode: true });
    const scriptWords = textsIn(value).flatMap((text) => text.split(/[\s;&|()'"]+/));
    if (isObject(value) || scriptWords.some((word) => runners.test(word)))
      for (const next of scriptWords.flatMap(withHooks)) names.add(next);
  }
  return values;
}
