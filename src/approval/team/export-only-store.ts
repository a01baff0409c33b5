import type { Machine } from '../../base/machine';
import { Reader } from '../../config/reader';
import { Store, type Stored } from '../store';
import { readExport } from './export-file';
import { Team } from './team';

/** For CI: one export decides, and nothing in the home is believed. An administrator's denials still hold. */
export class ExportOnlyStore extends Store {
  private readonly stored: Stored;

  /** Throws `UnreadableFile`. */
  constructor(machine: Machine, file: string, approvers: readonly string[]) {
    super(machine);
    const source = readExport(file, new Reader(), new Set(approvers), 'the approver given');
    this.stored = { team: new Team(machine, approvers, [{ source }], this.fleet()?.denials) };
  }

  override read(): Stored {
    return this.stored;
  }

  override reader(): () => Stored {
    return () => this.stored;
  }
}
