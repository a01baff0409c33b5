import { lstatSync, readlinkSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, parse, sep } from 'node:path';
import { kept } from '../base/collections';
import { unlessFailing } from '../base/errors';

const maxLinks = 40;

/** What matters in one folder. */
export interface Interest {
  /** By the `spellingOf` their names. */
  readonly entries: Map<string, { readonly path: string; readonly isFolder: boolean }>;
  readonly patterns: RegExp[];
}

/** On a disk that ignores case, `.Cursor/MCP.json` is the same file. */
export function spellingOf(name: string): string {
  return name.normalize().toLowerCase();
}

/** Every folder entry that opening some paths depends on: each step, through each link, up to the first missing one. */
export class Routes {
  /** By real path. All of them exist. */
  readonly folders = new Map<string, Interest>();
  private readonly reached = new Map<string, string | undefined>();
  private readonly isFolder = new Set<string>();

  addListing(path: string, patterns: readonly RegExp[]): void {
    const folder = this.follow(path);
    if (folder !== undefined && this.isFolder.has(folder)) this.interestIn(folder).patterns.push(...patterns);
  }

  /** Notes the way to `path`, and gives its real path if it has one. */
  follow(path: string): string | undefined {
    const parent = dirname(path);
    if (parent === path) return this.root(path);
    if (!this.reached.has(path)) this.reached.set(path, this.step(this.follow(parent), basename(path), { links: 0 }));
    return this.reached.get(path);
  }

  /** The real path of `name` in a real folder, if there is one. */
  private step(folder: string | undefined, name: string, used: { links: number }): string | undefined {
    if (folder === undefined || !this.isFolder.has(folder)) return undefined;
    const path = join(folder, name);
    if (name === '' || name === '.' || name === '..') return path;
    const stats = unlessFailing(undefined, () => lstatSync(path, { throwIfNoEntry: false }));
    const target = stats?.isSymbolicLink() ? unlessFailing(undefined, () => readlinkSync(path)) : undefined;
    this.interestIn(folder).entries.set(spellingOf(name), { path, isFolder: stats?.isDirectory() ?? false });
    if (target === undefined) {
      if (stats?.isDirectory()) this.isFolder.add(path);
      return stats && path;
    }
    if (++used.links > maxLinks) return undefined;
    const { root } = parse(target);
    let reached: string | undefined = isAbsolute(target) ? this.root(root) : folder;
    for (const next of target.slice(root.length).split(sep)) reached = this.step(reached, next, used);
    return reached;
  }

  private root(path: string): string {
    this.isFolder.add(path);
    return path;
  }

  private interestIn(folder: string): Interest {
    return kept(this.folders, folder, () => ({ entries: new Map(), patterns: [] }));
  }
}
