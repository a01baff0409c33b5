import { dirname } from 'node:path';
import { canonicalPath, statOf, UnreadableFile } from '../../base/files';
import { isArray, isObject, type Json, type JsonObject } from '../../base/json';
import type { Machine } from '../../base/machine';
import type { Reader } from '../../discovery/reader';
import { isKey } from '../approvers/keys';
import type { Denials } from './denials';
import { isForAdministrators, securityDescriptors } from './windows-acl';

export interface FleetLocation {
  readonly file: string;
  /** The user id that must own it. On Windows any administrator may, and this gives the paths' security descriptors. */
  readonly administrator: number | typeof securityDescriptors;
}

export interface FleetFile {
  readonly approvers: readonly string[];
  readonly exports: readonly { readonly file: string; readonly folders: readonly string[] }[];
  readonly denials: Denials;
}

/** Spelled out in full: `%ProgramFiles%` is a variable, and any user may create a folder in `ProgramData`. */
export function fleetLocation({ platform }: Machine): FleetLocation {
  if (platform === 'win32')
    return { file: 'C:\\Program Files\\MCP Latch\\fleet.json', administrator: securityDescriptors };
  const folder = platform === 'darwin' ? '/Library/Application Support/MCP Latch' : '/etc/mcp-latch';
  return { file: `${folder}/fleet.json`, administrator: 0 };
}

/** Throws `UnreadableFile` if anyone else could have written the file, or put it there. */
export function checkOwnership(file: string, { administrator }: FleetLocation): void {
  const paths = [...new Set([...withAncestors(file), ...withAncestors(canonicalPath(file))])];
  if (typeof administrator === 'function') {
    checkWindowsOwnership(file, paths.filter(statOf), administrator);
    return;
  }
  for (const path of paths) {
    const stats = statOf(path);
    if (!stats) continue;
    // In a sticky folder further up, such as /tmp, nobody can replace what another owns.
    const isSticky = stats.isDirectory() && (stats.mode & 0o1000) !== 0 && path !== dirname(file);
    const isOwned = stats.uid === administrator || stats.uid === 0;
    if (!isOwned || ((stats.mode & 0o022) !== 0 && !isSticky))
      throw new UnreadableFile(file, `refused, because ${path} must be owned by root and writable by nobody else`);
  }
}

function checkWindowsOwnership(file: string, paths: readonly string[], describe: typeof securityDescriptors): void {
  const descriptors = describe(paths);
  const nearest = [file, canonicalPath(file)].flatMap((path) => [path, dirname(path)]);
  for (const [index, path] of paths.entries()) {
    const descriptor = descriptors[index];
    if (descriptor === undefined)
      throw new UnreadableFile(file, 'refused, because Windows PowerShell did not tell who owns it');
    if (!isForAdministrators(descriptor, !nearest.includes(path)))
      throw new UnreadableFile(
        file,
        `refused, because ${path} must be owned by Administrators and writable by nobody else`,
      );
  }
}

/** Throws `UnreadableFile`. An unknown key is an error, since a misspelt denial would deny nothing. */
export function readFleetFile(file: string, reader: Reader): FleetFile {
  const document = reader.document(file);
  const [flaw] = document?.flaws ?? [];
  if (document && flaw) throw new UnreadableFile(file, flaw.message, document.positionAt(flaw.offset).line);

  const fail = (message: string): never => {
    throw new UnreadableFile(file, message);
  };
  const object = (value: Json | undefined, name: string, keys: readonly string[]): JsonObject => {
    if (!isObject(value)) return fail(`${name} must be an object`);
    const unknown = Object.keys(value).find((key) => !keys.includes(key));
    return unknown === undefined
      ? value
      : fail(`${name} has the unknown key "${unknown}"; it takes ${keys.join(', ')}`);
  };
  const list = (value: Json | undefined = [], name: string): readonly Json[] =>
    isArray(value) ? value : fail(`"${name}" must be a list`);
  const texts = (value: Json | undefined, name: string, pattern: RegExp, example: string): string[] =>
    list(value, name).map((item) =>
      typeof item === 'string' && pattern.test(item) ? item : fail(`each of "${name}" must be like ${example}`),
    );

  const root = object(document?.value ?? {}, 'the file', ['approvers', 'exports', 'deny']);
  const deny = object(root.deny ?? {}, '"deny"', ['fingerprints', 'packages', 'hosts']);
  const lower = (text: string): string => text.toLowerCase();
  return {
    approvers: list(root.approvers, 'approvers').map((key) =>
      isKey(key) ? key : fail('each of "approvers" must be a key that "mcp-latch approvers" prints'),
    ),
    exports: list(root.exports, 'exports').map((item) => {
      const entry = object(item, 'each of "exports"', ['file', 'folders']);
      if (typeof entry.file !== 'string' || entry.folders === undefined)
        return fail('each of "exports" needs a "file", and the "folders" in which it applies');
      const folders = texts(entry.folders, 'folders', /^(\*$|~$|~?\/|[A-Za-z]:[\\/])/, '"/srv/app", "~/work" or "*"');
      return { file: entry.file, folders };
    }),
    denials: {
      fingerprints: texts(deny.fingerprints, 'fingerprints', /^[0-9a-f]{64}$/i, 'the 64 hex digits from "scan"').map(
        lower,
      ),
      packages: texts(deny.packages, 'packages', /^@?[^\s@*]+(@(\d[\w.!+-]*|sha256:\w+))?$/, '"name" or "name@1.2.3"'),
      hosts: texts(
        deny.hosts,
        'hosts',
        /^((\*\.)?[\w-]+(\.[\w-]+)*|\[[\da-f:]+\])$/i,
        '"example.com" or "*.example.com"',
      ).map(lower),
    },
  };
}

function withAncestors(path: string): string[] {
  return dirname(path) === path ? [path] : [path, ...withAncestors(dirname(path))];
}
