import * as vscode from 'vscode';
import { inert } from '../../base/visible';
import { acceptLapse, describeLapse, findLapses, mendUnasked, type Lapse } from '../../enforcement/protect/lapses';
import { wrap } from '../../enforcement/protect/wrapping';
import type { Snapshot } from '../../snapshot/snapshot';
import type { Latch } from '../latch';

const [rewrite, leave] = ['Rewrite It Again', 'Leave It'];

/** Mends or points out each rewritten entry that something has put back, once each time that it happens. */
export class LapseWatch {
  private announced = new Set<string>();

  constructor(private readonly latch: Latch) {}

  check(): void {
    const lapses = this.lapsesIn(this.latch.snapshot.value).map((lapse) =>
      this.latch.isPaired ? mendUnasked(lapse) : lapse,
    );
    const news = lapses.filter(({ declaration, isMended }) => isMended ?? !this.announced.has(declaration.id));
    this.announced = new Set(lapses.flatMap(({ declaration, isMended }) => (isMended ? [] : declaration.id)));
    for (const lapse of news) void this.latch.attempt(() => this.announce(lapse));
  }

  private lapsesIn(snapshot: Snapshot | undefined): Lapse[] {
    return snapshot ? findLapses(this.latch.machine, () => snapshot.survey) : [];
  }

  private async announce(lapse: Lapse): Promise<void> {
    const { latch } = this;
    latch.log(describeLapse(lapse, String));
    const choices = lapse.isMended ? [] : [rewrite, leave];
    const choice = await vscode.window.showWarningMessage(describeLapse(lapse, inert), ...choices);
    if (choice === undefined || !(await latch.ensurePaired())) return;
    // The answer may come long after the question.
    const current = this.lapsesIn(latch.refresh()).find(({ declaration }) => declaration.id === lapse.declaration.id);
    if (current && choice === rewrite) wrap(current.declaration, current.places, true);
    else if (current) acceptLapse(latch.machine, current.declaration);
    latch.refresh();
  }
}
