import { watch as watchFolder, type FSWatcher } from 'node:fs';
import { basename, dirname, join, resolve, sep } from 'node:path';
import type { FSWatcher as Poller } from 'chokidar';
import { watch as watchPaths } from './chokidar.library';
import { Routes, spellingOf, type Interest } from './routes';

const pollingMs = 1000;

export interface WatchList {
  readonly files: readonly string[];
  /** Folders, each with the names in it that matter. */
  readonly listings: ReadonlyMap<string, readonly RegExp[]>;
}

/**
 * Reports that one of a set of paths may have changed. They need not exist, and nothing is watched recursively.
 *
 * Each folder on the way to a path has one watch, whose events are filtered by name. Where the system gives no events,
 * chokidar polls instead. It is not the first choice because, to notice a missing path, it lists the parent at every
 * change there, which in a large folder takes most of a second.
 */
export class Watcher {
  private routes = new Routes();
  private readonly folders = new Map<string, FSWatcher>();
  private poller: Poller | undefined;
  private polled = '';

  constructor(
    private readonly onChange: () => void,
    private readonly onError: (error: unknown) => void,
    private readonly givesEvents: (folder: string) => boolean = () => true,
  ) {}

  /** `onChange` is also called once new paths are being watched, as they may have changed in the meantime. */
  update({ files, listings }: WatchList): void {
    const [before, routes] = [this.routes, new Routes()];
    for (const file of files) routes.follow(file);
    for (const [folder, patterns] of listings) routes.addListing(folder, patterns);
    this.routes = routes;

    this.stopWatching((folder) => !routes.folders.has(folder));
    const watchedBefore = this.folders.size;
    this.poll([...routes.folders].filter(([folder]) => !this.folders.has(folder) && !this.start(folder)));
    if (this.folders.size > watchedBefore || reachesFurther(routes, before)) this.onChange();
  }

  async close(): Promise<void> {
    this.stopWatching(() => true);
    await this.poller?.close();
  }

  /** Fails when the system's watches are used up, or for a folder that we may pass through but not read. */
  private start(folder: string): boolean {
    if (!this.givesEvents(folder)) return false;
    try {
      const watcher = watchFolder(folder, (event, name) => this.onFolderEvent(folder, event, name));
      // Windows reports the removal of a watched folder as an error. Its parent reports it too.
      watcher.on('error', () => this.stopWatching((other) => other === folder));
      this.folders.set(folder, watcher);
      return true;
    } catch {
      return false;
    }
  }

  private onFolderEvent(folder: string, event: string, name: string | null): void {
    if (name !== null && !this.matters(folder, name)) return;
    if (name !== null && this.routes.folders.get(folder)?.entries.get(spellingOf(name))?.isFolder) {
      // Windows reports a folder as changed whenever something in it is.
      if (event === 'change') return;
      // A watch stays with the folder that was moved or removed, and would miss the one that takes its place.
      const gone = spellingOf(join(folder, name, sep));
      this.stopWatching((other) => spellingOf(other + sep).startsWith(gone));
    }
    this.onChange();
  }

  private poll(folders: readonly (readonly [string, Interest])[]): void {
    const paths = folders.flatMap(([folder, { entries, patterns }]) => [
      ...[...entries.values()].flatMap(({ path, isFolder }) => (isFolder ? [] : path)),
      ...(patterns.length > 0 ? [folder] : []),
    ]);
    if (paths.join('\0') === this.polled) return;
    this.polled = paths.join('\0');
    void this.poller?.close();
    this.poller = undefined;
    if (paths.length === 0) return;
    const asked = new Set(paths);
    this.poller = watchPaths(paths, {
      backend: 'polling',
      pollingInterval: pollingMs,
      depth: 0,
      ignoreInitial: true,
      ignorePermissionErrors: true,
      ignored: (path) => !asked.has(resolve(path)) && !this.matters(dirname(resolve(path)), basename(path)),
    })
      .on('all', this.onChange)
      .on('ready', this.onChange)
      .on('error', this.onError);
  }

  private matters(folder: string, name: string): boolean {
    const interest = this.routes.folders.get(folder);
    return (
      !!interest && (interest.entries.has(spellingOf(name)) || interest.patterns.some((names) => names.test(name)))
    );
  }

  private stopWatching(matches: (folder: string) => boolean): void {
    for (const [folder, watcher] of this.folders) {
      if (!matches(folder)) continue;
      watcher.close();
      this.folders.delete(folder);
    }
  }
}

function reachesFurther(routes: Routes, before: Routes): boolean {
  return [...routes.folders].some(([folder, { entries, patterns }]) => {
    const known = before.folders.get(folder);
    return (
      !known || patterns.length > known.patterns.length || [...entries.keys()].some((name) => !known.entries.has(name))
    );
  });
}
