import { appendFileSync, mkdirSync, renameSync } from 'node:fs';
import type * as z from 'zod/mini';
import { unlessFailing } from '../base/errors';
import { megabyte, readBytes, statOf } from '../base/files';
import { storePath, type Machine } from '../base/machine';
import { optionalText, stored, text, word } from '../base/schema';
import { redactText } from '../launch/secrets';

export type EventKind =
  'approved' | 'denied' | 'reset' | 'dismissed' | 'configured' | 'allowed' | 'blocked' | 'refused';

const eventSchema = stored({
  time: text,
  /** `allowed` and `blocked` are launches; `refused` is something that a protected server tried. */
  kind: word<EventKind>(),
  fingerprint: optionalText,
  by: text,
  id: text,
  name: text,
  file: text,
  detail: optionalText,
});

export type HistoryEvent = Readonly<z.infer<typeof eventSchema>>;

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
  const safe = (value: string): string => redactText(value).slice(0, maxTextLength);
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
  const text = [`${file}.old`, file].map((part) => readBytes(part, 4 * maxFileBytes)?.toString() ?? '').join('\n');
  return text.split('\n').flatMap((line) => unlessFailing([], () => [eventSchema.parse(JSON.parse(line))]));
}
