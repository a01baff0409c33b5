import { resolve } from 'node:path';
import { statOf, UnreadableFile } from '../base/files';
import type { Span } from '../config/document';
import type { Places } from '../config/places';
import { pluginSources, type PluginLayout } from '../config/plugins';
import type { Source } from '../config/source';
import type { FlagSource } from './terminal';

/** Its span is of the arguments that it takes up. */
export interface Occurrence extends Span {
  readonly values: readonly string[];
}

/** Finds a flag as `--name value`, `--name=value`, `-n value` or `-nvalue`. A variadic one takes each word up to the next flag. */
export function occurrences(
  args: readonly string[],
  names: readonly string[],
  { variadic = false } = {},
): Occurrence[] {
  const flags = args.includes('--') ? args.slice(0, args.indexOf('--')) : args;
  return flags.flatMap((argument, start) => {
    const name = names.find((flag) => argument === flag || argument.startsWith(flag.length === 2 ? flag : `${flag}=`));
    if (name === undefined) return [];
    if (argument !== name) return [{ values: [argument.slice(name.length).replace(/^=/, '')], start, end: start + 1 }];
    let end = start + 2;
    while (variadic && flags[end]?.startsWith('-') === false) end++;
    return [{ values: flags.slice(start + 1, end), start, end }];
  });
}

export function valuesOf(...search: Parameters<typeof occurrences>): string[] {
  return occurrences(...search).flatMap(({ values }) => values);
}

export function hasFlag(args: readonly string[], name: string): boolean {
  return occurrences(args, [name]).length > 0;
}

export function isInlineJson(value: string): boolean {
  return value.trimStart().startsWith('{');
}

/** A config given in place is filed under its flag, as if that were a file in the folder. */
export function flagSources(
  flag: string,
  values: readonly string[],
  places: Places,
  sections: Source['sections'],
): FlagSource[] {
  const [folder = '.'] = places.folders;
  return values.map((value, index) => {
    const source = { scope: 'workspace', folder, sections } as const;
    if (!isInlineJson(value)) return { ...source, file: resolve(folder, value) };
    return { ...source, file: resolve(folder, index === 0 ? flag : `${flag} ${index + 1}`), text: value };
  });
}

export function pluginFolderSources(args: readonly string[], places: Places, layout: PluginLayout): Source[] {
  const [folder = '.'] = places.folders;
  return valuesOf(args, ['--plugin-dir']).flatMap((path) => {
    const root = resolve(folder, path);
    if (statOf(root)?.isFile()) throw new UnreadableFile(root, 'a packed plugin cannot be checked; unpack it');
    // It may also be a folder of plugins.
    const held = places.list(root).map((inner) => ({ root: inner, layout: { ...layout, needsManifest: true } }));
    return [{ root, layout }, ...held].flatMap((plugin) =>
      pluginSources(places, { root: plugin.root, scope: 'workspace', folder }, plugin.layout),
    );
  });
}
