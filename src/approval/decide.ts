import { isAbout, type Candidate } from './candidate';
import { movesOf, type PinMove } from './pins/moves';
import { digestOfPins, type Pin } from './pins/pin';
import type { Provenance } from './provenance/model';
import { explain, type Cause, type Explained } from './reasons';
import type { Approval, DecisionRecord, DeniedVersion, ScriptSettings } from './record';
import type { Stored } from './store';

export type { Status } from './reasons';

interface Comparison {
  /** The approval that matches, or else the one to compare with. */
  readonly baseline?: Approval;
  /** Against the baseline. An approved server can have moves too: those that are not held. */
  readonly pinMoves: readonly PinMove[];
  /** When this fingerprint was approved before another replaced it. */
  readonly formerlyApprovedAt?: string;
}

export type Verdict = Explained & Comparison;

export function verdictOf(cause: Cause, comparison: Comparison = { pinMoves: [] }): Verdict {
  return { ...explain(cause), ...comparison };
}

/** The one decision, behind the gate, the deny lists, the launcher and the command line. */
export function decide(candidate: Candidate, stored: Stored): Verdict {
  return decideWithRecord(candidate, stored).verdict;
}

export interface Decided {
  readonly verdict: Verdict;
  /** The one that applies: the user's own, and what the team's exports add to it. */
  readonly record?: DecisionRecord;
}

export function decideWithRecord(candidate: Candidate, stored: Stored): Decided {
  const { record: own, team } = stored;
  const obstacle = obstacleTo(candidate, stored);
  if (obstacle) return { verdict: verdictOf(obstacle), record: own };
  const record = team ? team.recordFor(candidate, own) : own;
  return { verdict: record ? verdictFrom(record, candidate, own) : verdictOf({ code: 'unseen' }), record };
}

/** What no approval outweighs. */
function obstacleTo(candidate: Candidate, { fault, refusal, team }: Stored): Cause | undefined {
  if (candidate.declaration.fault !== undefined) return { code: 'bad-config', detail: candidate.declaration.fault };
  if (fault !== undefined) return { code: 'bad-store', detail: fault };
  const denial = team?.denialOf(candidate);
  if (denial !== undefined) return { code: 'denied-by-administrator', detail: denial };
  // The refused record may have held a denial or protection, so no shared approval fills its place.
  return refusal === undefined ? undefined : { code: 'untrusted', detail: refusal };
}

export function hasExpired({ expiresAt }: Pick<Approval, 'expiresAt'>): boolean {
  return expiresAt !== undefined && !(Date.parse(expiresAt) > Date.now());
}

function verdictFrom(record: DecisionRecord, candidate: Candidate, own: DecisionRecord | undefined): Verdict {
  const approvals = record.approvals.filter((approval) => !hasExpired(approval));
  const compare = (baseline?: Approval): Comparison => ({
    baseline,
    pinMoves: baseline ? movesSince(baseline, candidate, record) : [],
  });
  const sameEntry = approvals.filter((approval) => isAbout(candidate, approval)).map(compare);
  const match = sameEntry.find(({ pinMoves }) => !pinMoves.some(({ held }) => held));
  const compared = match ?? sameEntry[0] ?? compare(approvals[0]);
  const { baseline, pinMoves } = compared;

  if (record.deniedAt !== undefined) return verdictOf({ code: own?.deniedAt ? 'denied' : 'denied-by-team' }, compared);
  const isDenied = record.deniedVersions.some((version) => isVersionOf(candidate, version, record));
  if (match && !(isDenied && baseline?.isShared)) return verdictOf({ code: 'approved' }, match);
  if (isDenied) return verdictOf({ code: 'change-denied' }, compared);
  if (!baseline) return verdictOf({ code: record.approvals.length > 0 ? 'expired' : 'undecided' });

  const held = sameEntry.length > 0 ? pinMoves.filter((move) => move.held) : [];
  const moved = held.map(({ kind, name }) => (kind === 'script' ? name.replace(/^content in /, '') : name));
  return verdictOf(
    { code: 'changed', pins: [...new Set(moved)], isShared: baseline.isShared === true },
    { ...compared, formerlyApprovedAt: record.superseded.find((old) => isAbout(candidate, old))?.approvedAt },
  );
}

/** An approval is compared only with the pins that its version looked for, so that an upgrade asks nothing. */
export function movesSince(approval: Approval, { pins, provenances }: Candidate, settings: ScriptSettings): PinMove[] {
  const { pinsVersion = 1, approvedAt } = approval;
  return movesOf(approval.pins, pins)
    .filter(({ after }) => (after?.since ?? 1) <= pinsVersion)
    .map((move) => {
      if (move.kind !== 'script') return move;
      const provenance = provenances?.get(approvedAt)?.get(move.file);
      const held = settings.holdScripts === true || (pinsVersion > 1 && isUntrusted(provenance, settings));
      return { ...move, provenance, held };
    });
}

function isUntrusted(provenance: Provenance | undefined, { trustRepository }: ScriptSettings): boolean {
  return !trustRepository && provenance?.from !== 'here';
}

/** What a denial of this change refuses. */
export function versionOf(candidate: Candidate, record: DecisionRecord): DeniedVersion {
  const { fingerprint, pins } = candidate;
  if (!record.approvals.some((approval) => isAbout(candidate, approval))) return { fingerprint };
  const provenances = [...(candidate.provenances?.values() ?? [])].flatMap((byFile) => [...byFile.values()]);
  const withScripts = record.holdScripts === true || provenances.some((one) => isUntrusted(one, record));
  return { fingerprint, pins: stateOf(pins.items, withScripts) };
}

function stateOf(pins: readonly Pin[], withScripts = false): string {
  return digestOfPins(pins.filter(({ kind }) => kind !== 'script' || withScripts)) ?? 'none';
}

export function isVersionOf(candidate: Candidate, version: DeniedVersion, record: DecisionRecord): boolean {
  if (!isAbout(candidate, version)) return false;
  if (version.pins === undefined || version.pins === versionOf(candidate, record).pins) return true;
  // As 0.1.0 noted it.
  const earlierPins = candidate.pins.items.filter(({ since }) => since === undefined);
  return version.pins === stateOf(earlierPins, record.holdScripts);
}
