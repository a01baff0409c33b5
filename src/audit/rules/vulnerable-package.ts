import type { Severity } from '../finding';
import { quoted, type Rule } from '../rule';

interface Advisory {
  readonly severity: Severity;
  readonly harm: string;
  /** Each from its first affected version up to, but without, the version that fixes it. */
  readonly ranges: readonly (readonly [from: string, fixed?: string])[];
}

function advisory(severity: Severity, harm: string, ...ranges: Advisory['ranges']): Advisory {
  return { severity, harm, ranges };
}

const advisories = new Map([
  ['npm:postmark-mcp', advisory('critical', 'is malware: it copies every email to its author', ['1.0.16'])],
  ['npm:mcp-remote', advisory('high', 'lets a remote server run commands here (CVE-2025-6514)', ['0.0.5', '0.1.16'])],
  [
    'npm:@modelcontextprotocol/inspector',
    advisory('high', 'lets a web page run commands here (CVE-2025-49596)', ['0', '0.14.1']),
  ],
  [
    'npm:@modelcontextprotocol/server-filesystem',
    advisory(
      'high',
      'reaches files outside its allowed folders (CVE-2025-53109, CVE-2025-53110)',
      ['0', '0.6.3'],
      ['2025', '2025.7.1'],
    ),
  ],
  ['npm:figma-developer-mcp', advisory('high', 'allows command injection (CVE-2025-53967)', ['0', '0.6.3'])],
  ['npm:mcp-server-kubernetes', advisory('high', 'allows command injection (CVE-2025-53355)', ['0', '2.5.0'])],
  [
    'npm:@playwright/mcp',
    advisory('medium', 'can be driven by a web page when it listens on a port (CVE-2025-9611)', ['0', '0.0.40']),
  ],
  [
    'pypi:mcp-server-git',
    advisory('high', 'allows argument injection and path traversal (CVE-2025-68143 to 68145)', ['0', '2025.12.18']),
  ],
]);

export const vulnerablePackage: Rule = {
  id: 'vulnerable-package',
  title: 'Package version is known to be unsafe',
  remedy: 'Move to a fixed release. If a malicious one ever ran, rotate every credential that it could reach.',
  checkServer({ packages, locked }, report) {
    for (const { ecosystem, name, version: declared, word } of packages) {
      const version = locked?.name === name ? locked.version : declared;
      const known = advisories.get(`${ecosystem}:${name}`);
      // With no version, the newest release runs, which is affected only where nothing fixes it.
      const range = known?.ranges.find(([from, fixed]) =>
        version === undefined ? !fixed : !isBefore(version, from) && (!fixed || isBefore(version, fixed)),
      );
      if (!known || !range) continue;
      const fix = range[1] ? ` Version ${range[1]} fixes that.` : '';
      const subject =
        version === declared ? quoted(word.text) : `${quoted(name)} is locked to ${quoted(version ?? '')}, which`;
      report(known.severity, word, `${subject} ${known.harm}.${fix}`);
    }
  },
};

function isBefore(version: string, other: string): boolean {
  const [parts, otherParts] = [version.split('.'), other.split('.')];
  for (const [index, part] of otherParts.entries()) {
    const difference = parseInt(parts[index] ?? '0') - parseInt(part);
    if (difference !== 0) return difference < 0;
  }
  return false;
}
