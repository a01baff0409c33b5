import { Approvers } from '../approval/approvers/approvers';
import { CommandLineIdentity } from '../approval/approvers/identity';
import { shortCode, type Signer } from '../approval/approvers/keys';
import { isAbout } from '../approval/candidate';
import { decide, isVersionOf, versionOf } from '../approval/decide';
import { fieldsOf, storedField } from '../approval/fields';
import { recordEvent, type EventKind } from '../approval/history';
import { consultedAmong, pinsVersion, type StoredPin } from '../approval/pins/pin';
import { commitAround, withCommits } from '../approval/provenance/trace';
import {
  emptyRecord,
  scriptSettingsOf,
  type Approval,
  type DecisionRecord,
  type RecordSettings,
} from '../approval/record';
import { kept } from '../base/collections';
import { UserError } from '../base/errors';
import { Places } from '../config/places';
import { doubtfulValuesIn, harmlessProse } from '../launch/harmless';
import { unlock } from '../locking/sweep';
import type { ServerFinding } from '../scan/dismissals';
import { takeInheritedLock } from '../scan/locking';
import type { Scanner } from '../scan/scanner';
import { versionKey, type ScanRequest, type Server } from '../scan/server';
import type { Snapshot } from '../scan/snapshot';
import { settingsByWrapper, type Precedent, type Precedents } from './reuse';

// Each list in a record is bounded, so that a config which changes daily cannot grow it without end.
const maxKept = 8;
const maxRemembered = 50;

/** Each completes "the server is …". */
export const scriptHolds = {
  all: 'held when a script changes, also by your own edit',
  pulled: 'held when a script changes by a commit that was not made here',
  none: "not held when a script changes: you trust this repository's code",
};
export type ScriptHold = keyof typeof scriptHolds;

interface ApprovalOptions {
  /** Leave earlier approvals valid, for switching between branches. */
  readonly keepEarlier?: boolean;
  /** Those that the review showed. Their settings come along. */
  readonly precedents?: Precedents;
}

/** Every change that a user makes to the store. */
export class Decisions {
  private signer: Signer | undefined;

  constructor(
    private readonly scanner: Scanner,
    /** Who to name in the history, such as "command line". */
    private readonly actor: string,
    private readonly approvers = new Approvers(scanner.store, new CommandLineIdentity(scanner.machine)),
    /** Tells the user of a loss that they did not ask for. */
    private readonly warn?: (message: string) => void,
  ) {}

  /** Approves each server that is still exactly as shown, and returns the others. */
  async approve(servers: readonly Server[], options: ApprovalOptions = {}): Promise<Server[]> {
    // Before the files are read again: a pull writes them first, so a commit noted here has been seen.
    const places = new Places(this.scanner.machine, { folders: [] });
    const pinned = new Map(
      servers.map((shown) => [shown, withCommits(shown.pins.items, (file) => commitAround(file, places))]),
    );
    const lookAgain = this.freshLook();
    const moved: Server[] = [];
    for (const [shown, pins] of pinned) {
      const current = lookAgain(shown);
      if (current?.verdict.cause.code === 'denied-by-administrator')
        throw new UserError(`"${shown.declaration.name}" was not approved: ${current.verdict.reason}.`);
      if (!current || versionKey(current) !== versionKey(shown) || current.verdict.status === 'invalid') {
        moved.push(shown);
        continue;
      }
      const settings =
        settingsByWrapper(current, this.scanner.store) ?? options.precedents?.get(shown.declaration.id)?.settings;
      await this.change(current, 'approved', (record, by) =>
        withApproval(withDefaults(record, settings), current, { by, pins }, options),
      );
    }
    return moved;
  }

  /** Stores another approver's approval. The user's own approvals, denials and settings stay as they are. */
  async adopt(server: Server, approval: Approval, settings: RecordSettings): Promise<void> {
    const change = (record: DecisionRecord): DecisionRecord => {
      if (decide(server, { record }).status === 'denied') return record;
      const own = record.approvals.filter(({ isShared }) => !isShared).slice(0, maxKept - 1);
      return { ...withDefaults(record, settings), approvals: [...own, approval] };
    };
    await this.change(server, 'approved', change, `imported from the approver ${shortCode([approval.by])}`);
  }

  /** For a changed server, refuses that version alone unless `wholeServer` is set. */
  async deny(server: Server, { wholeServer = false } = {}): Promise<'change' | 'server'> {
    const { status, baseline } = server.verdict;
    const isDeniedChange = status === 'denied' && baseline !== undefined && server.record?.deniedAt === undefined;
    const isChange = !wholeServer && (status === 'changed' || isDeniedChange);
    await this.change(server, 'denied', (record) => {
      // The version is noted either way, so that the denial can be offered for the same entry in another clone.
      const deniedVersions = [versionOf(server, server.record ?? record), ...record.deniedVersions].slice(
        0,
        maxRemembered,
      );
      return { ...record, deniedVersions, deniedAt: isChange ? record.deniedAt : new Date().toISOString() };
    });
    return isChange ? 'change' : 'server';
  }

  /** Makes the same decisions as were made elsewhere, for those servers that have a precedent. */
  async reuse(servers: readonly Server[], precedents: Precedents): Promise<Server[]> {
    const having = (decision: Precedent['decision']): Server[] =>
      servers.filter(({ declaration }) => precedents.get(declaration.id)?.decision === decision);
    for (const server of having('denied')) await this.deny(server);
    return this.approve(having('approved'), { precedents });
  }

