import { groupBy } from '../base/collections';
import { isArray, isObject, itemsAt, valueAt, type Json } from '../base/json';
import { referencesIn, type Reference } from './variables';

/** Every reference in a value: also those inside another, and those in keys, which VS Code expands too. */
export function referencesBelow(value: Json | undefined, found: Reference[] = []): Reference[] {
  if (typeof value === 'string') {
    for (const reference of referencesIn(value)) {
      found.push(reference);
      referencesBelow(value.slice(reference.start + 2, reference.end - 1), found);
    }
  } else if (isArray(value)) {
    for (const item of value) referencesBelow(item, found);
  } else if (isObject(value)) {
    for (const key of Object.keys(value)) referencesBelow(value[key], referencesBelow(key, found));
  }
  return found;
}

/** Indexes a file's `inputs`, and returns a function that gives those an entry reaches, also through one another. */
export function inputFinder(definitions: Json | undefined): (entry: Json) => Json[] {
  const byId = groupBy(itemsAt(definitions), (definition) => valueAt(definition, ['id']));
  const allIds = [...byId.keys()].filter((id) => typeof id === 'string');
  // With a brace in an id, we might not end its reference where the client does. Such an input counts for all.
  const oddIds = allIds.filter((id) => /[{}]/.test(id));
  return (entry) => {
    if (byId.size === 0) return [];
    const idsIn = (value: Json): string[] => {
      const references = referencesBelow(value);
      // A setting's value is expanded in turn, and can name any input.
      if (references.some(({ syntax }) => syntax === 'config')) return allIds;
      return [...references.filter(({ syntax }) => syntax === 'input').map(({ name }) => name), ...oddIds];
    };
    const ids = new Set(idsIn(entry));
    for (const id of ids) for (const next of idsIn(byId.get(id) ?? [])) ids.add(next);
    return [...ids].sort().flatMap((id) => byId.get(id) ?? []);
  };
}
