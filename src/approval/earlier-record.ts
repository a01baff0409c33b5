// 0.1.0 masked only the secrets that it recognised. Nothing that a verdict rests on is changed here.
import { unlessUnreadable } from '../base/files';
import { isArray, isObject, valueAt, type Json, type JsonObject } from '../base/json';
import { readLaunch } from '../config/launch';
import type { Subject } from '../config/model';
import { Reader, type FileCache } from '../config/reader';
import { concealerFor } from '../launch/concealer';
import { doubtfulValuesIn, harmlessLaunch, harmlessName, harmlessProse, harmlessValue } from '../launch/harmless';
import type { StoredField } from './fields';
import { harmlessPin } from './pins/pin';
import type { DecisionRecord } from './record';

/** The record with all masked that is not known to be harmless. */
export function withoutDoubts(record: DecisionRecord, cache?: FileCache): DecisionRecord {
  const { approvals, dismissals, subject } = record;
  const field = record.protection ? 'protection' : 'earlierProtection';
  const protection = record[field];
  const entries = dismissals.length > 0 || protection ? entriesOf(subject, cache) : [];
  const values = doubtfulValuesIn([...entries, ...approvals.map(({ fields }) => entryOf(fields))]);
  const conceals = entries.map((entry) => {
    const { command, args, env, url = '', headers } = readLaunch(entry);
    const declared = Object.fromEntries([...env].map(([name, value]) => [name, value ?? undefined]));
    return concealerFor(
      command === undefined ? { url, headers: Object.fromEntries(headers) } : { command, args, declared },
    );
  });
  return {
    ...record,
    approvals: approvals.map((approval) => ({
      ...approval,
      fields: maskedFields(approval.fields),
      pins: approval.pins.map((pin) => ({
        ...pin,
        redacted: harmlessPin(pin.redacted, pin.name.replace(/ in [^/]*?$/, '')),
      })),
    })),
    dismissals: dismissals.map((dismissal) => ({
      ...dismissal,
      message: harmlessProse(dismissal.message, values).replace(
        /"([^"]*)"/g,
        (_quoted, text: string) => `"${harmlessName(text)}"`,
      ),
      reason: harmlessProse(dismissal.reason, values),
    })),
    [field]: protection && {
      ...protection,
      pinned: conceals.reduce((pinned, conceal) => conceal(pinned), protection.pinned),
    },
  };
}

function wordsIn(fields: readonly StoredField[]): StoredField[] {
  return ['command', 'argument'].flatMap((kind) => fields.filter((field) => field.kind === kind));
}

function keyOf({ label }: StoredField): string {
  return label.replace(/^(?:env|environment|headers|http_headers)\.|^.*\.|(?:\[\d+\])+$/g, '');
}

function maskedFields(fields: readonly StoredField[]): StoredField[] {
  const words = wordsIn(fields);
  const argv = harmlessLaunch(readLaunch({ command: words.map(({ redacted }) => redacted) }));
  const maskedWords = new Map(words.map((field, index) => [field, argv[index]]));
  return fields.map((field) => ({
    ...field,
    redacted: maskedWords.get(field) ?? harmlessValue(field.redacted, keyOf(field)),
  }));
}

function entryOf(fields: readonly StoredField[]): JsonObject {
  const others = fields.filter(({ kind }) => kind !== 'command' && kind !== 'argument');
  return {
    command: wordsIn(fields).map(({ redacted }) => redacted),
    others: others.map((field) => ({ [keyOf(field)]: field.redacted })),
  };
}

/** The entry as it is now, whose values a reason or a pinned tool may repeat. */
function entriesOf({ file, name }: Subject, cache: FileCache | undefined): JsonObject[] {
  const named = (value: Json | undefined, depth: number): JsonObject[] => {
    if (depth === 0 || typeof value !== 'object' || value === null) return [];
    const members = isArray(value) ? value : Object.values(value);
    const own = [valueAt(value, [name]), valueAt(value, ['name']) === name && value].filter(isObject);
    return [...own, ...members.flatMap((member) => named(member, depth - 1))];
  };
  return file === ''
    ? []
    : named(
        unlessUnreadable(() => new Reader(cache).value(file)),
        5,
      );
}
