import { digest } from '../base/digest';
import { isArray, isObject, type Json, type JsonObject } from '../base/json';
import { ignoredKeys } from '../config/ignored-keys';
import { transportNamed } from '../config/launch';
import type { Declaration } from '../config/model';

/** Part of every fingerprint. Changing what is hashed would ask every user again, so it needs a migration. */
const fingerprintVersion = 1;

const sameWhenEmpty = new Set(['args', 'env', 'headers']);

export type Fingerprinted = Pick<Declaration, 'entry' | 'launch' | 'inputs'>;

/** The entry as it is hashed and shown: without ignored keys, and without those that only restate a default. */
export function significantEntry({ entry, launch }: Fingerprinted): JsonObject {
  // With both a command and a URL, `type` picks between them and its absence leaves the choice to the client.
  const typeIsRedundant =
    transportNamed(entry.type) !== undefined && (launch.command === undefined || launch.url === undefined);
  const keys = Object.keys(entry);
  const significant = keys.filter(
    (key) =>
      !(ignoredKeys.has(key) || (key === 'type' && typeIsRedundant) || (sameWhenEmpty.has(key) && isEmpty(entry[key]))),
  );
  return significant.length === keys.length ? entry : Object.fromEntries(significant.map((key) => [key, entry[key]]));
}

export function fingerprintOf(declaration: Fingerprinted): string {
  const { launch, inputs } = declaration;
  return digest({
    version: fingerprintVersion,
    transport: launch.transport,
    entry: significantEntry(declaration),
    inputs,
  });
}

function isEmpty(value: Json | undefined): boolean {
  return isArray(value) ? value.length === 0 : isObject(value) && Object.keys(value).length === 0;
}
