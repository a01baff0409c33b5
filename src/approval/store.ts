import { existsSync, rmSync } from 'node:fs';
import { messageOf, unlessFailing, UserError } from '../base/errors';
import { listFolder, megabyte, readText, UnreadableFile } from '../base/files';
import { withLock } from '../base/lock';
import { pathsOf, storePath, type Machine } from '../base/machine';
import { writePrivateFile } from '../base/private-file';
import type { Problem } from '../config/model';
import { Reader, type FileCache } from '../config/reader';
import type { AcceptedKeys } from './approvers/identity';
import { shortCode, type Signed, type Signer } from './approvers/keys';
import { keysOf, readRoster, rosterFile } from './approvers/roster';
import { withoutDoubts } from './earlier-record';
import type { DecisionRecord } from './record';
import { fleetLocation, type FleetLocation } from './team/fleet-file';
import { readFleet, type Team } from './team/team';
import { recordVersion, Verifier } from './verifier';

const maxRecordBytes = 64 * megabyte;
/** How a record's file starts if it holds only harmless values. 0.1.0 reads such a file, and drops the mark when it writes one. */
const maskedStart = `{"version":${recordVersion},"isMasked":true,`;

/** What the store holds for one server: a record, a reason not to believe it, or neither. */
export interface Stored {
  readonly record?: DecisionRecord;
  readonly signedBy?: string;
  /** The record is damaged, and nothing may be written over it. */
  readonly fault?: string;
  readonly isFromNewerVersion?: boolean;
  /** The record is whole, but not from an approver. The server is pending, and a decision replaces the record. */
  readonly refusal?: string;
  /** Set when the fault is in a file that every server depends on. */
  readonly problem?: Problem;
  readonly team?: Team;
}

export interface StoreOptions {
  /** An editor's own copy of the trusted keys. Without it, the store's list is believed. */
  readonly accepted?: AcceptedKeys;
  readonly fleetLocation?: FleetLocation;
}

/** One signed file for each server, so that a damaged one costs one decision. */
export class Store {
  readonly folder: string;
  readonly accepted: AcceptedKeys | undefined;
  readonly fleetLocation: FleetLocation;
  private readonly fleetCache: FileCache = new Map();
  /** Exists once the command line has nothing of 0.1.0 left to mask. */
  readonly maskedFile: string;
  private readonly verifier = new Verifier();

  constructor(
    readonly machine: Machine,
    options: StoreOptions = {},
  ) {
    this.folder = storePath(machine, 'decisions');
    this.maskedFile = storePath(machine, 'masked');
    this.accepted = options.accepted;
    this.fleetLocation = options.fleetLocation ?? fleetLocation(machine);
  }

  fileOf(id: string): string {
    return `${this.folder}${pathsOf(this.machine).sep}${id}.json`;
  }

  /** The files outside `folder` that a verdict depends on. */
  otherFiles(): string[] {
    return [...new Set([rosterFile(this.machine), this.fleetLocation.file, ...this.fleetCache.keys()])];
  }

  /** The administrator's rules, if there are any. Throws `UnreadableFile`. */
  fleet(): Team | undefined {
    return readFleet(this.fleetLocation, this.machine, new Reader(this.fleetCache));
  }

  /** Throws `UnreadableFile`. */
  ids(): string[] {
    const names = listFolder(this.folder);
    return names.flatMap((name) => /^([0-9a-f]{16})\.json$/.exec(name)?.[1] ?? []);
  }

  /** The keys whose records count. Throws `UnreadableFile`. */
  trustedKeys(): ReadonlySet<string> {
    const listed = keysOf(readRoster(this.machine));
    const accepted = this.accepted?.get(listed) ?? listed;
    return new Set(listed.filter((key) => accepted.includes(key)));
  }

  read(id: string): Stored {
    return this.reader([id])(id);
  }

