import { appendFileSync, mkdirSync, renameSync } from 'node:fs';
import { redactText } from '../audit/secrets';
import { megabyte, readBytes, statOf } from '../base/files';
import { isObject } from '../base/json';
import { storePath, type Machine } from '../base/machine';

export type EventKind =
  'approved' | 'denied' | 'reset' | 'dismissed' | 'configured' | 'allowed' | 'blocked' | 'refused';

export interface HistoryEvent {
  readonly time: string;
  /** `allowed` and `blocked` are launches; `refused` is something that a protected server tried. */
  readonly kind: EventKind;
  readonly id: string;
  readonly name: string;
  readonly file: string;
  readonly fingerprint?: string;
  readonly by: string;
  readonly detail?: string;
}

type Subject = Pick<HistoryEvent, 'id' | 'name' | 'file'>;

// The history is this file and one predecessor.
const maxFileBytes = megabyte;
const maxTextLength = 500;

export function historyFile(machine: Machine): string {
  return storePath(machine, 'history.jsonl');
}

/** Never throws: the history informs, and a full disk must not turn a decision or a launch into an error. */
export function recordEvent(
  machine: Machine,
  { id, name, file }: Subject,
  event: Omit<HistoryEvent, 'time' | keyof Subject>,
): void {
  const safe = (text: string): string => redactText(text).slice(0, maxTextLength);
  const line = JSON.stringify({
    time: new Date().toISOString(),
    ...event,
    id,
    name: safe(name),
    file,
    detail: event.detail && safe(event.detail),
  });
  const history = historyFile(machine);
  try {
    mkdirSync(storePath(machine), { recursive: true, mode: 0o700 });
    if ((statOf(history)?.size ?? 0) > maxFileBytes) renameSync(history, `${history}.old`);
    // The line break comes first, so that a line torn by a crash cannot swallow the next one.
    appendFileSync(history, `\n${line}`, { mode: 0o600 });
  } catch {
    // See above.
  }
}

/** Oldest first. Throws `UnreadableFile`. */
export function readHistory(machine: Machine): HistoryEvent[] {
  const file = historyFile(machine);
  return [`${file}.old`, file].flatMap(
    (part) =>
      readBytes(part, 4 * maxFileBytes)
        ?.toString()
        .split('\n')
        .flatMap(parseEvent) ?? [],
  );
}

function parseEvent(line: string): HistoryEvent[] {
  try {
    const event: unknown = JSON.parse(line);
    const isWhole = isObject(event) && ['time', 'kind', 'id', 'name', 'file', 'by'].every((key) => key in event);
    return isWhole && Object.values(event).every((value) => typeof value === 'string')
      ? [event as unknown as HistoryEvent]
      : [];
  } catch {
    return [];
  }
}
