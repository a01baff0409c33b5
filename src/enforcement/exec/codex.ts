import { ignoredKeys } from '../../approval/fingerprint';
import { isObject, valueAt, type Json, type JsonObject } from '../../base/json';
import type { Member } from '../../discovery/client';
import { parseDocument } from '../../discovery/formats';
import { merge } from '../../discovery/layers';
import type { Declaration } from '../../discovery/model';
import { membersOfMap } from '../../discovery/sections';
import { tomlValue } from '../config-edit/layout';
import { flagSources, occurrences, valuesOf } from './flags';
import { refuseAny, type Holding, type TerminalClient } from './terminal-client';

const configFlags = ['-c', '--config'];

export const codex: TerminalClient = {
  id: 'codex',
  programs: ['codex'],
  harmless: ['login', 'logout', 'update', 'completion', 'help', 'mcp remove'],
  folderFlags: ['-C', '--cd'],
  unseenFlags: ['--worktree'],
  sources(args, places) {
    const { mcp_servers } = valuesOf(args, configFlags).map(overrideIn).reduce(merge, {});
    const configs = mcp_servers === undefined ? [] : [JSON.stringify({ mcp_servers })];
    return flagSources('--config', configs, places, () => [{ path: ['mcp_servers'], members: overridingLaunch }]);
  },
  hold(holding) {
    const { args } = holding;
    // The last override wins.
    const after = occurrences(args, configFlags).at(-1)?.end ?? 0;
    return args.toSpliced(after, 0, '-c', `mcp_servers=${tomlValue(stubsFor(holding))}`);
  },
};

/** The entries that turn the blocked servers off, by name. Throws `CannotHold`. */
export function stubsFor({ blocked, approved }: Pick<Holding, 'blocked' | 'approved'>): JsonObject {
  refuseAny(
    blocked.filter(({ declaration }) => declaration.carrier !== undefined || declaration.scope === 'managed'),
    'no flag is known to turn off a server that comes from a plugin, an agent or a managed file',
  );
  const all = [...blocked, ...approved].map(({ declaration }) => declaration);
  const byName = new Map<string, Declaration>();
  // A user's entry is there whether or not Codex trusts the project.
  for (const declaration of all.filter(({ launch }) => launch.command ?? launch.url)) {
    if (declaration.scope === 'user' || !byName.has(declaration.name)) byName.set(declaration.name, declaration);
  }
  return Object.fromEntries(blocked.map(({ declaration: { name } }) => [name, stubFor(byName.get(name))]));
}

/** Codex refuses to start if an entry has no transport, or has two. */
function stubFor(declaration: Declaration | undefined): JsonObject {
  const isRemote = declaration?.launch.url !== undefined;
  return { enabled: false, ...(isRemote ? { url: 'http://blocked.invalid/' } : { command: 'blocked-by-mcp-latch' }) };
}

/** `a.b=value`, where a value that is not TOML is text. */
function overrideIn(argument: string): JsonObject {
  const [, key = '', text = ''] = /^([^=]*)=(.*)$/s.exec(argument) ?? [];
  if (!key.trim().startsWith('mcp_servers')) return {};
  const value = valueAt(parseDocument('override.toml', `value = ${text}`).value, ['value']) ?? text.trim();
  return nestedAt(key.trim(), value);
}

export function nestedAt(dottedKey: string, value: Json): JsonObject {
  return dottedKey.split('.').reduceRight<Json>((inner, step) => ({ [step]: inner }), value) as JsonObject;
}

/** An override may be only part of an entry. One that cannot alter a launch, such as a timeout, needs no approval. */
function overridingLaunch(servers: Json): Member[] {
  return membersOfMap(servers)
    .filter(({ entry }) => !isObject(entry) || Object.keys(entry).some((key) => !ignoredKeys.has(key)))
    .map((member) => ({ ...member, builtIn: true }));
}
