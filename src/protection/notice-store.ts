import { rmSync } from 'node:fs';
import { recordEvent } from '../approval/history';
import { digest } from '../base/digest';
import { unlessFailing } from '../base/errors';
import { megabyte, readText } from '../base/files';
import { storePath, type Machine } from '../base/machine';
import { writePrivateFile } from '../base/private-file';
import type { Notice, Notify } from './notice';
import { nameOf } from './relay/pins';
import type { ProtectedServer } from './server';

export type TimedNotice = Notice & { readonly time: string };

/** For each kind, so that a flood of one cannot push out the others. */
const maxNotices = { tool: 500, instructions: 1, host: 20, localhost: 10, file: 10, address: 5, limit: 5 };
const maxFileBytes = 8 * megabyte;
const maxReportsAMinute = 1000;

export function noticesFile(machine: Machine, id: string): string {
  return storePath(machine, 'notices', `${id}.json`);
}

/** Newest first. The file is not signed, and nothing is granted because of it; a damaged one reads as empty. */
export function readNotices(machine: Machine, id: string): TimedNotice[] {
  return unlessFailing([], () => {
    const notices = JSON.parse(readText(noticesFile(machine, id), maxFileBytes) ?? '[]') as TimedNotice[];
    return notices.filter((notice) => typeof notice.message === 'string' && typeof keyOf(notice) === 'string');
  });
}

export function clearNotices(machine: Machine, id: string): void {
  rmSync(noticesFile(machine, id), { force: true });
}

/** Returns whether there were any. */
export function withdrawNotices(machine: Machine, id: string, isOver: (notice: Notice) => boolean): boolean {
  const notices = readNotices(machine, id);
  const rest = notices.filter((notice) => !isOver(notice));
  if (rest.length < notices.length) writeNotices(machine, id, rest);
  return rest.length < notices.length;
}

function writeNotices(machine: Machine, id: string, notices: readonly TimedNotice[]): void {
  // If this fails the refusal stands, and the log has it.
  unlessFailing(undefined, () => writePrivateFile(noticesFile(machine, id), JSON.stringify(notices)));
}

/** Tells `log`, the history and the panel. A repeat within a minute is dropped, so a retry loop costs nothing. */
export function noticeRecorder(
  server: Pick<ProtectedServer, 'machine' | 'id' | 'name' | 'file'>,
  log: (line: string) => void,
): Notify {
  const { machine, id } = server;
  const recent = new Set<string>();
  /** A notice that was withdrawn is news again, but still counts towards the minute. */
  let reports = 0;
  let since = 0;
  let unsaved: TimedNotice[] = [];

  function save(): void {
    if (unsaved.length > 0) writeNotices(machine, id, newestOf([...unsaved, ...readNotices(machine, id)]));
    unsaved = [];
  }

  const notify: Notify = (notice) => {
    if (Date.now() - since > 60_000) {
      since = Date.now();
      recent.clear();
      reports = 0;
    }
    const identity = digest(notice);
    if (recent.has(identity) || reports >= maxReportsAMinute) return;
    recent.add(identity);
    log(`MCP Latch: ${notice.message}`);
    // Few enough that a server cannot push the user's decisions out of the history.
    if (++reports <= 20) recordEvent(machine, server, { kind: 'refused', by: 'protection', detail: notice.message });
    if (unsaved.unshift({ ...notice, time: new Date().toISOString() }) === 1) queueMicrotask(save);
  };
  notify.withdraw = (isOver) => {
    save();
    if (withdrawNotices(machine, id, isOver)) recent.clear();
  };
  return notify;
}

function newestOf(notices: readonly TimedNotice[]): TimedNotice[] {
  const room = { ...maxNotices };
  const keys = new Set<string>();
  let bytes = 2;
  return notices.filter((notice) => {
    const size = Buffer.byteLength(JSON.stringify(notice)) + 1;
    if (keys.has(keyOf(notice)) || room[notice.kind] === 0 || bytes + size > maxFileBytes) return false;
    keys.add(keyOf(notice));
    room[notice.kind]--;
    bytes += size;
    return true;
  });
}

function keyOf(notice: Notice): string {
  return notice.kind === 'tool' ? `tool ${nameOf(notice.tool)}` : notice.message;
}
