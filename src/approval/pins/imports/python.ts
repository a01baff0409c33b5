import type { Modules } from './modules';

const extensions = ['.py', '.pyw', '.pyc', '.pyd', '.so'];
const statement = /(?:^|[;:])[ \t]*(?:from[ \t]+([\w.]+)[ \t]+)?import\b[ \t]*(\([^()]*\)|[^\n;]*)/gm;
const call = /\b(?:import_module|__import__)\(\s*["']([\w.]+)["']/g;

/** Dotted names. `from a import b` gives `a.b`, since `b` may be a module. */
export function pythonImports(text: string): string[] {
  const code = text.replace(/\\\r?\n/g, ' ');
  // Only comments without a quote are dropped: a "#" before one may be inside a string.
  const uncommented = code.replace(/#[^\n"'#]*$/gm, '');
  const stated = [...uncommented.matchAll(statement)].flatMap(([, from, list = '']) => {
    const names = list.replace(/#.*/g, '').replace(/\bas\s+\w+/g, '');
    const prefix = from === undefined ? '' : from.replace(/(?<!\.)$/, '.');
    return (names.match(/[\w.]+|\*/g) ?? []).map((name) => prefix + name);
  });
  return [...stated, ...[...code.matchAll(call)].map(([, name = '']) => name)];
}

/** The files that importing `name` runs: the module, and each package on the way to it. */
export function resolvePython(name: string, folder: string, roots: readonly string[], modules: Modules): string[] {
  const { paths } = modules.places;
  const dots = name.search(/[^.]|$/);
  const starts = dots > 0 ? [paths.resolve(folder, '../'.repeat(dots - 1))] : roots;
  const packageAt = (path: string): string[] => modules.named(paths.join(path, '__init__'), extensions);
  return starts.flatMap((start) => {
    const files = dots > 0 ? packageAt(start) : [];
    let path = start;
    for (const part of name.slice(dots).match(/\w+/g) ?? []) {
      path = paths.join(path, part);
      files.push(...modules.named(path, extensions));
      if (modules.at(path).length === 0) break;
      files.push(...packageAt(path));
    }
    return files;
  });
}