  /** For reading many records in one go. While it is unknown who may approve or what is forbidden, every server is held. */
  reader(ids?: readonly string[]): (id: string) => Stored {
    try {
      const [keys, team, stored] = [this.trustedKeys(), this.fleet(), new Set(ids ?? this.ids())];
      return (id) => (stored.has(id) ? this.readTrusting(id, keys, team) : { team });
    } catch (error) {
      if (!(error instanceof UnreadableFile)) throw error;
      const { file, line, reason } = error;
      return () => ({ fault: `${file} cannot be used (${reason})`, problem: { file, line, message: reason } });
    }
  }

  records(): DecisionRecord[] {
    const read = this.reader();
    return this.ids().flatMap((id) => read(id).record ?? []);
  }

  /** Signs and stores what `change` gives, if anything, without losing another process's write. */
  async update(id: string, signer: Signer, change: (stored: Stored) => DecisionRecord | undefined): Promise<void> {
    await this.locked(() => {
      const record = change(this.read(id));
      if (record && !existsSync(this.folder)) writePrivateFile(this.maskedFile, '');
      if (record) this.write(id, this.unmaskedText(id) === undefined ? record : withoutDoubts(record), signer);
    });
  }

  /** The keys that signed the records of 0.1.0, which may hold secrets that it did not recognise. */
  unmaskedBy(): Map<string, string[]> {
    const byKey = new Map<string, string[]>();
    for (const id of this.ids()) {
      const key = this.unmaskedRecord(id)?.approver;
      if (key !== undefined && !byKey.get(key)?.push(id)) byKey.set(key, [id]);
    }
    return byKey;
  }

  /**
   * Masks those of these records that `signer` signed. Under another key a record would count for nothing in an editor
   * that does not trust that key, and would lose its approvals when that approver is removed.
   */
  async mask(ids: readonly string[], signer: Signer): Promise<void> {
    const configs: FileCache = new Map();
    for (const id of ids) {
      await this.locked(() => {
        const signed = this.unmaskedRecord(id);
        if (signed?.approver === signer.key) this.write(id, withoutDoubts(signed.content, configs), signer);
      });
    }
  }

  private unmaskedRecord(id: string): Signed<DecisionRecord> | undefined {
    const read = (text = this.unmaskedText(id)): Signed<DecisionRecord> | undefined =>
      text === undefined ? undefined : this.verifier.record(id, text);
    // A damaged record is reported where its server is decided.
    return unlessFailing(undefined, read);
  }

  private unmaskedText(id: string): string | undefined {
    const text = readText(this.fileOf(id), maxRecordBytes);
    return text?.startsWith(maskedStart) ? undefined : text;
  }

  private write(id: string, record: DecisionRecord, signer: Signer): void {
    writePrivateFile(this.fileOf(id), maskedStart + JSON.stringify(signer.sign('record', record)).slice(1));
    // 0.1.0 kept this list beside the records. Nothing reads it.
    rmSync(storePath(this.machine, 'decisions.index'), { force: true });
  }

  async forget(id: string): Promise<void> {
    await this.locked(() => {
      const { isFromNewerVersion, fault = '' } = this.read(id);
      if (isFromNewerVersion) throw new UserError(`${this.fileOf(id)}: ${fault}`);
      rmSync(this.fileOf(id), { force: true });
    });
  }

  /** Not re-entrant. */
  locked<T>(work: () => T | Promise<T>): Promise<T> {
    return withLock(storePath(this.machine, 'locks', 'decisions'), work);
  }

  private readTrusting(id: string, trusted: ReadonlySet<string>, team: Team | undefined): Stored {
    try {
      const text = readText(this.fileOf(id), maxRecordBytes);
      if (text === undefined) return { team };
      const signed = this.verifier.record(id, text);
      if (!signed) {
        return { fault: 'its decision was stored by a newer MCP Latch; upgrade this one', isFromNewerVersion: true };
      }
      const { approver, content } = signed;
      if (!trusted.has(approver)) {
        const code = shortCode([approver]);
        return { team, refusal: `its stored decision is signed by a key that is not trusted here (code ${code})` };
      }
      const approvals = content.approvals.filter(({ by }) => trusted.has(by) || team?.approvers.includes(by));
      return { record: { ...content, approvals }, signedBy: approver, team };
    } catch (error) {
      return { fault: `its stored decision is damaged (${messageOf(error)}); reset it to decide again` };
    }
  }
}
