import type { Finding } from '../audit/finding';
import { visible } from '../base/visible';
import { clientLabels } from '../clients';
import { installedAmong } from '../clients/installed';
import type { Places } from '../config/places';
import type { Server } from '../scan/server';

/** How a front end writes a path. The result is safe to show. */
export type FileLabel = (file: string) => string;

export interface Location {
  readonly label: string;
  /** Not for display: it is sent back to open the file. */
  readonly file: string;
  readonly line: number;
}

/** One file's entry. */
export interface ReviewedEntry {
  readonly id: string;
  readonly clients: readonly string[];
  readonly scope: string;
  /** Absent for a launch that no file declares. */
  readonly location?: Location;
}

export interface FindingView extends Pick<Finding, 'rule' | 'severity' | 'message' | 'remedy'> {
  readonly location: Location;
  /** Set for a server's finding, which can be dismissed. */
  readonly place?: string;
}

export function locationOf({ file, line }: Omit<Location, 'label'>, labelOf: FileLabel): Location {
  return { label: `${labelOf(file)}:${line}`, file, line };
}

export function sourceOf({ declaration }: Server, labelOf: FileLabel, installedIn?: Places): ReviewedEntry {
  const entry = declaration.departsFrom ?? declaration;
  const location = entry.carrier === 'launch' ? undefined : locationOf(entry, labelOf);
  const clients = installedIn ? installedAmong(entry.clients, installedIn) : entry.clients;
  return {
    id: declaration.id,
    clients: clients.map((client) => clientLabels([client])),
    scope: entry.scope,
    location,
  };
}

export function findingView(finding: Finding & { place?: string }, labelOf: FileLabel): FindingView {
  const { rule, place, severity, message, remedy } = finding;
  return { rule, place, severity, message: visible(message), remedy, location: locationOf(finding, labelOf) };
}
