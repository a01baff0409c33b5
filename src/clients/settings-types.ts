import { isArray, isObject, valueAt, type Json } from '../base/json';
import type { Document } from '../config/document';

const checks = {
  text: (value: Json) => typeof value === 'string',
  'a number': (value: Json) => typeof value === 'number',
  'true or false': (value: Json) => typeof value === 'boolean',
  'a list': isArray,
  'a list of text': (value: Json) => isArray(value) && value.every((item) => typeof item === 'string'),
  'an object': isObject,
};

/** Dotted keys by their type, parted by white space. Each was seen to make its client drop the whole file when given another type. */
export type SettingTypes = Readonly<Partial<Record<keyof typeof checks, string>>>;

export function wronglyTyped(settings: Document, types: SettingTypes): string | undefined {
  for (const [type, keys] of Object.entries(types)) {
    for (const key of keys.split(/\s+/)) {
      const path = key.split('.');
      const value = valueAt(settings.value, path);
      if (value === undefined || checks[type as keyof typeof checks](value)) continue;
      return `line ${settings.positionAt(settings.keySpanOf(path).start).line}: "${key}" must be ${type}`;
    }
  }
  return undefined;
}
