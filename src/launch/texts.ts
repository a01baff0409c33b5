import { isArray, isObject, type Json, type JsonObject, type JsonPath } from '../base/json';

/** A string or number in a config, and what it is the value of. */
export interface Text {
  readonly text: string;
  readonly path: JsonPath;
  readonly key?: string;
  /** Set where the text is itself the name of a member. */
  readonly isKey?: boolean;
}

/** The flag that item `index` of an argument list is the value of. */
export function flagBefore(list: readonly Json[], index: number): string | undefined {
  const before = list[index - 1];
  // mcp-proxy takes a header as two arguments.
  if (list[index - 2] === '--headers' && typeof before === 'string' && /^[A-Za-z][\w-]*$/.test(before)) return before;
  if (typeof before !== 'string' || !before.startsWith('-') || before.includes('=')) return undefined;
  const item = list[index];
  return typeof item === 'string' && /^--?[a-z][a-z-]*(?:=|$)/.test(item) ? undefined : before;
}

/** What names a member's value: its key, a sibling as in `{ name, value }`, or a parent that is a map of secrets. */
function nameOfMember(object: JsonObject, key: string, parentKey?: string): string | undefined {
  if (key === 'value' || key === 'default') {
    const sibling = object.password === true ? 'password' : (object.name ?? object.id ?? object.key);
    return typeof sibling === 'string' ? sibling : parentKey;
  }
  if (parentKey === 'secrets' || parentKey === 'credentials') return `${key} secret`;
  // Codex maps header names to the names of variables here.
  return parentKey === 'env_http_headers' ? undefined : key;
}

/** Every scalar and every key below `value`, in the order written. */
export function textsIn(value: Json | undefined, path: JsonPath = [], key?: string, texts: Text[] = []): Text[] {
  if (isArray(value)) {
    value.forEach((item, index) => textsIn(item, path.concat(index), flagBefore(value, index) ?? key, texts));
  } else if (isObject(value)) {
    Object.keys(value).forEach((name) => {
      const below = path.concat(name);
      texts.push({ text: name, path: below, isKey: true });
      textsIn(value[name], below, nameOfMember(value, name, key), texts);
    });
  } else if (value !== undefined) texts.push({ text: String(value), path, key });
  return texts;
}
