import { kept } from '../../base/collections';
import type { Places } from '../../config/places';
import { isAbout, type Candidate } from '../candidate';
import { decideWithRecord, movesSince, type Decided } from '../decide';
import { consultedAmong, digestOfPins } from '../pins/pin';
import type { Approval } from '../record';
import type { Stored } from '../store';
import type { Provenance } from './model';
import { provenanceOf } from './trace';

/** Decides, and if a script has moved, decides again with what git says of it. Git is not asked otherwise. */
export function decideWithGit(candidate: Candidate, stored: Stored, places: Places): Decided & Candidate {
  const decided = decideWithRecord(candidate, stored);
  const { verdict, record } = decided;
  if (!record || !verdict.pinMoves.some(({ kind }) => kind === 'script')) return { ...candidate, ...decided };

  const compared = record.approvals.filter((approval) => approval === verdict.baseline || isAbout(candidate, approval));
  const provenances = new Map(compared.map((approval) => [approval.approvedAt, traced(candidate, approval, places)]));
  const informed = { ...candidate, provenances };
  return { ...informed, ...decideWithRecord(informed, stored) };
}

function traced(candidate: Candidate, approval: Approval, places: Places): ReadonlyMap<string, Provenance> {
  const { declaration, pins } = candidate;
  const known = places.once(decideWithGit, () => new Map<string, ReadonlyMap<string, Provenance>>());
  // One approval is compared with other pins when it is taken from another worktree.
  const approved = consultedAmong(approval.pins, pins);
  return kept(known, [declaration.id, approval.approvedAt, pins.digest, digestOfPins(approved)].join(), () => {
    const moves = movesSince(approval, candidate, {}).filter(({ kind }) => kind === 'script');
    return provenanceOf(moves, { ...approval, pins: approved }, places);
  });
}
