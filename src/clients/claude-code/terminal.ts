import { resolve } from 'node:path';
import { megabyte, readText } from '../../base/files';
import { isArray, isObject, itemsAt, valueAt, type Json, type JsonObject } from '../../base/json';
import { parseDocument } from '../../config/formats';
import type { Declaration } from '../../config/model';
import { membersOfMap } from '../../config/sections';
import type { Member, Section } from '../../config/source';
import { listedName } from '../deny-list';
import { flagSources, isInlineJson, occurrences, pluginFolderSources, valuesOf } from '../flags';
import { CannotHold, type ClientRun, type Holding, type Terminal } from '../terminal';
import { claudeList } from './deny-list';
import { agentServers } from './files';
import { claudePlugin } from './plugins';

// cmd.exe takes no longer command line than 8,191 characters.
const maxInlineLength = 4000;

export const claudeTerminal: Terminal = {
  programs: ['claude'],
  harmless: ['auth', 'install', 'update', 'setup-token', 'mcp add', 'mcp add-json', 'mcp remove'],
  unseenFlags: ['--plugin-url'],
  worktree: { flags: ['--worktree', '-w'], replace },
  onlyFlagsFlag: '--strict-mcp-config',
  dropsOverrides: (args) => valuesOf(args, ['--setting-sources']).some((list) => !list.split(',').includes('local')),
  sources: (args, places) => [
    ...flagSources('--mcp-config', valuesOf(args, ['--mcp-config'], { variadic: true }), places, () => [
      { path: ['mcpServers'], members: startedServers },
    ]),
    ...flagSources('--agents', valuesOf(args, ['--agents']), places, (agents): Section[] =>
      Object.keys(agents).map((agent) => ({ path: [agent, 'mcpServers'], members: agentServers })),
    ),
    ...pluginFolderSources(args, places, claudePlugin),
  ],
  hold,
};

/** A server of the type `sdk` is code in the program that started Claude Code, such as its extension. */
function startedServers(servers: Json): Member[] {
  return membersOfMap(servers).filter(({ entry }) => valueAt(entry, ['type']) !== 'sdk');
}

/** An entry of `--mcp-config` takes the place of any other of its name. */
function replace(
  args: readonly string[],
  run: ClientRun,
  entryOf: (server: Declaration) => Json | undefined,
): string[] {
  const rejected = run.files.flatMap(({ document }) => itemsAt(valueAt(document.value, ['disabledMcpjsonServers'])));
  const scopes = ['user', 'workspace', 'local'];
  const weakestFirst = run.approved
    .filter(({ name, scope }) => scope !== 'workspace' || !rejected.includes(name))
    .sort(
      (one, other) => scopes.indexOf(one.scope) - scopes.indexOf(other.scope) || one.file.length - other.file.length,
    );
  const mcpServers = Object.fromEntries(weakestFirst.map((server) => [server.name, entryOf(server)]));
  // With "=", the flag does not take the words after it for more configs.
  return [`--mcp-config=${JSON.stringify({ mcpServers })}`, ...args];
}

/** A list given with `--settings` holds even when the user's settings file is broken or is left out by a flag. */
function hold(holding: Holding): string[] {
  const { args, blocked, approved, launchEntry, temporaryFile } = holding;
  const approvedNames = new Set(approved.map((server) => listedName(server, claudeList)));
  const denied = blocked.map((server) => {
    const name = listedName(server, claudeList);
    const entry = (approvedNames.has(name) ? launchEntry(server) : undefined) ?? claudeList.byName(name);
    if (entry === undefined) throw new CannotHold([server], 'its deny list cannot take that name; rename the server');
    return entry;
  });

  // Only the last --settings counts, so the user's own is merged with ours.
  const theirs = occurrences(args, ['--settings']).at(-1);
  const own = theirs ? settingsIn(theirs.values[0] ?? '', holding) : {};
  const listed = isArray(own.deniedMcpServers) ? own.deniedMcpServers : [];
  const settings = JSON.stringify({ ...own, deniedMcpServers: [...listed, ...denied] });
  // Their settings may hold a secret, and a command line is public.
  const value = theirs || settings.length > maxInlineLength ? temporaryFile(settings) : settings;
  return args.toSpliced(theirs?.start ?? 0, theirs ? theirs.end - theirs.start : 0, '--settings', value);
}

function settingsIn(value: string, { blocked, places }: Holding): JsonObject {
  const text = isInlineJson(value) ? value : readText(resolve(places.folders[0] ?? '.', value), 16 * megabyte);
  const settings = parseDocument('settings.json', text ?? '');
  const fault = settings.flaws[0]?.message ?? claudeList.faultIn?.(settings);
  if (fault === undefined && isObject(settings.value)) return settings.value;
  throw new CannotHold(blocked, `the deny list cannot be added to its --settings (${fault ?? 'no such settings'})`);
}
