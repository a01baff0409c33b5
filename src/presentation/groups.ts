import { isAtLeast, worstFirst, type Finding } from '../audit/finding';
import { groupBy } from '../base/collections';
import { isOfProject } from '../config/model';
import type { Precedents } from '../decisions/reuse';
import { needsDecision, versionKey, type Server } from '../scan/server';

/** One entry, repeated in the files of several clients. It is shown and decided once. */
export type Group = readonly [Server, ...Server[]];

export function groupsOf(servers: readonly Server[]): Group[] {
  return [...groupBy(servers, likenessOf).values()];
}

/** Equal only where one review can tell the truth about both: what runs, where, and what it is compared with. */
function likenessOf({ declaration, fingerprint, pins, verdict }: Server): string {
  const { id, name, folder, file, elsewhere, clients } = declaration;
  if (verdict.status === 'invalid' || clients.length === 0) return id;
  return JSON.stringify([
    [name, fingerprint, pins.digest],
    [isOfProject(declaration) && (folder ?? file), elsewhere],
    [verdict.cause, verdict.baseline?.fingerprint, verdict.pinMoves.map(({ before, held }) => [before?.digest, held])],
  ]);
}

/** A change to an approved server is what an attack looks like, so it is never approved in passing. */
export function needsOwnAnswer(group: Group): boolean {
  return group.some(
    ({ verdict, findings }) =>
      verdict.status !== 'new' ||
      verdict.notice !== undefined ||
      findings.some(({ severity }) => isAtLeast(severity, 'high')),
  );
}

export function mayBeApprovedTogether(group: Group, precedents: Precedents): boolean {
  const wasDenied = group.some(({ declaration }) => precedents.get(declaration.id)?.decision === 'denied');
  return !wasDenied && !needsOwnAnswer(group);
}

/** Changes with any member's entry or pins, and when a member joins or leaves. */
export function versionOfGroup(group: Group): string {
  return group.map(versionKey).join();
}

/** How many decisions are waiting. */
export function countPending(servers: readonly Server[] = []): number {
  return groupsOf(servers.filter(needsDecision)).length;
}

/** Findings that read the same are shown, and dismissed, as one. */
export function likenessOfFinding({ rule, severity, message }: Finding): string {
  return `${rule} ${severity} ${message}`;
}

/** The findings of all members, each once, worst first. */
export function findingsOf<T extends Finding>(group: Group, select: (server: Server) => readonly T[]): T[] {
  const distinct = new Map<string, T>();
  for (const finding of group.flatMap(select)) {
    if (!distinct.has(likenessOfFinding(finding))) distinct.set(likenessOfFinding(finding), finding);
  }
  return [...distinct.values()].sort(worstFirst);
}
