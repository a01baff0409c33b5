// Masks what is recognised as a secret. That suits names, our own sentences and a review. Values go through `harmless`.
import { isArray, isObject, type Json, type JsonObject, type JsonPath } from '../../base/json';
import { flagBefore, nameOfMember, type Text } from '../texts';
import { findSecrets } from './find';

export const mask = '••••••';

interface Range {
  readonly start: number;
  readonly end: number;
}

/** `ranges` are in order and do not overlap. */
export function masked(text: string, ranges: readonly Range[]): string {
  let [result, from] = ['', 0];
  for (const { start, end } of ranges) {
    result += text.slice(from, start) + mask;
    from = end;
  }
  return result + text.slice(from);
}

/** `key` is the variable, header, field or flag that the text is the value of. */
export function redactText(text: string, key?: string): string {
  return masked(text, findSecrets(text, key));
}

/** The same shape, with what `find` points at masked wherever it sits. */
export function redactEntry(
  entry: JsonObject,
  find: (text: Text) => readonly Range[] = ({ text, key }) => findSecrets(text, key),
): JsonObject {
  function redactObject(object: JsonObject, path: JsonPath, parentKey?: string): JsonObject {
    const members = new Map<string, Json | undefined>();
    for (const [key, value] of Object.entries(object)) {
      const redactedKey = redactText(key);
      // Two masked keys must not become one.
      const name = members.has(redactedKey) ? `${redactedKey} (${members.size})` : redactedKey;
      members.set(
        name,
        value === undefined ? value : redactValue(value, [...path, key], nameOfMember(object, key, parentKey)),
      );
    }
    return Object.fromEntries(members);
  }

  function redactValue(value: Json, path: JsonPath, key?: string): Json {
    if (typeof value === 'string') return masked(value, find({ text: value, path, key }));
    if (typeof value === 'number') return find({ text: String(value), path, key }).length > 0 ? mask : value;
    if (isArray(value))
      return value.map((item, index) => redactValue(item, [...path, index], flagBefore(value, index) ?? key));
    return isObject(value) ? redactObject(value, path, key) : value;
  }

  return redactObject(entry, []);
}
