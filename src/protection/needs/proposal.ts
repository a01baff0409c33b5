import { existsSync } from 'node:fs';
import type { Protection } from '../../approval/protection';
import { canonicalPath, isWithin, statOf } from '../../base/files';
import type { Machine } from '../../base/machine';
import { visibleArgument } from '../../base/visible';
import { anyHost, refusalOfName, type NetworkPolicy } from '../network/allowlist';
import type { Access } from '../notice';
import { systemFolders } from '../sandbox/mounts';
import { OwnCode } from '../sandbox/own-code';
import type { LocalStart } from '../server';
import { givenTo, hostsAmong, pathsAmong, type NamedPath } from './entry';
import { knownServerOf } from './known-servers';
import { whySensitive } from './sensitive';

/** What a server seems to need beyond its settings. Nothing of it is granted until the user accepts the sentence. */
export interface Proposal {
  /** Names all that `settings` adds, and is safe to print. Undefined if that is nothing. */
  readonly sentence?: string;
  readonly settings: Protection;
  /** Sentences on what the entry names and is never proposed. */
  readonly leftOut: readonly string[];
}

interface Surroundings {
  readonly machine: Machine;
  readonly folders: readonly string[];
  /** For the user's own entry, which is for every project: its start with none open. */
  readonly withNoProject?: LocalStart;
}

export function propose(start: LocalStart, current: Protection, around: Surroundings): Proposal {
  const { machine, withNoProject } = around;
  const folders = around.folders.map(canonicalPath);
  const known = knownServerOf(start);
  const missing = pathsNeeded(start, machine, folders).filter(
    ({ path, access }) => !isGranted(current, folders, path, access),
  );
  const safe = missing.filter(({ path }) => whySensitive(path, machine) === undefined);
  const programs = [known.programs?.folder(machine) ?? []]
    .flat()
    .filter((path) => existsSync(path) && canonicalPath(path) === path && !isGranted(current, folders, path, 'read'));
  const pathsFor = (access: Access): string[] => [
    ...new Set(safe.flatMap((one) => (one.access === access ? one.path : []))),
  ];
  const write = pathsFor('write');
  const read = [...pathsFor('read'), ...programs].filter((path) => !write.some((folder) => isWithin(path, folder)));
  // An entry that spells out this project's path means this one, wherever it is started.
  const fixed = withNoProject && pathsNeeded(withNoProject, machine, []).map(({ path }) => path);
  const isProject = (path: string): boolean => folders.includes(path) && fixed?.includes(path) === false;

  const allowLocalhost = current.allowLocalhost || known.allowLocalhost === true;
  const allowedHosts = [...current.allowedHosts];
  for (const host of [...(known.hosts ?? []), ...hostsAmong(givenTo(start))])
    if (!isReached({ allowedHosts, allowLocalhost }, host)) allowedHosts.push(host);

  const settings: Protection = {
    ...current,
    allowedHosts,
    allowLocalhost,
    readPaths: [...current.readPaths, ...read.filter((path) => !isProject(path))],
    writePaths: [...current.writePaths, ...write.filter((path) => !isProject(path))],
    readProject: current.readProject || read.some(isProject),
    writeProject: current.writeProject || write.some(isProject),
    memoryMb: Math.max(current.memoryMb, known.memoryMb ?? 0),
    timeoutSeconds: Math.max(current.timeoutSeconds, known.timeoutSeconds ?? 0),
  };
  const leftOut = missing.flatMap(({ path }) => {
    const reason = whySensitive(path, machine);
    return reason === undefined ? [] : `Not proposed: ${visibleArgument(path)}, which ${reason}.`;
  });
  return { sentence: sentenceFor(current, settings), settings, leftOut: [...new Set(leftOut)] };
}

/** Beyond the system's files and its own code, which every server has. */
function pathsNeeded(start: LocalStart, machine: Machine, folders: readonly string[]): NamedPath[] {
  const { paths: usual, project } = knownServerOf(start);
  const searchPath = start.declared.PATH ?? start.inherited.PATH ?? '';
  const code = new OwnCode(searchPath, start.cwd, [canonicalPath(machine.home), ...folders]);
  const own = [...code.addRuntime(start.command).addServer(start.command, start.args).paths].map(canonicalPath);
  const isItsScript = (path: string): boolean => own.includes(path) && statOf(path)?.isFile() === true;
  const named = pathsAmong(givenTo(start), start.cwd, machine.home, usual).filter(({ path }) => !isItsScript(path));
  if (named.length === 0 && project) return folders.map((path) => ({ path, access: project }));
  return named.filter(
    ({ path, access }) => ![...systemFolders, ...(access === 'read' ? own : [])].some((open) => isWithin(path, open)),
  );
}

export function isGranted(protection: Protection, projects: readonly string[], path: string, access: Access): boolean {
  const { readPaths, writePaths, readProject, writeProject } = protection;
  const writable = [...writePaths, ...(writeProject ? projects : [])];
  const readable = [...writable, ...readPaths, ...(readProject ? projects : [])];
  return (access === 'write' ? writable : readable).some((grant) => isWithin(path, grant));
}

function isReached(policy: NetworkPolicy, listed: string): boolean {
  const [, host = listed, port] = /^(localhost):(\d+)$/.exec(listed) ?? [];
  return policy.allowedHosts.includes(listed) || refusalOfName(policy, host, Number(port)) === undefined;
}

/** Made from the difference itself, so that nothing can be added that it does not say. */
function sentenceFor(before: Protection, after: Protection): string | undefined {
  const added = (list: 'allowedHosts' | 'readPaths' | 'writePaths'): string[] =>
    after[list].slice(before[list].length).map((item) => (item === anyHost ? 'any host' : visibleArgument(item)));
  const changed = (name: keyof Protection, text: string): string[] => (after[name] === before[name] ? [] : [text]);
  const project = 'whichever project it is started in';
  const parts = Object.entries({
    reach: [...added('allowedHosts'), ...changed('allowLocalhost', 'every port of localhost')],
    read: [...added('readPaths'), ...changed('readProject', project)],
    'read and write': [...added('writePaths'), ...changed('writeProject', project)],
    use: [
      ...changed('memoryMb', `${after.memoryMb} MB`),
      ...changed('timeoutSeconds', `${after.timeoutSeconds} s a call`),
    ],
  }).flatMap(([verb, items]) => (items.length === 0 ? [] : `${verb} ${new Intl.ListFormat('en-GB').format(items)}`));
  return parts.length === 0 ? undefined : `Let it ${parts.join('; ')}.`;
}
