import type { Finding } from '../audit/finding';
import { redactText } from '../launch/secrets';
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

function serverJson({ declaration, fingerprint, pins, verdict, findings, dismissed }: Server): object {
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
    findings: findings.map(findingJson),
    dismissed:
      dismissed.length === 0 ? undefined : dismissed.map((one) => ({ ...findingJson(one), reason: one.reason })),
  };
}

function findingJson({ rule, severity, message, line }: Finding): object {
  return { rule, severity, message, line };
}
