import { rmSync } from 'node:fs';
import { UserError } from '../../base/errors';
import { recordEvent } from '../history';
import type { Store } from '../store';
import { hasEditor, type Identity } from './identity';
import type { Signer } from './keys';
import { describeApprover, keysOf, readRoster, rosterFile, writeRoster, type Approver } from './roster';

/** `first`: nobody approves here yet, so this identity's first decision pins it. */
export type Pairing = 'first' | 'paired' | 'unpaired';

/** Who may approve, as one identity sees and changes it. Reading throws `UnreadableFile`. */
export class Approvers {
  constructor(
    private readonly store: Store,
    readonly identity: Identity,
  ) {}

  listed(): readonly Approver[] {
    return readRoster(this.store.machine);
  }

  /** Listed in the store with a key that this editor never accepted. */
  strangers(): Approver[] {
    const accepted = this.accepted();
    return this.listed().filter(({ keys }) => !keys.every((key) => accepted.includes(key)));
  }

  own(): Approver | undefined {
    const key = this.identity.key();
    return this.listed().find(({ keys }) => key !== undefined && keys.includes(key));
  }

  pairing(): Pairing {
    if (this.own()) return 'paired';
    return this.listed().length === 0 && this.accepted().length === 0 ? 'first' : 'unpaired';
  }

  /** Writes nothing. */
  checkMayDecide(): void {
    if (this.pairing() !== 'unpaired') return;
    const { kind } = this.identity;
    throw new UserError(
      `Nothing was stored: this ${kind.replace('-', ' ')} is not an approver. ${this.identity.pairingAdvice(this.listed())}`,
    );
  }

  /** The key to sign a decision with. */
  async signer(): Promise<Signer> {
    this.checkMayDecide();
    return this.store.locked(async () => {
      this.checkMayDecide();
      return this.enrol();
    });
  }

  /** This identity as a pairing prompt shows it. */
  async introduce(identity = this.identity): Promise<Approver> {
    const { key } = await this.store.locked(() => identity.signer());
    return { label: identity.label, kind: identity.kind, keys: [key] };
  }

  checkMayPair(): void {
    if (this.identity.kind === 'editor' || this.own() || !hasEditor(this.listed())) return;
    throw new UserError(
      'An editor is an approver here, so the command line can be paired only from an editor: run "MCP Latch: Manage Approvers" there.',
    );
  }

  /** Joins the approvers. `shown` are those that the user saw and accepted along with it. */
  async pair(shown: readonly Approver[]): Promise<void> {
    await this.store.locked(async () => {
      this.checkMayPair();
      await this.store.accepted?.set(keysOf(shown));
      await this.enrol();
    });
  }

  async trust(approver: Approver): Promise<void> {
    await this.signer();
    await this.store.locked(async () => {
      await this.accept(approver.keys);
      const listed = this.listed();
      if (!keysOf(listed).some((key) => approver.keys.includes(key)))
        writeRoster(this.store.machine, [...listed, approver]);
    });
    this.note('trusted', approver);
  }

  /** Its servers return to pending. Their denials and protection stay, signed anew by this identity. */
  async remove(approver: Approver): Promise<void> {
    const signer = await this.signer();
    const isRemoved = (key = ''): boolean => approver.keys.includes(key);
    const isSelf = isRemoved(signer.key);
    for (const id of this.store.ids()) {
      await this.store.update(id, signer, ({ record, signedBy }) => {
        if (!record) return undefined;
        if (isRemoved(signedBy)) return { ...record, approvals: [], dismissals: [] };
        const approvals = record.approvals.filter(({ by }) => !isRemoved(by));
        return approvals.length < record.approvals.length && !isSelf ? { ...record, approvals } : undefined;
      });
      // What an identity signs as it leaves is refused from then on, which is worth an error only for a real loss.
      const { record, signedBy } = isSelf ? this.store.read(id) : {};
      if (record && isRemoved(signedBy) && !record.protection && record.deniedAt === undefined)
        await this.store.forget(id);
    }
    await this.store.locked(async () => {
      await this.store.accepted?.set(this.accepted().filter((key) => !isRemoved(key)));
      const others = this.listed().filter(({ keys }) => keys.join() !== approver.keys.join());
      writeRoster(this.store.machine, others);
    });
    this.note('removed', approver);
  }

  /** Forgets every approver and every decision. It needs no key, since it is the way out when all are lost. */
  async reset(): Promise<void> {
    await this.store.locked(async () => {
      await this.store.accepted?.set([]);
      for (const path of [this.store.folder, rosterFile(this.store.machine)])
        rmSync(path, { recursive: true, force: true });
    });
    const everyone = { id: '', name: 'all approvers', file: '' };
    recordEvent(this.store.machine, everyone, { kind: 'reset', by: this.identity.label });
  }

  /** Lists this identity's key. A paired editor whose private key was lost gets a new one beside the old. */
  private async enrol(): Promise<Signer> {
    const [own, listed] = [this.own(), this.listed()];
    const signer = await this.identity.signer();
    // The editor's copy comes first, so that its other windows never take the new key for a stranger's.
    await this.accept([signer.key]);
    if (keysOf(listed).includes(signer.key)) return signer;
    const { label, kind } = this.identity;
    const entry = { label, kind, keys: [signer.key, ...(own?.keys ?? [])] };
    writeRoster(this.store.machine, [...listed.filter(({ keys }) => keys[0] !== own?.keys[0]), entry]);
    if (listed.length > 0) this.note('trusted', entry);
    return signer;
  }

  private accepted(): readonly string[] {
    const listed = keysOf(this.listed());
    return this.store.accepted?.get(listed) ?? listed;
  }

  private async accept(keys: readonly string[]): Promise<void> {
    const accepted = this.accepted();
    if (keys.some((key) => !accepted.includes(key)))
      await this.store.accepted?.set([...new Set([...accepted, ...keys])]);
  }

  private note(what: 'trusted' | 'removed', approver: Approver): void {
    const roster = { id: '', name: 'approvers', file: rosterFile(this.store.machine) };
    recordEvent(this.store.machine, roster, {
      kind: 'configured',
      by: this.identity.label,
      detail: `${what} ${describeApprover(approver)}`,
    });
  }
}
