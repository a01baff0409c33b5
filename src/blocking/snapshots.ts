import { kept } from '../base/collections';
import { canonicalJson } from '../base/json';
import { listedClients } from '../clients';
import type { Workspace } from '../config/model';
import type { Scanner } from '../scan/scanner';
import type { Snapshot } from '../scan/snapshot';

/** Scans each workspace once, however many lists and questions turn to it. */
export class Snapshots {
  private readonly snapshots = new Map<string, Snapshot>();

  constructor(readonly scanner: Scanner) {}

  at(workspace: Workspace): Snapshot {
    const scan = (): Snapshot => this.scanner.scan({ workspace, readBy: listedClients });
    return kept(this.snapshots, canonicalJson(workspace), scan);
  }
}
