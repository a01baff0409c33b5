import type { Protection } from '../approval/protection';
import type { Machine } from '../base/machine';
import { visible, visibleArgument } from '../base/visible';
import { isGranted } from './needs/proposal';
import { whySensitive } from './needs/sensitive';
import { canonicalHost, refusalOfName } from './network/allowlist';
import type { TimedNotice } from './notice-store';
import { fileNotice } from './sandbox/refused-files';
import { canonicalPath } from '../base/files';

/** One item for one of the lists of hosts and paths. */
export interface Grant {
  readonly list: 'allowedHosts' | 'readPaths' | 'writePaths';
  readonly item: string;
}

export interface OpenRefusal {
  /** Safe to print. Where there is a grant it is made from that, since the notice is not signed. */
  readonly message: string;
  readonly grant?: Grant;
}

const noticeLifetimeMs = 24 * 3600_000;

/** What was refused and still would be, with what would allow it, and the limits that were hit in the last day. */
export function openRefusals(
  notices: readonly TimedNotice[],
  protection: Protection,
  machine: Machine,
  folders: readonly string[],
): OpenRefusal[] {
  const connection = (host: string, port?: number): OpenRefusal[] => {
    const refusal = refusalOfName(protection, host, port);
    if (!refusal) return [];
    const item =
      refusal.kind === 'localhost' && refusal.port !== undefined ? `localhost:${refusal.port}` : canonicalHost(host);
    return [
      {
        message: refusal.message,
        grant: refusal.kind === 'address' || item === undefined ? undefined : { list: 'allowedHosts', item },
      },
    ];
  };
  return notices.flatMap((notice) => {
    if (notice.kind === 'host') return typeof notice.host === 'string' ? connection(notice.host) : [];
    if (notice.kind === 'localhost') return connection('localhost', notice.port);
    if (notice.kind === 'file' && typeof notice.path === 'string') {
      const [path, access] = [canonicalPath(notice.path), notice.access === 'write' ? 'write' : 'read'] as const;
      if (isGranted(protection, folders.map(canonicalPath), path, access)) return [];
      const { message } = fileNotice(path, access);
      // A server can make up an error, so what it must not have is never one click away.
      const reason = whySensitive(path, machine);
      return reason === undefined
        ? { message, grant: { list: `${access}Paths`, item: path } }
        : { message: `${message} That ${reason}.` };
    }
    const isRecent = Date.now() - Date.parse(notice.time) < noticeLifetimeMs;
    return (notice.kind === 'address' || notice.kind === 'limit') && isRecent
      ? { message: visible(notice.message) }
      : [];
  });
}

/** A sentence for each granted path that gives away more than a user may think. */
export function warningsOf({ mode, readPaths, writePaths }: Protection, machine: Machine): string[] {
  if (mode !== 'confine') return [];
  return [...new Set([...writePaths, ...readPaths])].flatMap((path) => {
    const reason = whySensitive(path, machine);
    const verb = writePaths.includes(path) ? 'write' : 'read';
    return reason === undefined ? [] : `It can ${verb} ${visibleArgument(path)}, which ${reason}.`;
  });
}
