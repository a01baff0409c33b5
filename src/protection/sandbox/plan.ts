import { existsSync, lstatSync, mkdirSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { isAbsolute, join } from 'node:path';
import { unlessFailing, UserError } from '../../base/errors';
import { canonicalPath, isWithin } from '../../base/files';
import { serversFolder, storePath } from '../../base/machine';
import { visible } from '../../base/visible';
import { Places } from '../../config/places';
import { Reader } from '../../config/reader';
import { discover } from '../../scan/discover';
import { serverEnvironment } from '../environment';
import { whySensitive } from '../needs/sensitive';
import type { NetworkPolicy } from '../network/allowlist';
import type { Environment, LocalStart, ProtectedServer } from '../server';
import { OwnCode } from './own-code';
import { findProgram } from './paths';

/** One confined process, in terms that hold for every platform's sandbox. */
export interface Plan {
  readonly argv: readonly string[];
  readonly cwd: string;
  readonly env: Environment;
  readonly network: NetworkPolicy;
  /** The part of `read` that the command's program needs. */
  readonly runtime: readonly string[];
  readonly read: readonly string[];
  readonly write: readonly string[];
  /** Other spellings of a path. The links in them work, but open up nothing. */
  readonly spellings: readonly string[];
  /** Never writable, whatever `write` says. */
  readonly configs: readonly string[];
  /** Never reachable, except for a `read` or `write` path inside them. */
  readonly hidden: readonly string[];
}

export function planFor(server: ProtectedServer<LocalStart>): Plan {
  const { machine, protection, start } = server;
  const home = privateFolder(server, 'home');
  const temporary = temporaryFolder(server);
  const env = serverEnvironment(start, { HOME: home, TMPDIR: temporary });
  const searchPath = env.PATH ?? '';
  const program = findProgram(start.command, searchPath, start.cwd);
  if (program === undefined)
    throw new UserError(`The command ${visible(start.command)} was not found, or may not be run.`);
  const userFolders = [machine.home, ...server.folders].map(canonicalPath);
  const code = new OwnCode(searchPath, start.cwd, userFolders).addRuntime(program);
  const hidden = [storePath(machine), serversFolder(machine)];
  const isOpen = (path: string): boolean =>
    !hidden.some((folder) => isWithin(canonicalPath(path), canonicalPath(folder)));
  const certificates = certificateVariables.flatMap((name) => env[name] ?? []);
  const runtime = [...code.paths, ...certificates].filter(isOpen);
  code.addServer(program, start.args);
  // A client can be started anywhere, and the home is no project.
  const projects = server.folders.map(canonicalPath).filter((folder) => whySensitive(folder, machine) === undefined);
  const read = [...protection.readPaths.map(unmoved), ...(protection.readProject ? projects : [])];
  const write = [...protection.writePaths.map(unmoved), ...(protection.writeProject ? projects : [])].filter(isOpen);
  return {
    argv: [program, ...start.args],
    cwd: start.cwd,
    env,
    network: protection,
    runtime,
    read: [...code.paths, ...certificates, ...read].filter(isOpen),
    write: [home, temporary, ...write],
    spellings: [start.cwd, ...start.args, ...Object.values(start.declared)]
      .filter((text) => text !== undefined)
      .filter(isAbsolute),
    configs: write.length === 0 ? [] : configFiles(server, write),
    hidden,
  };
}

export const certificateVariables = ['NODE_EXTRA_CA_CERTS', 'SSL_CERT_FILE', 'REQUESTS_CA_BUNDLE'];

export function privateFolder({ machine, id }: ProtectedServer, name: string): string {
  const folder = serversFolder(machine, id, name);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  return canonicalPath(folder);
}

/**
 * Has the same path outside, so that a client can open a file that the server reports. On Linux it is in the system's
 * own, which is cleared from time to time, and whose path is short enough for a browser's sockets.
 */
function temporaryFolder(server: ProtectedServer): string {
  const folder = systemTemporaryFolder(server.id);
  const isOurs = (): boolean => {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    const stats = lstatSync(folder);
    return stats.isDirectory() && stats.uid === process.getuid?.();
  };
  return server.machine.platform === 'linux' && unlessFailing(false, isOurs) ? folder : privateFolder(server, 'tmp');
}

export function systemTemporaryFolder(id: string): string {
  return join(canonicalPath(tmpdir()), `mcp-latch-${id}`);
}

/** Grants are stored with their links resolved, so a link that is there now was put there since. */
function unmoved(path: string): string {
  if (canonicalPath(path) === path) return path;
  throw new UserError(
    `${visible(path)} now leads to ${visible(canonicalPath(path))}. Remove that path from the server's protection.`,
  );
}

/** The configs of this user and of the open folders, and those of any project at a write path. */
function configFiles({ machine, folders }: ProtectedServer, write: readonly string[]): string[] {
  const projects = [...folders, ...write.filter((path) => existsSync(join(path, '/')))];
  return discover(new Places(machine, { folders: projects }, new Reader(new Map()))).searched.filter((file) =>
    existsSync(file),
  );
}
