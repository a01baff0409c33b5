import { kept } from '../base/collections';
import { isObject, valueAt, type Json, type JsonObject, type JsonPath } from '../base/json';
import type { Declaration } from './model';
import type { Places } from './places';
import { membersOfMap, misplaced } from './sections';
import type { Member, Section, Source } from './source';

/** One of the files that a client merges field by field. */
export type Layer = Pick<Source, 'file' | 'scope' | 'folder' | 'carrier'>;

/** What one layer says about a server that is declared beneath it, which may be nothing. */
export interface Alteration {
  readonly file: string;
  readonly entry: Json | undefined;
}

/**
 * The configs of a client that merges entries of one name. An entry with a command or URL is a server, and inherits
 * from the layers beneath it. Any other entry only alters such a server, and becomes one of its pins.
 */
export class Layers {
  private readonly stacks: readonly (readonly Layer[])[];

  constructor(
    private readonly places: Places,
    /** Where each file keeps its servers. */
    private readonly sections: readonly JsonPath[],
    /** Each order in which the client may stack its files, weakest first. */
    stacks: readonly (readonly Layer[])[],
  ) {
    // With the home folder above the project, the user's file turns up again as a project's.
    const ofUser = new Set(stacks.flat().flatMap(({ file, scope }) => (scope === 'workspace' ? [] : file)));
    this.stacks = stacks.map((stack) => stack.filter(({ file, scope }) => scope !== 'workspace' || !ofUser.has(file)));
  }

  sources(): Source[] {
    const byFile = new Map<string, Source>();
    for (const stack of this.stacks) {
      for (const [index, layer] of stack.entries()) {
        const sectionAt = (path: JsonPath): Section => ({
          path,
          members: (entries) => this.members(entries, path, layer, stack.slice(0, index)),
        });
        const sections = (): Section[] => [...this.sections.map(sectionAt), ...misplaced()];
        kept(byFile, layer.file, () => ({ ...layer, isSettings: true, sections }));
      }
    }
    return [...byFile.values()];
  }

  /** Throws `UnreadableFile`. */
  alterationsOf({ file, path }: Pick<Declaration, 'file' | 'path'>): Alteration[] {
    return this.stacks.flatMap((stack) => {
      const index = stack.findIndex((layer) => layer.file === file);
      const above = (index < 0 ? [] : stack.slice(index + 1)).map((layer) => ({
        file: layer.file,
        entry: valueAt(this.places.reader.value(layer.file), path),
      }));
      const replaced = above.findIndex(({ entry }) => isServer(entry));
      return replaced < 0 ? above : above.slice(0, replaced);
    });
  }

  private members(entries: Json, path: JsonPath, layer: Layer, beneath: readonly Layer[]): Member[] {
    const lower = beneath.map(({ file }) => valueAt(this.places.peek(file), path));
    return membersOfMap(entries).flatMap((member) => {
      if (!isObject(member.entry)) return member;
      const inherited = lower.map((others) => valueAt(others, member.path)).filter(isObject);
      const entry = [...inherited, member.entry].reduce(merge);
      if (isServer(member.entry)) return { ...member, entry };
      if (this.sections.some((section) => section[path.length] === member.name)) return [];
      // A repository's entry is listed even with nothing beneath it, as it would alter a colleague's server.
      return { ...member, entry, builtIn: true, alters: isServer(entry) || layer.scope !== 'workspace' };
    });
  }
}

function isServer(entry: Json | undefined): boolean {
  return isObject(entry) && (entry.command !== undefined || entry.url !== undefined);
}

export function merge(weaker: JsonObject, stronger: JsonObject): JsonObject {
  const merged = Object.entries(stronger).map(([key, value]): [string, Json | undefined] => {
    const beneath = valueAt(weaker, [key]);
    return [key, isObject(beneath) && isObject(value) ? merge(beneath, value) : value];
  });
  return { ...weaker, ...Object.fromEntries(merged) };
}
