import { unlessFailing } from './errors';

export type Json = null | boolean | number | string | readonly Json[] | JsonObject;
export interface JsonObject {
  readonly [key: string]: Json | undefined;
}
export type JsonPath = readonly (string | number)[];

export function isObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function isArray(value: Json | undefined): value is readonly Json[] {
  return Array.isArray(value);
}

export function valueAt(root: Json | undefined, path: JsonPath): Json | undefined {
  let value = root;
  for (const step of path) {
    if (typeof value !== 'object' || value === null || !Object.hasOwn(value, step)) return undefined;
    value = (value as JsonObject)[step];
  }
  return value;
}

/** The members of the object at `path`, if there is one. */
export function entriesAt(root: Json | undefined, ...path: JsonPath): [string, Json | undefined][] {
  const object = valueAt(root, path);
  return isObject(object) ? Object.entries(object) : [];
}

/** The items of the list at `path`, if there is one. */
export function itemsAt(root: Json | undefined, ...path: JsonPath): readonly Json[] {
  const list = valueAt(root, path);
  return isArray(list) ? list : [];
}

/** One spelling for each value: sorted keys, no white space, no undefined members. */
export function canonicalJson(value: unknown): string {
  // JSON.stringify would spell an overflowing number as null.
  if (typeof value === 'number') return String(value);
  if (Array.isArray(value)) return `[${value.map(canonicalJson).join(',')}]`;
  if (!isObject(value)) return JSON.stringify(value);
  const keys = Object.keys(value).filter((key) => value[key] !== undefined);
  return `{${keys
    .sort()
    .map((key) => `${JSON.stringify(key)}:${canonicalJson(value[key])}`)
    .join(',')}}`;
}

/** To this, a missing value is the same as null. */
export function isSameJson(first: unknown, second: unknown): boolean {
  return canonicalJson(first ?? null) === canonicalJson(second ?? null);
}

/** Calls `visit` for each scalar and each empty container below `value`. */
export function forEachLeaf(value: Json, visit: (leaf: Json, path: JsonPath) => void, path: JsonPath = []): void {
  const members = isArray(value) ? [...value.entries()] : isObject(value) ? Object.entries(value) : [];
  if (members.length === 0) visit(value, path);
  for (const [step, member] of members) if (member !== undefined) forEachLeaf(member, visit, [...path, step]);
}

export function jsonOrNothing(text: string): Json | undefined {
  return unlessFailing(undefined, () => JSON.parse(text) as Json);
}
