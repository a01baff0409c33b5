import type { PinMove } from '../approval/pins/moves';
import type { Finding } from '../audit/finding';
import { redactText } from '../launch/secrets';
import { scriptMovesOf } from '../presentation/scripts';
import type { Server } from '../scan/server';
import type { Snapshot } from '../scan/snapshot';
import { asciiJson } from './text-safety';

/** Programs rely on this shape, so it is spelled out and not derived from our own types. */
export function jsonReport({ servers, findings, problems, discovery }: Snapshot): string {
  return asciiJson({
    version: 1,
    servers: servers.map(serverJson),
    findings: findings.map((finding) => ({ ...findingJson(finding), file: finding.file })),
    problems: problems.map(({ file, line, message }) => ({ file, line, message: redactText(message) })),
    searched: discovery.searched,
  });
}

function serverJson(server: Server): object {
  const { declaration, fingerprint, pins, verdict, findings, dismissed } = server;
  const scripts = scriptMovesOf(server);
  const { id, name, clients, scope, file, line, project, launch } = declaration;
  return {
    id,
    name: redactText(name),
    clients,
    scope,
    file,
    line,
    project,
    transport: launch.transport,
    fingerprint,
    pins: pins.digest,
    status: verdict.status,
    lock: verdict.status === 'approved' ? lockJson(server) : undefined,
    changedScripts: scripts.length === 0 ? undefined : scripts.map(scriptJson),
    findings: findings.map(findingJson),
    dismissed:
      dismissed.length === 0 ? undefined : dismissed.map((one) => ({ ...findingJson(one), reason: one.reason })),
  };
}

function lockJson({ locking }: Server): object | undefined {
  if (!locking) return undefined;
  const { state, lock, uncovered } = locking;
  return { state, version: lock?.current.version, newer: lock?.newer?.version, notLockedIn: uncovered };
}

function scriptJson({ file, held, provenance }: PinMove): object {
  return {
    file,
    held,
    from: provenance?.from ?? 'unknown',
    commits: provenance?.commits.map(({ hash }) => hash) ?? [],
  };
}

function findingJson({ rule, severity, message, line }: Finding): object {
  return { rule, severity, message, line };
}
