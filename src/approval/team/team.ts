import { canonicalPath, statOf } from '../../base/files';
import { pathsOf, type Machine } from '../../base/machine';
import { isOfProject, type Declaration } from '../../config/model';
import type { Reader } from '../../config/reader';
import type { Candidate } from '../candidate';
import { emptyRecord, scriptSettingsOf, type DecisionRecord } from '../record';
import { denialFor, type Denials } from './denials';
import { readExport, type Export } from './export-file';
import { checkOwnership, readFleetFile, type FleetLocation } from './fleet-file';
import { localApproval, localProtection, sharedDecisionOn } from './portable';

/** An export that applies with no import. */
export interface Grant {
  readonly source: Export;
  /** The folders at or below which it covers a project's servers. Undefined for any folder. */
  readonly folders?: readonly string[];
}

const noDenials: Denials = { fingerprints: [], packages: [], hosts: [] };

/** What others have decided: an administrator's machine-wide file, or the export that a CI job names. */
export class Team {
  constructor(
    private readonly machine: Machine,
    readonly approvers: readonly string[] = [],
    readonly grants: readonly Grant[] = [],
    readonly denials = noDenials,
  ) {}

  denialOf(candidate: Candidate): string | undefined {
    return denialFor(candidate, this.denials);
  }

  /** The user's record with the shared decisions added. The user's own denials and settings come first. */
  recordFor(candidate: Candidate, own: DecisionRecord | undefined): DecisionRecord | undefined {
    const { declaration } = candidate;
    let record = own;
    for (const { source, folders } of this.grants) {
      const shared = this.covers(folders, declaration) ? sharedDecisionOn(candidate, source, this.machine) : undefined;
      if (!shared) continue;
      const before = record ?? emptyRecord(declaration);
      if (shared.decision === 'denied') {
        if (!own?.approvals.length) record = { ...before, deniedAt: before.deniedAt ?? source.exportedAt };
      } else {
        record = {
          ...before,
          approvals: [...before.approvals, localApproval(shared, source, candidate, this.machine)],
          ...scriptSettingsOf(before, shared),
          protection:
            before.protection ?? (shared.protection && localProtection(shared.protection, declaration, this.machine)),
        };
      }
    }
    return record;
  }

  /** `./server.js` is another program in another folder, so an entry copied there is not covered. */
  private covers(folders: Grant['folders'], declaration: Declaration): boolean {
    if (!folders || !isOfProject(declaration)) return true;
    const paths = pathsOf(this.machine);
    const project = declaration.folder ?? paths.dirname(declaration.file);
    return folders.some((folder) => {
      const route = paths.relative(folder, project);
      return route.split(paths.sep)[0] !== '..' && !paths.isAbsolute(route);
    });
  }
}

/** Undefined where there is no machine-wide file. Throws `UnreadableFile`. */
export function readFleet(location: FleetLocation, machine: Machine, reader: Reader): Team | undefined {
  if (!statOf(location.file)) return undefined;
  checkOwnership(location.file, location);
  const { approvers, exports, deny } = readFleetFile(location.file, reader);
  const paths = pathsOf(machine);
  const expand = (folder: string): string => canonicalPath(folder.replace(/^~/, () => canonicalPath(machine.home)));
  const grants = exports.map(({ file, folders }) => {
    const path = paths.resolve(paths.dirname(location.file), file);
    // Whoever could write it could put an older export back.
    checkOwnership(path, location);
    const source = readExport(path, reader, new Set(approvers), `one of the "approvers" in ${location.file}`);
    return { source, folders: folders.includes('*') ? undefined : folders.map(expand) };
  });
  return new Team(machine, approvers, grants, deny ?? undefined);
}
