import { dirname } from 'node:path';
import * as z from 'zod/mini';
import { canonicalPath, statOf, UnreadableFile } from '../../base/files';
import type { JsonPath } from '../../base/json';
import type { Machine } from '../../base/machine';
import { listOf } from '../../base/schema';
import type { Reader } from '../../config/reader';
import { isKey } from '../approvers/keys';
import { denialsSchema } from './denials';
import { isForAdministrators, securityDescriptors } from './windows-acl';

export interface FleetLocation {
  readonly file: string;
  /** The user id that must own it. On Windows any administrator may, and this gives the paths' security descriptors. */
  readonly administrator: number | typeof securityDescriptors;
}

const folderPattern = z
  .string()
  .check(z.regex(/^(\*$|~$|~?\/|[A-Za-z]:[\\/])/, 'must be like "/srv/app", "~/work" or "*"'));

/** An unknown key is an error, since a misspelt denial would deny nothing. */
const fleetSchema = z.lazy(() =>
  z.strictObject({
    approvers: listOf(z.custom<string>(isKey, 'must be a key that "mcp-latch approvers" prints')),
    exports: listOf(z.strictObject({ file: z.string(), folders: z.array(folderPattern) })),
    deny: z.nullish(denialsSchema),
  }),
);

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

/** Throws `UnreadableFile`. */
export function readFleetFile(file: string, reader: Reader): z.infer<typeof fleetSchema> {
  const document = reader.document(file);
  const [flaw] = document?.flaws ?? [];
  if (document && flaw) throw new UnreadableFile(file, flaw.message, document.positionAt(flaw.offset).line);
  const { data, error } = fleetSchema.safeParse(document?.value ?? {}, { error: describeIssue });
  if (data) return data;
  const { path = [], message = '' } = error.issues[0] ?? {};
  const key = path.findLast((step) => typeof step === 'string');
  const what = key === undefined ? 'the file' : `${typeof path.at(-1) === 'number' ? 'each of ' : ''}"${key}"`;
  throw new UnreadableFile(
    file,
    `${what} ${message}`,
    document?.positionAt(document.spanOf(path as JsonPath).start).line,
  );
}

function describeIssue(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code === 'unrecognized_keys') return `has the unknown key "${issue.keys[0] ?? ''}"`;
  return issue.code === 'invalid_type' ? `must be a JSON ${issue.expected}` : undefined;
}

function withAncestors(path: string): string[] {
  return dirname(path) === path ? [path] : [path, ...withAncestors(dirname(path))];
}
