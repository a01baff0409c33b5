import { hostOf, isLoopback } from '../launch/remotes';
import type { Severity } from './finding';
import { isWrittenHere } from './locate';
import { quoted, type Report } from './rule';
import type { AuditedServer, FoundSecret } from './server';
import { sharingOf } from './sharing';

/** Reports the literal secrets in URLs, or all the others, by who can read the file and by what each one opens. */
export function reportSecrets(server: AuditedServer, inUrl: boolean, report: Report): void {
  let isShared: boolean | undefined;
  for (const found of server.secrets) {
    const { secret, value, within } = found;
    if (!secret.certain || secret.inUrl !== inUrl || !isWrittenHere(server.declaration, within)) continue;
    isShared ??= sharingOf(server.declaration, server.discovery.machine) === 'shared';
    const isLocal = opensOnlyThisMachine(found, server);
    const severity: Severity = isShared && !isLocal ? 'high' : isShared || !isLocal ? 'medium' : 'low';
    const what = `${/^[AEIOU]/.test(secret.kind) ? 'An' : 'A'} ${secret.kind}${isLocal ? ' for a local service' : ''}`;
    const where = inUrl ? 'in a URL' : secret.name ? `for ${quoted(secret.name)}` : 'here';
    const readers = isShared ? 'in a file that is shared with the project' : 'where any program of yours can read it';
    report(severity, { ...within, text: value }, `${what} is written out ${where}, ${readers}.`);
  }
}

function opensOnlyThisMachine({ secret, within }: FoundSecret, { remotes }: AuditedServer): boolean {
  // A token in an issuer's format opens the issuer's service, wherever it is sent.
  if (secret.kind !== 'credential' && secret.kind !== 'password') return false;
  const nearby = within.text.slice(Math.max(0, secret.start - 200), secret.end + 200);
  const host = secret.inUrl ? hostOf(`http${/:\/\/[^\s"']+/.exec(nearby)?.[0] ?? ''}`) : remotes[0]?.host;
  return host !== undefined && isLoopback(host);
}
