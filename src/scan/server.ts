import type { Candidate } from '../approval/candidate';
import type { Verdict } from '../approval/decide';
import type { Lock } from '../approval/locks';
import type { DecisionRecord } from '../approval/record';
import type { Inheritance } from '../approval/worktrees';
import type { Finding } from '../audit/finding';
import { vulnerablePackage } from '../audit/rules/vulnerable-package';
import type { Declaration, Problem, Workspace } from '../config/model';
import type { PackageRequest } from '../launch/package-request';
import type { DiscoveryOptions } from './discover';
import type { SiftedFindings } from './dismissals';

export interface ScanRequest extends DiscoveryOptions {
  readonly workspace: Workspace;
  /** Servers that no file declares, such as a launch that the gate saw. */
  readonly unlisted?: readonly Declaration[];
}

/** A declaration with its verdict and its findings. */
export interface Server extends Candidate, SiftedFindings {
  readonly verdict: Verdict;
  readonly record?: DecisionRecord;
  readonly inherited?: Inheritance;
  /** Unset for a server that downloads no code. */
  readonly locking?: Locking;
  /** An unreadable pin or record, which discovery's own problems do not cover. */
  readonly problem?: Problem;
  /** How to look again. */
  readonly request: ScanRequest;
}

export interface Locking {
  /** `due` is locked at its next launch. */
  readonly state: 'locked' | 'due' | 'follows' | 'installed' | 'image' | 'address' | 'command' | 'damaged';
  readonly request?: PackageRequest;
  readonly lock?: Lock;
  /** The labels of the clients that start the command as it is written, past the lock. */
  readonly uncovered: readonly string[];
}

export function isPending({ verdict }: Server): boolean {
  return verdict.status === 'new' || verdict.status === 'changed';
}

/** Whether to interrupt the user about it. An entry that no client reads is listed, but brings no prompt. */
export function needsDecision(server: Server): boolean {
  return isPending(server) && server.declaration.clients.length > 0 && server.declaration.elsewhere === undefined;
}

/** Names one server in one state: exactly what a prompt showed. */
export function versionKey({ declaration, fingerprint, pins }: Server): string {
  return `${declaration.id} ${fingerprint} ${pins.digest ?? ''}`;
}

/** The finding on a locked release that is known to be unsafe. It runs until its user updates it. */
export function unsafeRelease(server: Server): Finding | undefined {
  return server.locking?.state === 'locked'
    ? server.findings.find(({ rule }) => rule === vulnerablePackage.id)
    : undefined;
}
