import { needsDecision, versionKey } from '../../approval/survey';
import { isAtLeast, severities, type Finding } from '../../audit/finding';
import { isOfProject } from '../../discovery/model';
import type { Server, Snapshot } from '../../snapshot/snapshot';
import type { Shelf } from './views';

/** One declaration, repeated in the files of several clients. It is shown and decided once. */
export type Group = readonly [Server, ...Server[]];

const bySnapshot = new WeakMap<Snapshot, readonly Group[]>();

export function groupsOf(snapshot: Snapshot): readonly Group[] {
  const known = bySnapshot.get(snapshot);
  if (known) return known;
  const byLikeness = new Map<string, [Server, ...Server[]]>();
  for (const server of snapshot.servers) {
    const key = likenessOf(server);
    if (!byLikeness.get(key)?.push(server)) byLikeness.set(key, [server]);
  }
  const groups = [...byLikeness.values()];
  bySnapshot.set(snapshot, groups);
  return groups;
}

/** Equal only where one card can tell the truth about both: what runs, where, and what it is compared with. */
function likenessOf({ declaration, fingerprint, pins, verdict }: Server): string {
  const { id, name, folder, file, elsewhere, clients } = declaration;
  if (verdict.status === 'invalid' || clients.length === 0) return id;
  return JSON.stringify([
    [name, fingerprint, pins.digest],
    [isOfProject(declaration) && (folder ?? file), elsewhere],
    [verdict.cause, verdict.baseline?.fingerprint, verdict.pinMoves.map(({ before }) => before?.digest)],
  ]);
}

/** Changes with any member's entry or pins, and when a member joins or leaves. */
export function versionOfGroup(group: Group): string {
  return group.map(versionKey).join();
}

export function groupWith(groups: readonly Group[], id: string): Group | undefined {
  return groups.find((group) => group.some(({ declaration }) => declaration.id === id));
}

export function shelfOf([server]: Group): Shelf {
  const { status } = server.verdict;
  if (needsDecision(server)) return 'pending';
  return server.declaration.elsewhere !== undefined || status === 'new' || status === 'changed' ? 'inactive' : status;
}

/** How many decisions are waiting. */
export function countPending(snapshot: Snapshot): number {
  return groupsOf(snapshot).filter(([server]) => needsDecision(server)).length;
}

/** The findings of all members, each once, worst first. */
export function findingsOf<T extends Finding>(group: Group, select: (server: Server) => readonly T[]): T[] {
  const distinct = new Map<string, T>();
  for (const finding of group.flatMap(select)) {
    const key = `${finding.rule} ${finding.severity} ${finding.message}`;
    if (!distinct.has(key)) distinct.set(key, finding);
  }
  return [...distinct.values()].sort((a, b) => severities.indexOf(a.severity) - severities.indexOf(b.severity));
}

/** A change to an approved server is what an attack looks like, so it is never approved in passing. */
export function needsOwnClick(group: Group): boolean {
  return group.some(
    ({ verdict, findings }) =>
      verdict.status !== 'new' ||
      verdict.notice !== undefined ||
      findings.some(({ severity }) => isAtLeast(severity, 'high')),
  );
}

/** Those that need a decision, the ones that need most care first. */
export function pendingOf(groups: readonly Group[]): Group[] {
  const rank = (group: Group): number => (group[0].verdict.status === 'changed' ? 0 : needsOwnClick(group) ? 1 : 2);
  return groups.filter((group) => shelfOf(group) === 'pending').sort((a, b) => rank(a) - rank(b));
}