  /** Forgets all about these servers, protection included. Returns how many had a record. */
  async reset(ids: readonly string[]): Promise<number> {
    const { store, machine } = this.scanner;
    this.approvers.checkMayDecide();
    const stored = new Set(store.ids());
    const known = ids.filter((id) => stored.has(id));
    for (const id of known) {
      const subject = store.read(id).record?.subject;
      await store.forget(id);
      await unlock(machine, id);
      recordEvent(
        machine,
        { id, name: subject?.name ?? id, file: subject?.file ?? '' },
        { kind: 'reset', by: this.actor },
      );
    }
    return known.length;
  }

  async dismiss(server: Server, { rule, place, severity, message }: ServerFinding, reason: string): Promise<void> {
    if (reason.trim() === '') throw new UserError('Give a reason for dismissing the finding.');
    const dismissal = {
      fingerprint: server.fingerprint,
      rule,
      place,
      severity,
      message,
      reason: harmlessProse(reason, doubtfulValuesIn([server.declaration.entry, server.declaration.inputs])),
      dismissedAt: new Date().toISOString(),
    };
    await this.change(
      server,
      'dismissed',
      (record) => ({ ...record, dismissals: [dismissal, ...record.dismissals].slice(0, maxRemembered) }),
      rule,
    );
  }

  /** Changes a server's settings, and none of its approvals. */
  async configure(server: Server, settings: (record: DecisionRecord) => RecordSettings, detail: string): Promise<void> {
    await this.change(server, 'configured', (record) => ({ ...record, ...settings(record) }), detail);
  }

  /** Sets which changes to a workspace script hold the server. */
  async holdScriptsFor(server: Server, changes: ScriptHold): Promise<void> {
    const isTrusted = changes === 'none';
    // An explicit "no" outweighs a shared setting.
    const trustRepository = isTrusted || (server.record?.trustRepository === undefined ? undefined : false);
    await this.configure(server, () => ({ holdScripts: changes === 'all', trustRepository }), scriptHolds[changes]);
  }

  private async change(
    server: Server,
    kind: EventKind,
    change: (record: DecisionRecord, ownKey: string) => DecisionRecord,
    detail?: string,
  ): Promise<void> {
    const { declaration, fingerprint } = server;
    const { id, name } = declaration;
    const signer = (this.signer ??= await this.approvers.signer());
    await this.scanner.store.update(id, signer, ({ record, fault, refusal }) => {
      this.approvers.checkMayDecide();
      // Writing over a damaged record would silently drop the protection that it held.
      if (fault !== undefined) throw new UserError(`Nothing was stored for "${name}": ${fault}.`);
      if (refusal !== undefined) {
        this.warn?.(
          `"${name}": ${refusal}. It is replaced, and any protection that it set is off until you set it again.`,
        );
      }
      return change(record ?? this.firstRecordOf(server), signer.key);
    });
    recordEvent(this.scanner.machine, declaration, { kind, fingerprint, by: this.actor, detail });
  }

  /** A worktree's own record starts from the settings and the lock that it inherited. Decisions stay where they were made. */
  private firstRecordOf(server: Server): DecisionRecord {
    const { declaration, record, inherited } = server;
    if (!record || !inherited) return emptyRecord(declaration);
    takeInheritedLock(server, this.scanner.machine);
    return { ...record, approvals: [], deniedAt: undefined, deniedVersions: [] };
  }

  private freshLook(): (shown: Server) => Server | undefined {
    const snapshots = new Map<ScanRequest, Snapshot>();
    return ({ request, declaration }) =>
      kept(snapshots, request, () => this.scanner.scan(request)).server(declaration.id);
  }
}

/** The record's own settings stay. */
function withDefaults(record: DecisionRecord, settings: RecordSettings = {}): DecisionRecord {
  const { protection, reach } = settings;
  return {
    ...record,
    ...scriptSettingsOf(record, settings),
    ...(!record.protection && { protection, reach }),
  };
}

function withApproval(
  record: DecisionRecord,
  server: Server,
  { by, pins }: { readonly by: string; readonly pins: readonly StoredPin[] },
  { keepEarlier }: ApprovalOptions,
): DecisionRecord {
  const { declaration, fingerprint } = server;
  const sameEntry = record.approvals.find((approval) => isAbout(server, approval));
  const ofThisProject = new Set(consultedAmong(sameEntry?.pins ?? [], server.pins));
  const ofOtherProjects = sameEntry?.pins.filter((pin) => !ofThisProject.has(pin)) ?? [];
  const approvedAt = new Date().toISOString();
  const approval: Approval = {
    fingerprint,
    approvedAt,
    by,
    fields: fieldsOf(declaration).map(storedField),
    pins: [...pins, ...ofOtherProjects],
    pinsVersion,
  };
  // New pins for an entry that is already approved do not end the user's choice to keep other entries.
  const kept = record.approvals.filter((old) => keepEarlier === true || (sameEntry && !isAbout(server, old)));
  const replaced = record.approvals
    .filter((old) => !kept.includes(old))
    .map(({ fingerprint, approvedAt }) => ({ fingerprint, approvedAt }));
  return {
    ...record,
    approvals: [approval, ...kept].slice(0, maxKept),
    superseded: [...replaced, ...record.superseded].filter((old) => !isAbout(server, old)).slice(0, maxRemembered),
    locksAsOf: server.locking?.state === 'due' || server.locking?.state === 'locked' ? approvedAt : undefined,
    deniedAt: undefined,
    deniedVersions: record.deniedVersions.filter((version) => !isVersionOf(server, version, record)),
  };
}
