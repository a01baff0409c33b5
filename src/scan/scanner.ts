import type { Store } from '../approval/store';
import type { Machine } from '../base/machine';
import { Places } from '../config/places';
import { Reader, type FileCache } from '../config/reader';
import type { ScanRequest, Server } from './server';
import { Snapshot } from './snapshot';

/** Looks at the files. Keep one for as long as the process lives: it parses only what has changed. */
export class Scanner {
  private readonly cache: FileCache = new Map();

  constructor(
    readonly machine: Machine,
    readonly store: Store,
  ) {}

  scan(request: ScanRequest): Snapshot {
    return new Snapshot(new Places(this.machine, request.workspace, new Reader(this.cache)), this.store, request);
  }

  /** The server as it is now; undefined if its entry is gone. */
  lookAgain({ request, declaration }: Server): Server | undefined {
    return this.scan(request).server(declaration.id);
  }
}
