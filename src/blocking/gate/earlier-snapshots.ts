import type { Document } from '../../config/document';
import type { Snapshot } from '../../scan/snapshot';

const keptMs = 60_000;
const maxKept = 16;

/** VS Code takes some seconds to load an edited config. Until then it starts the entries as they were. */
export class EarlierSnapshots {
  private latest: Snapshot | undefined;
  private replaced: { readonly snapshot: Snapshot; readonly time: number }[] = [];

  note(snapshot: Snapshot): void {
    const { latest } = this;
    this.latest = snapshot;
    if (!latest || latest === snapshot) return;
    const current = new Set<Document>(snapshot.discovery.files.map(({ document }) => document));
    const isEdited = latest.discovery.declarations.some(
      ({ file, document }) => !current.has(document) && snapshot.discovery.searched.includes(file),
    );
    if (isEdited) this.replaced = [{ snapshot: latest, time: Date.now() }, ...this.replaced].slice(0, maxKept);
  }

  /** Newest first. */
  recent(): Snapshot[] {
    this.replaced = this.replaced.filter(({ time }) => Date.now() - time < keptMs);
    return this.replaced.map(({ snapshot }) => snapshot);
  }
}
