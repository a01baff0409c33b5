import type { Json, JsonObject } from '../../base/json';
import type { Declaration } from '../../config/model';
import { refuseAny, type ClientRun } from '../terminal';

/** The entries that turn the blocked servers off, by name. Throws `CannotHold`. */
export function stubsFor({ blocked, approved }: ClientRun): JsonObject {
  refuseAny(
    blocked.filter(({ carrier, scope }) => carrier !== undefined || scope === 'managed'),
    'no flag is known to turn off a server that comes from a plugin, an agent or a managed file',
  );

  const byName = new Map<string, Declaration>();
  // A user's entry is there whether or not Codex trusts the project.
  for (const declaration of [...blocked, ...approved].filter(({ launch }) => launch.command ?? launch.url)) {
    if (declaration.scope === 'user' || !byName.has(declaration.name)) byName.set(declaration.name, declaration);
  }
  return Object.fromEntries(blocked.map(({ name }) => [name, stubFor(byName.get(name))]));
}

/** Codex refuses to start if an entry has no transport, or has two. */
function stubFor(declaration: Declaration | undefined): JsonObject {
  const isRemote = declaration?.launch.url !== undefined;
  return { enabled: false, ...(isRemote ? { url: 'http://blocked.invalid/' } : { command: 'blocked-by-mcp-latch' }) };
}

export function nestedAt(dottedKey: string, value: Json): JsonObject {
  return dottedKey.split('.').reduceRight<Json>((inner, step) => ({ [step]: inner }), value) as JsonObject;
}
