import { isAbout, type Candidate } from '../approval/candidate';
import { digestOfPins, type StoredPin } from '../approval/pins/pin';
import { scriptSettingsOf, type DecisionRecord, type RecordSettings } from '../approval/record';
import type { Store } from '../approval/store';
import { groupBy } from '../base/collections';
import { canonicalPath } from '../base/files';
import { pathsOf, type Machine } from '../base/machine';
import type { Declaration } from '../config/model';
import { redactText } from '../launch/secrets';
import type { Server } from '../scan/server';

/** A decision about the very same entry in another folder. It is only ever offered, never applied. */
export interface Precedent {
  readonly decision: 'approved' | 'denied';
  readonly file: string;
  /** Those of an approval, in the terms of this folder. */
  readonly settings?: RecordSettings;
}

/** By server id. */
export type Precedents = ReadonlyMap<string, Precedent>;

/** For the new workspace servers that have one. A denial anywhere outweighs an approval, and protection the lack of it. */
export function precedentsFor(servers: readonly Server[], store: Store): Precedents {
  const undecided = servers.filter(
    ({ verdict, declaration }) => verdict.status === 'new' && declaration.scope === 'workspace',
  );
  const byName = groupBy(undecided.length > 0 ? store.records() : [], ({ subject }) => subject.name);

  const precedents = new Map<string, Precedent>();
  for (const server of undecided) {
    const found = (byName.get(redactText(server.declaration.name)) ?? [])
      .filter((record) => isOfLikeFile(record, server.declaration, store.machine))
      .flatMap((record) => precedentIn(record, server, store.machine) ?? []);
    const precedent =
      found.find(({ decision }) => decision === 'denied') ??
      found.find(({ settings }) => settings?.protection) ??
      found[0];
    if (precedent) precedents.set(server.declaration.id, precedent);
  }
  return precedents;
}

/** The protection of an entry that was renamed or moved, and whose wrapper therefore names its earlier record. */
export function settingsByWrapper(server: Candidate, store: Store): RecordSettings | undefined {
  const { id, wrapperId = id } = server.declaration;
  const record = wrapperId !== id && store.ids().includes(wrapperId) ? store.read(wrapperId).record : undefined;
  if (!record?.protection || !record.approvals.some((approval) => isAbout(server, approval))) return undefined;
  return { ...settingsFor(server.declaration, record, store.machine), reach: record.reach };
}

function isOfLikeFile({ subject }: DecisionRecord, { file, section }: Declaration, machine: Machine): boolean {
  return subject.section === section && pathsOf(machine).basename(subject.file) === pathsOf(machine).basename(file);
}

function precedentIn(record: DecisionRecord, server: Server, machine: Machine): Precedent | undefined {
  const { file } = record.subject;
  if (record.deniedVersions.some((version) => isAbout(server, version) && !version.pins))
    return { decision: 'denied', file };
  const held = (all: readonly StoredPin[]): string | undefined =>
    digestOfPins(all.filter(({ kind }) => kind !== 'script'));
  const isIdentical = record.approvals.some(
    (approval) => !approval.isShared && isAbout(server, approval) && held(approval.pins) === held(server.pins.items),
  );
  if (!isIdentical || record.deniedAt !== undefined) return undefined;
  return { decision: 'approved', file, settings: settingsFor(server.declaration, record, machine) };
}

/** Another record's settings, with the paths inside its project moved to this one. */
function settingsFor(declaration: Declaration, record: DecisionRecord, machine: Machine): RecordSettings {
  const { protection, subject } = record;
  const { folder, file } = declaration;
  if (!protection || folder === undefined || !isOfLikeFile(record, declaration, machine))
    return { protection, ...scriptSettingsOf(record) };
  const paths = pathsOf(machine);
  const from = subject.project ?? paths.resolve(subject.file, paths.relative(file, folder));
  const moved = (path: string): string => {
    const route = paths.relative(from, path);
    // ~/.cursor/mcp.json is no project's file, though it looks like one.
    const stays = from === canonicalPath(machine.home) || route.split(paths.sep)[0] === '..' || paths.isAbsolute(route);
    return stays ? path : paths.join(folder, route);
  };
  const { readPaths, writePaths } = protection;
  return {
    ...scriptSettingsOf(record),
    protection: { ...protection, readPaths: readPaths.map(moved), writePaths: writePaths.map(moved) },
  };
}
