import { severities, type Finding } from '../audit/finding';
import { pathsOf } from '../base/machine';
import type { Document } from '../config/document';
import type { Discovery } from '../config/model';
import type { Snapshot } from '../scan/snapshot';

export function allFindings({ findings, servers }: Snapshot): Finding[] {
  return [...findings, ...servers.flatMap((server) => server.findings)];
}

/** Such as "1 high, 3 low". */
export function countBySeverity(findings: readonly Finding[]): string {
  return tally(severities, (severity) => findings.filter((finding) => finding.severity === severity));
}

export function countByStatus({ servers }: Snapshot): string {
  const statuses = ['approved', 'new', 'changed', 'denied', 'invalid'];
  return tally(statuses, (status) => servers.filter(({ verdict }) => verdict.status === status));
}

function tally(kinds: readonly string[], ofKind: (kind: string) => readonly unknown[]): string {
  return kinds.flatMap((kind) => (ofKind(kind).length > 0 ? `${ofKind(kind).length} ${kind}` : [])).join(', ');
}

/** `file` from `folder`, with forward slashes; undefined if it lies outside. */
export function pathBelow(folder: string, file: string, { machine }: Discovery): string | undefined {
  const paths = pathsOf(machine);
  const steps = paths.relative(folder, file);
  return steps.split(paths.sep)[0] === '..' || paths.isAbsolute(steps) ? undefined : steps.replaceAll(paths.sep, '/');
}

/** From the project where the file is in it, else from `~`. */
export function shortPath(file: string, discovery: Discovery): string {
  if (file === '') return 'no config file';
  const { workspace, machine } = discovery;
  const [only, ...others] = workspace.folders;
  const inProject = only !== undefined && others.length === 0 ? pathBelow(only, file, discovery) : undefined;
  const inHome = pathBelow(machine.home, file, discovery);
  return inProject ?? (inHome === undefined ? file : `~/${inHome}`);
}

export function documentsByFile({ files }: Discovery): Map<string, Document> {
  return new Map(files.map(({ file, document }) => [file, document]));
}
