import { uniqueBy } from '../base/collections';
import { clients } from '../clients';
import { FileDeclarations, type Reading } from '../config/declarations';
import type { ClientId, ConfigFile, Declaration, Discovery } from '../config/model';
import { Places } from '../config/places';
import { foldOverrides } from '../config/wrapper';
import { windowsSide } from '../config/wsl';
import { strayFiles } from './stray-files';

export interface DiscoveryOptions {
  /** Leave out the user's and the machine's files. */
  readonly workspaceOnly?: boolean;
  /** Read only the files that one of these clients reads. Each declaration still names all its clients. */
  readonly readBy?: readonly ClientId[];
  /** Further files, such as one named by a client's flag. */
  readonly readings?: readonly Reading[];
}

/** Finds every declared server. It only reads files. */
export function discover(places: Places, { workspaceOnly, readBy, readings = [] }: DiscoveryOptions = {}): Discovery {
  const byFile = groupByFile([...knownReadings(places, readBy), ...readings]);
  if (workspaceOnly) {
    const ofWorkspace = places.problems.filter(({ file }) => places.isInRepository(file));
    places.problems.splice(0, Infinity, ...ofWorkspace);
  } else if (!readBy) {
    // A file that a client on this side reads as well stays this side's.
    for (const [file, ofFile] of groupByFile(windowsReadings(places))) if (!byFile.has(file)) byFile.set(file, ofFile);
  }

  const files: ConfigFile[] = [];
  const found: FileDeclarations[] = [];
  const searched: string[] = [];
  for (const [file, ofFile] of byFile) {
    const { source } = ofFile[0];
    if (workspaceOnly && source.scope !== 'workspace') continue;
    if (readBy && !ofFile.some(({ client }) => client !== undefined && readBy.includes(client))) continue;
    searched.push(file);
    const document = places.attempt(() => places.reader.document(file, source));
    if (!document) continue;
    const readers = [...new Set(ofFile.flatMap(({ client }) => client ?? []))];
    files.push({ file, scope: source.scope, clients: readers, document });
    found.push(new FileDeclarations(places.machine, source, document, ofFile));
  }

  const declarations: Declaration[] = found.flatMap((ofFile) => ofFile.declarations);
  const alterations: Declaration[] = found.flatMap((ofFile) => ofFile.alterations);
  // The server that they alter may be left out, so they must stand for themselves.
  if (workspaceOnly) for (const alteration of alterations.splice(0)) declarations.push(alteration);
  // A settings file or a manifest can be read more than once, for its servers and for where others are.
  const all = [...places.problems, ...found.flatMap((ofFile) => ofFile.problems)];
  const problems = uniqueBy(all, (problem) => JSON.stringify(problem));
  const { machine, workspace } = places;
  return {
    machine,
    workspace,
    files,
    ...foldOverrides(machine, declarations),
    alterations,
    problems,
    searched,
  };
}

function groupByFile(readings: readonly Reading[]): Map<string, [Reading, ...Reading[]]> {
  const byFile = new Map<string, [Reading, ...Reading[]]>();
  for (const reading of readings) {
    const others = byFile.get(reading.source.file);
    if (!others) byFile.set(reading.source.file, [reading]);
    else if (rankOf(reading) < rankOf(others[0])) others.unshift(reading);
    else others.push(reading);
  }
  return byFile;
}

/**
 * Which reading of a file says what it is. With the home folder open or above the project, a user's file is also at a
 * workspace path, and a plugin's manifest can name any file: neither changes whose file it is.
 */
function rankOf({ source }: Reading): number {
  return (source.carrier === 'plugin' ? 2 : 0) + (source.scope === 'workspace' ? 1 : 0);
}

function knownReadings(places: Places, readBy?: readonly ClientId[]): Reading[] {
  // Of the other clients, all that matters is which fixed paths they share with those that were asked for.
  const fixedPaths = readBy && new Places(places.machine, places.workspace, places.reader, { searches: false });
  return [
    ...clients.flatMap((client) =>
      client
        .sources(fixedPaths && !readBy.includes(client.id) ? fixedPaths : places)
        .map((source) => ({ client: client.id, source })),
    ),
    ...(readBy ? [] : strayFiles(places).map((source) => ({ source }))),
  ];
}

function windowsReadings(places: Places): Reading[] {
  const windows = places.attempt(() => windowsSide(places));
  if (!windows) return [];
  const readings = knownReadings(windows).filter(({ source }) => source.file.startsWith(windows.home('/')));
  places.problems.push(...windows.problems.filter(({ file }) => file.startsWith(windows.home('/'))));
  return readings.map(({ client, source }) => ({ client, source: { ...source, elsewhere: 'Windows' } }));
}
