import { without } from '../base/collections';
import { isArray, isObject, isSameJson, valueAt, type Json, type JsonObject } from '../base/json';
import { storePath, type Machine } from '../base/machine';
import { readLaunch } from './launch';
import type { Declaration, Discovery, Launch } from './model';

/** A wrapped remote entry keeps its headers in numbered variables, where the client still fills in references. */
export const headerVariable = 'MCP_LATCH_HEADER_';
/** Holds the keys of its URL and its headers, and then its `type` if it had one. */
const spellingVariable = 'MCP_LATCH_REMOTE';
const urlKeys = ['url', 'serverUrl', 'httpUrl'];
const headerKeys = ['headers', 'http_headers'];
export const remoteKeys = ['type', ...urlKeys, ...headerKeys];

/** The one program that counts as our wrapper. Its path stays the same across upgrades. */
export function launcherPath(machine: Machine): string {
  return storePath(machine, 'bin', machine.platform === 'win32' ? 'mcp-latch.cmd' : 'mcp-latch');
}

/** The entry that starts `entry` through our launcher. Undefined for a spelling that we cannot wrap. */
export function wrapEntry(machine: Machine, id: string, entry: JsonObject): JsonObject | undefined {
  const real = unwrapEntry(machine, entry)?.entry ?? entry;
  return mapArgv(remoteAsCommand(real) ?? real, (argv) => [launcherPath(machine), 'run', id, '--', ...argv]);
}

/** The real server's entry and the id, if `entry` starts it through our launcher as `run <id> -- <original argv>`. */
export function unwrapEntry(machine: Machine, entry: JsonObject): { entry: JsonObject; id: string } | undefined {
  let wrapperId = '';
  const inner = mapArgv(entry, ([command, verb, id, separator, ...original]) => {
    if (command !== launcherPath(machine) || verb !== 'run' || separator !== '--' || typeof id !== 'string')
      return undefined;
    wrapperId = id;
    return original.length > 0 ? original : undefined;
  });
  return inner && { entry: commandAsRemote(inner) ?? inner, id: wrapperId };
}

/** What a client reads in the file, our wrapper included. */
export function writtenLaunch({ wrapperId, document, path, launch }: Declaration): Launch {
  const written = valueAt(document.value, path);
  return wrapperId !== undefined && isObject(written) ? readLaunch(written) : launch;
}

/** An entry of the user's that shadows a repository's. It holds nothing of that one, so it cannot go out of date. */
export function overrideEntry(machine: Machine, id: string): JsonObject {
  return { type: 'stdio', command: launcherPath(machine), args: ['run', id] };
}

/**
 * Sets each override apart, since it starts nothing of its own, and marks the server that it shadows. All worktrees of
 * a repository share one override, which has the id from one of them.
 */
export function foldOverrides(
  machine: Machine,
  all: readonly Declaration[],
): Required<Pick<Discovery, 'declarations' | 'overrides'>> {
  const isOverride = ({ entry, launch }: Declaration): boolean =>
    isSameJson(entry, overrideEntry(machine, launch.args[1] ?? ''));
  const overrides = all.filter((one) => one.scope === 'local' && one.fault === undefined && isOverride(one));
  if (overrides.length === 0) return { declarations: all, overrides };
  const shadowed = new Map<Declaration, string | undefined>();
  const ofProject = all.filter(({ scope, carrier }) => scope === 'workspace' && !carrier);
  for (const { name, clients, launch } of overrides) {
    const [, id] = launch.args;
    const namesakes = ofProject.filter((one) => one.name === name && one.clients.some((it) => clients.includes(it)));
    // A worktree inside the main one has two: its own, and the one above it.
    for (const namesake of namesakes) shadowed.set(namesake, id);
  }
  const declarations = all
    .filter((one) => !overrides.includes(one))
    .map((one) => (shadowed.has(one) ? { ...one, overrideId: shadowed.get(one) } : one));
  return { declarations, overrides };
}

/** Rewrites the command line of an entry in whichever way its client spells it. */
function mapArgv(entry: JsonObject, change: (argv: readonly Json[]) => Json[] | undefined): JsonObject | undefined {
  const { command, args = [], transport } = entry;
  if (command === undefined && isObject(transport)) {
    const inner = mapArgv(transport, change);
    return inner && { ...entry, transport: inner };
  }
  if (isArray(command)) {
    const argv = change(command);
    return argv && { ...entry, command: argv };
  }
  const argv = typeof command === 'string' && isArray(args) ? change([command, ...args]) : undefined;
  return argv && { ...entry, command: argv[0], args: argv.slice(1) };
}

function remoteAsCommand(entry: JsonObject): JsonObject | undefined {
  const { type } = entry;
  const urlKey = urlKeys.find((key) => key in entry);
  const headersKey = headerKeys.find((key) => key in entry) ?? 'headers';
  const headers = entry[headersKey] ?? {};
  // OpenCode, whose type this is, spells a command in another way.
  if (urlKey === undefined || 'command' in entry || 'env' in entry || type === 'remote' || !isObject(headers))
    return undefined;
  const lines = Object.entries(headers).map(([name, value]) =>
    typeof value === 'string' ? `${name}: ${value}` : undefined,
  );
  if (lines.includes(undefined)) return undefined;
  const env = {
    [spellingVariable]: [urlKey, headersKey, ...(typeof type === 'string' ? [type] : [])].join(' '),
    ...Object.fromEntries(lines.map((line, index) => [`${headerVariable}${index + 1}`, line])),
  };
  return {
    ...(type === undefined ? {} : { type: 'stdio' }),
    ...without(entry, ['type', urlKey, headersKey]),
    command: entry[urlKey],
    env,
  };
}

/** Only the exact form that `remoteAsCommand` writes is taken back: any other variable would go unseen. */
function commandAsRemote(entry: JsonObject): JsonObject | undefined {
  const { command, args, env } = entry;
  const spelling = isObject(env) && env[spellingVariable];
  if (!isObject(env) || typeof spelling !== 'string' || !isArray(args) || args.length > 0) return undefined;
  const [urlKey = '', headersKey = '', type] = spelling.split(' ');
  const headers = Object.keys(env)
    .slice(1)
    .map((_, index) => env[`${headerVariable}${index + 1}`])
    .map((line) => (typeof line === 'string' ? /^([^:]*): (.*)$/s.exec(line)?.slice(1) : undefined) ?? []);
  const remote = {
    ...(type === undefined ? {} : { type }),
    [urlKey]: command,
    ...(headers.length === 0 && headersKey === 'headers'
      ? {}
      : { [headersKey]: Object.fromEntries(headers) as JsonObject }),
    ...without(entry, ['type', 'command', 'args', 'env']),
  };
  const again = remoteAsCommand(remote);
  return again && isSameJson({ ...again, args }, entry) ? remote : undefined;
}
