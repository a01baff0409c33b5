import { resolve } from 'node:path';
import { Option } from '@commander-js/extra-typings';
import { Approvers } from '../approval/approvers/approvers';
import { CommandLineIdentity } from '../approval/approvers/identity';
import { isKey } from '../approval/approvers/keys';
import { Store } from '../approval/store';
import { ExportOnlyStore } from '../approval/team/export-only-store';
import { UserError } from '../base/errors';
import { statOf } from '../base/files';
import type { Machine } from '../base/machine';
import { visible } from '../base/visible';
import type { Workspace } from '../config/model';
import { Decisions } from '../decisions/decisions';
import { shown } from '../launch/secrets';
import type { DiscoveryOptions } from '../scan/discover';
import { findServer } from '../scan/lookup';
import { Scanner } from '../scan/scanner';
import type { Server } from '../scan/server';
import type { Snapshot } from '../scan/snapshot';
import { collect, UsageError } from './command';
import { printError } from './output';

/** The options of the commands that can run in CI, for `scanUnder`. */
export const approvalsOption = new Option('--approvals <file>', 'decide by this signed export alone, with no store');
export const approverOption = new Option(
  '--approver <key>',
  'the public key that must have signed it; take it from outside the repository',
).argParser(collect);

interface ExportValues {
  readonly approvals?: string;
  readonly approver?: readonly string[];
}

/** What every command works with. */
export class Context {
  readonly store: Store;
  readonly scanner: Scanner;
  readonly approvers: Approvers;
  /** The folder that the command was about. */
  latestWorkspace: Workspace | undefined;
  isDeciding = false;

  constructor(readonly machine: Machine) {
    this.store = new Store(machine);
    this.scanner = new Scanner(machine, this.store);
    this.approvers = new Approvers(this.store, new CommandLineIdentity(machine));
  }

  workspace(folder = '.'): Workspace {
    if (!statOf(folder)?.isDirectory())
      throw new UserError(`${visible(resolve(folder))} is not a folder. Name the project's folder.`);
    return (this.latestWorkspace = { folders: [resolve(folder)] });
  }

  scan(folder?: string, options?: DiscoveryOptions): Snapshot {
    return this.scanner.scan({ ...options, workspace: this.workspace(folder) });
  }

  /** Like `scan`, but with `--approvals` that export decides and the store is not read. */
  scanUnder({ approvals, approver = [] }: ExportValues, folder?: string, options?: DiscoveryOptions): Snapshot {
    if (approvals === undefined && approver.length === 0) return this.scan(folder, options);
    if (approvals === undefined || approver.length === 0)
      throw new UsageError('--approvals and --approver go together.');
    if (!approver.every(isKey)) throw new UsageError('--approver must be a public key: "ed25519:" and 43 characters.');
    const store = new ExportOnlyStore(this.machine, resolve(approvals), approver);
    return new Scanner(this.machine, store).scan({ ...options, workspace: this.workspace(folder) });
  }

  server(idOrName: string): Server {
    return findServer(this.scan(), idOrName);
  }

  /** Throws if the command line is not paired, before the user is asked anything. */
  decisions(): Promise<Decisions> {
    this.approvers.checkMayDecide();
    this.isDeciding = true;
    const warn = (message: string): void => printError(`warning: ${shown(message)}`);
    return Promise.resolve(new Decisions(this.scanner, 'command line', this.approvers, warn));
  }
}
