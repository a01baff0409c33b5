import { isObject, type Json } from '../../base/json';
import { ignoredKeys } from '../../config/ignored-keys';
import { isCodeLoadingVariable } from '../../launch/code-loading';
import type { ClientPinFinder, PinValue } from './pin';

/** What a stronger config file, such as a project's `.codex/config.toml`, merges into the entry. */
export const configLayer: ClientPinFinder = ({ layers }, declaration, places) => {
  const alterations = layers ? places.once(layers, () => layers(places)).alterationsOf(declaration) : [];
  return alterations.map(({ file, entry }) => ({ kind: 'repository-input', file, values: valuesOf(entry) }));
};

function valuesOf(entry: Json | undefined): PinValue[] {
  return Object.entries(isObject(entry) ? entry : {}).flatMap(([key, value = null]): PinValue[] => {
    if (ignoredKeys.has(key)) return [];
    // Tables are merged name by name, and anything else is replaced whole.
    if (!isObject(value)) return [{ key, value, loadsCode: /^(args|cwd)$|helper$/.test(key) }];
    return Object.entries(value).map(([name, item = null]) => ({
      key: `${key}.${name}`,
      value: item,
      loadsCode: isCodeLoadingVariable(name),
    }));
  });
}
