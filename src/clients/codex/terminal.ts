import { isObject, valueAt, type Json, type JsonObject } from '../../base/json';
import { parseDocument } from '../../config/formats';
import { ignoredKeys } from '../../config/ignored-keys';
import { merge } from '../../config/layers';
import { membersOfMap } from '../../config/sections';
import type { Member } from '../../config/source';
import { tomlValue } from '../../config/toml-text';
import { flagSources, occurrences, valuesOf } from '../flags';
import type { Terminal } from '../terminal';
import { AppServerRequests } from './app-server';
import { nestedAt, stubsFor } from './overrides';

const configFlags = ['-c', '--config'];

export const codexTerminal: Terminal = {
  programs: ['codex'],
  harmless: ['login', 'logout', 'update', 'completion', 'help', 'mcp remove'],
  folderFlags: ['-C', '--cd'],
  unseenFlags: ['--worktree'],
  sources(args, places) {
    const { mcp_servers } = valuesOf(args, configFlags).map(overrideIn).reduce(merge, {});
    const configs = mcp_servers === undefined ? [] : [JSON.stringify({ mcp_servers })];
    return flagSources('--config', configs, places, () => [{ path: ['mcp_servers'], members: overridingLaunch }]);
  },
  rewriteInput(args, atStart, chats) {
    const requests = args.includes('app-server') ? new AppServerRequests(atStart, chats) : undefined;
    return requests && ((line) => requests.rewrite(line));
  },
  hold(holding) {
    const { args } = holding;
    // The last override wins.
    const after = occurrences(args, configFlags).at(-1)?.end ?? 0;
    return args.toSpliced(after, 0, '-c', `mcp_servers=${tomlValue(stubsFor(holding))}`);
  },
};

/** `a.b=value`, where a value that is not TOML is text. */
function overrideIn(argument: string): JsonObject {
  const [, key = '', text = ''] = /^([^=]*)=(.*)$/s.exec(argument) ?? [];
  if (!key.trim().startsWith('mcp_servers')) return {};
  const value = valueAt(parseDocument('override.toml', `value = ${text}`).value, ['value']) ?? text.trim();
  return nestedAt(key.trim(), value);
}

/** An override may be only part of an entry. One that cannot alter a launch, such as a timeout, needs no approval. */
function overridingLaunch(servers: Json): Member[] {
  return membersOfMap(servers)
    .filter(({ entry }) => !isObject(entry) || Object.keys(entry).some((key) => !ignoredKeys.has(key)))
    .map((member) => ({ ...member, builtIn: true }));
}
