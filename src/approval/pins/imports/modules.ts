import { groupBy } from '../../../base/collections';
import { unlessUnreadable } from '../../../base/files';
import type { Places } from '../../../config/places';
import { withoutExtension } from '../pin';

/** What an import can load. */
export const moduleName = /\.([cm]?[jt]sx?|json|node|wasm|py[cdw]?|so)$/i;
/** A log or a database beside the code must not wake the watcher. */
const listedName = new RegExp(`^[^.]+$|${moduleName.source}`, 'i');

/** Finds files by the names that imports give them. One listing answers for a whole folder, which keeps the gate fast. */
export class Modules {
  /** Each path that was tried, without its extension. */
  readonly tried = new Set<string>();

  constructor(readonly places: Places) {}

  /** Every file that is `stem` with one of the extensions, since runtimes differ in which they prefer. */
  named(stem: string, extensions: readonly string[]): string[] {
    const { paths, reader } = this.places;
    if (!this.places.isInRepository(stem)) return [];
    this.tried.add(stem);
    const [folder, name] = [paths.dirname(stem), paths.basename(stem).toLowerCase()];
    const listing = this.listingOf(folder);
    if (!listing) return extensions.map((extension) => stem + extension).filter((file) => reader.exists(file));
    return (listing.get(firstPartOf(name)) ?? [])
      .filter((found) => extensions.some((extension) => found.toLowerCase() === name + extension))
      .map((found) => paths.join(folder, found));
  }

  /** The file or folder at `path`, if there is one. */
  at(path: string): string[] {
    const { paths, reader } = this.places;
    if (listedName.test(paths.basename(path)) && !this.places.repositoryFolders().includes(path))
      return this.named(withoutExtension(path), [paths.extname(path).toLowerCase()]);
    if (!this.places.isInRepository(path)) return [];
    this.tried.add(withoutExtension(path));
    return reader.exists(path) ? [path] : [];
  }

  /** Undefined for a folder that is too large to list. Case is ignored, as some file systems ignore it. */
  private listingOf(folder: string): ReadonlyMap<string, readonly string[]> | undefined {
    return this.places.once(`modules in ${folder}`, () => {
      const names = unlessUnreadable(() => this.places.reader.list(folder, listedName));
      return names && groupBy(names, (name) => firstPartOf(name.toLowerCase()));
    });
  }
}

function firstPartOf(name: string): string {
  return name.split('.', 1).join();
}
