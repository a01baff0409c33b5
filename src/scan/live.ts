import { isWindowsDrive } from '../config/wsl';
import type { Scanner } from './scanner';
import type { ScanRequest } from './server';
import type { Snapshot } from './snapshot';
import { Watcher } from './watcher';

const settleMs = 20;

export interface LiveOptions {
  readonly request: () => ScanRequest;
  readonly onSnapshot: (snapshot: Snapshot) => void;
  readonly onError: (error: unknown) => void;
}

/** A snapshot that follows the configs, their pins and the store. It informs: no launch is decided from it. */
export class LiveSnapshot {
  private readonly watcher: Watcher;
  private readonly otherFiles = new Map<string, readonly string[]>();
  private timer: NodeJS.Timeout | undefined;
  private notBefore = 0;
  private isClosed = false;

  constructor(
    private readonly scanner: Scanner,
    private readonly options: LiveOptions,
  ) {
    this.watcher = new Watcher(
      () => this.refreshSoon(),
      options.onError,
      (folder) => !isWindowsDrive(scanner.machine, folder),
    );
  }

  refresh(): Snapshot {
    clearTimeout(this.timer);
    this.timer = undefined;
    const started = performance.now();
    const snapshot = this.scanner.scan(this.options.request());
    if (this.isClosed) return snapshot;
    const { files, listings } = snapshot.consulted();
    this.watcher.update({
      files: [...files, ...this.scanner.store.otherFiles(), ...[...this.otherFiles.values()].flat()],
      listings: new Map([...listings, [this.scanner.store.folder, [/\.json$/]]]),
    });
    this.options.onSnapshot(snapshot);
    // A file that is rewritten without pause may take half of our time, and no more.
    this.notBefore = 2 * performance.now() - started;
    return snapshot;
  }

  refreshSoon(): void {
    const run = (): void => {
      try {
        this.refresh();
      } catch (error) {
        this.options.onError(error);
      }
    };
    if (!this.isClosed) this.timer ??= setTimeout(run, Math.max(settleMs, this.notBefore - performance.now()));
  }

  /** Also refresh when one of these files changes. A later call with the same `purpose` replaces them. */
  alsoWatch(purpose: string, files: readonly string[]): void {
    if (this.otherFiles.get(purpose)?.join('\0') === files.join('\0')) return;
    this.otherFiles.set(purpose, files);
    this.refreshSoon();
  }

  async close(): Promise<void> {
    this.isClosed = true;
    clearTimeout(this.timer);
    await this.watcher.close();
  }
}
