import type { Approvers } from '../approval/approvers/approvers';
import { decide, hasExpired } from '../approval/decide';
import { consultedAmong } from '../approval/pins/pin';
import { emptyRecord, scriptSettingsOf } from '../approval/record';
import type { Store } from '../approval/store';
import { exportText, readExport, type Export, type SharedDecision } from '../approval/team/export-file';
import {
  localApproval,
  localProtection,
  placeOf,
  portableProtection,
  sharedDecisionOn,
} from '../approval/team/portable';
import { digest } from '../base/digest';
import { UserError } from '../base/errors';
import { pathsOf, type Machine } from '../base/machine';
import { dayOf, visible } from '../base/visible';
import { Reader } from '../config/reader';
import { redactText } from '../launch/secrets';
import type { Server } from '../scan/server';
import type { Snapshot } from '../scan/snapshot';
import type { Decisions } from './decisions';

export interface Exported {
  readonly text: string;
  readonly approver: string;
  readonly count: number;
  readonly leftOut: readonly Server[];
}

export async function exportDecisions(snapshot: Snapshot, approvers: Approvers, expiresAt?: string): Promise<Exported> {
  approvers.checkMayDecide();
  const all = shareable(snapshot);
  const [problem] = snapshot.problemsOf(all);
  if (problem)
    throw new UserError(`Nothing was exported: ${visible(problem.file)}:${problem.line}: ${problem.message}`);
  const shared = all.map((server) => sharedDecisionOf(server, snapshot.places.machine));
  const servers = shared.filter((decision) => decision !== undefined);
  if (servers.length === 0) throw new UserError('Nothing was exported: you have decided on no server of this folder.');
  const signer = await approvers.signer();
  return {
    text: exportText({ exportedAt: new Date().toISOString(), expiresAt, servers }, signer),
    approver: signer.key,
    count: servers.length,
    leftOut: all.filter((_server, index) => !shared[index]),
  };
}

interface ImportStep {
  readonly server: Server;
  readonly shared: SharedDecision;
  /** Why the decision is not taken over. */
  readonly obstacle?: string;
}

export interface DecisionImport {
  readonly source: Export;
  readonly steps: readonly ImportStep[];
  /** How many of the export's decisions are about servers that are not declared here. */
  readonly unmatched: number;
}

/** Writes nothing. Throws a `UserError` unless the export is whole, current and from a trusted approver. */
export function planImport(file: string, snapshot: Snapshot, store: Store): DecisionImport {
  const trusted = new Set([...store.trustedKeys(), ...(store.fleet()?.approvers ?? [])]);
  const whose = 'an approver whom you trust; get the key from its owner, not from this file, and trust it first';
  const source = readExport(file, new Reader(), trusted, whose);
  if (hasExpired(source))
    throw new UserError(`${visible(file)} expired on ${dayOf(source.expiresAt ?? '')}. Ask for a new export.`);
  const steps = shareable(snapshot).flatMap((server) => {
    const shared = sharedDecisionOn(server, source, store.machine);
    return shared ? { server, shared, obstacle: obstacleTo(server, shared, source, store) } : [];
  });
  const matched = new Set(steps.map(({ shared }) => shared));
  return { source, steps, unmatched: [...source.byNameDigest.values()].flat().length - matched.size };
}

export async function applyImport(
  { source, steps }: DecisionImport,
  decisions: Decisions,
  { machine }: Store,
): Promise<void> {
  for (const { server, shared, obstacle } of steps) {
    if (obstacle !== undefined) continue;
    if (shared.decision === 'denied') await decisions.deny(server, { wholeServer: true });
    else {
      await decisions.adopt(server, localApproval(shared, source, server, machine), {
        ...scriptSettingsOf(shared),
        protection: shared.protection && localProtection(shared.protection, server.declaration, machine),
      });
    }
  }
}

function obstacleTo(server: Server, shared: SharedDecision, source: Export, { machine }: Store): string | undefined {
  const { status, reason, baseline } = server.verdict;
  if (status === 'denied' || status === 'invalid') return reason;
  const isOwnApproval = baseline !== undefined && !baseline.isShared;
  if (isOwnApproval && (status === 'approved' || shared.decision === 'denied')) return 'you approved it yourself';
  if (shared.decision === 'denied') return undefined;
  const approvals = [localApproval(shared, source, server, machine)];
  const settings = scriptSettingsOf(server.record, shared);
  const verdict = decide(server, { record: { ...emptyRecord(server.declaration), approvals, ...settings } });
  return verdict.status === 'approved' ? undefined : 'it is not as it was exported';
}

/** A config in a folder above the repository is not part of what the user named. */
function shareable(snapshot: Snapshot): Server[] {
  return snapshot.servers.filter(
    ({ declaration: { scope, file, carrier } }) =>
      carrier !== 'launch' && (scope !== 'workspace' || snapshot.places.isInRepository(file)),
  );
}

/** Undefined unless the decision is this user's own. One that came from an export is not passed on. */
function sharedDecisionOf(server: Server, machine: Machine): SharedDecision | undefined {
  const { declaration, fingerprint, pins, verdict, record } = server;
  const subject = {
    place: placeOf(declaration, machine),
    name: redactText(declaration.name),
    nameDigest: digest(declaration.name),
    fingerprint,
  };
  if (record?.deniedAt !== undefined) return { ...subject, decision: 'denied', pins: [] };
  if (verdict.status !== 'approved' || !verdict.baseline || verdict.baseline.isShared) return undefined;
  return {
    ...subject,
    decision: 'approved',
    // As they were approved: a script may have changed since without holding the server.
    pins: consultedAmong(verdict.baseline.pins, pins).map(({ kind, file, name, digest, restricts }) => ({
      kind,
      file: pathsOf(machine).basename(file),
      name,
      digest,
      restricts,
    })),
    pinsVersion: verdict.baseline.pinsVersion,
    ...scriptSettingsOf(record),
    protection: record?.protection && portableProtection(record.protection, declaration, machine),
  };
}
