// Which release of its package each server runs. A launch writes this, and has no key, so it is kept beside the record.
import { readdirSync, rmSync } from 'node:fs';
import * as z from 'zod/mini';
import { digest } from '../base/digest';
import { UserError } from '../base/errors';
import { megabyte, readText } from '../base/files';
import { jsonOrNothing } from '../base/json';
import { serversFolder, storePath, type Machine } from '../base/machine';
import { writePrivateFile } from '../base/private-file';
import { listOf, optionalText, stored, text } from '../base/schema';

/** One entry's requests, as on several branches. */
const maxLocks = 8;

const releaseShape = { version: text, digest: z.string().check(z.regex(/^[\da-f]+$/)) };

const locksSchema = stored({
  version: z.literal(1),
  locks: listOf(
    stored({
      /** The `key` of the request. */
      request: text,
      current: stored(releaseShape),
      previous: z.optional(stored(releaseShape)),
      /** `notes` are what a reviewer should know of it. */
      newer: z.optional(stored({ ...releaseShape, publishedAt: optionalText, notes: listOf(text) })),
      lookedAt: text,
    }),
  ),
});

const treeSchema = stored({
  /** The package manager's own files, by name, which give every version and its integrity. */
  files: z.record(text, text),
  /** The version of each package, and the packages that run code when they are installed. */
  packages: listOf(stored({ name: text, version: text })),
  scripted: listOf(text),
});

export type Lock = z.infer<typeof locksSchema>['locks'][number];
export type Release = Lock['current'];
export type NewerRelease = NonNullable<Lock['newer']>;
/** A package with all of its dependencies. */
export type PackageTree = z.infer<typeof treeSchema>;

export function locksFile(machine: Machine, id: string): string {
  return storePath(machine, 'locks', `${id}.json`);
}

/** Names the package whose data is in our care for this server, and is there only while some may be. */
export function packageFile(machine: Machine, id: string): string {
  return serversFolder(machine, id, 'package');
}

/** Throws `UserError` for a damaged file, since locking anew would run a release that nobody approved. */
export function readLocks(machine: Machine, id: string): readonly Lock[] {
  const content = readText(locksFile(machine, id), megabyte);
  if (content === undefined) return [];
  return (locksSchema.safeParse(jsonOrNothing(content)).data ?? damaged(locksFile(machine, id))).locks;
}

export function readLock(machine: Machine, id: string, request: string): Lock | undefined {
  return readLocks(machine, id).find((lock) => lock.request === request);
}

export function writeLock(machine: Machine, id: string, lock: Lock): void {
  const others = readLocks(machine, id).filter(({ request }) => request !== lock.request);
  const locks = [lock, ...others].slice(0, maxLocks);
  writePrivateFile(locksFile(machine, id), JSON.stringify({ version: 1, locks }));
  const named = locks.flatMap(({ current, previous, newer }) => [current, previous, newer].map((one) => one?.digest));
  for (const name of readdirSync(storePath(machine, 'locks', id)))
    if (!named.includes(name.replace(/\.json$/, ''))) rmSync(storePath(machine, 'locks', id, name), { force: true });
}

/** The lock of a server that runs whichever release the server `leader` does. */
export function followedLock(machine: Machine, id: string, request: string, leader?: string): Lock | undefined {
  const [own, theirs] = [readLock(machine, id, request), leader && readLock(machine, leader, request)];
  return theirs && theirs.current.digest !== own?.current.digest
    ? { request, current: theirs.current, lookedAt: theirs.lookedAt }
    : own;
}

/** Stores that lock as the server's own, which is the one that a launch reads. */
export function followLock(machine: Machine, id: string, request: string, leader: string): void {
  const lock = followedLock(machine, id, request, leader);
  if (!lock || lock.current.digest === readLock(machine, id, request)?.current.digest) return;
  writeTree(machine, id, readTree(machine, leader, lock.current));
  writeLock(machine, id, lock);
}

export function forgetLocks(machine: Machine, id: string): void {
  for (const path of [locksFile(machine, id), storePath(machine, 'locks', id)])
    rmSync(path, { recursive: true, force: true });
}

export function digestOfTree({ files }: PackageTree): string {
  return digest(files);
}

export function writeTree(machine: Machine, id: string, tree: PackageTree): void {
  writePrivateFile(storePath(machine, 'locks', id, `${digestOfTree(tree)}.json`), JSON.stringify(tree));
}

export function readTree(machine: Machine, id: string, release: Release): PackageTree {
  const file = storePath(machine, 'locks', id, `${release.digest}.json`);
  const { data } = treeSchema.safeParse(jsonOrNothing(readText(file, 64 * megabyte) ?? ''));
  return data && digestOfTree(data) === release.digest ? data : damaged(file);
}

function damaged(file: string): never {
  throw new UserError(`${file} is missing or damaged. Reset the server and approve it again.`);
}
