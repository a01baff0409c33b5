import { resolve } from 'node:path';
import { protectionSchema, type listSettings, type Protection } from '../approval/protection';
import { unlessFailing, UserError } from '../base/errors';
import { canonicalPath, isWithin, statOf } from '../base/files';
import { serversFolder, storePath, type Machine } from '../base/machine';
import { visible } from '../base/visible';
import { expandHome } from '../config/workspace';
import { hostPattern, isLocalhost } from './network/allowlist';

type ListSetting = keyof typeof listSettings;

/** What a user asks to change. Whatever is left out stays. */
export interface SettingsChange extends Partial<Omit<Protection, ListSetting | 'pinned' | 'code'>> {
  readonly add?: Partial<Record<ListSetting, readonly string[]>>;
  /** Hosts and paths, taken off `removeFrom`, or else off every list that holds them. */
  readonly remove?: readonly string[];
  readonly removeFrom?: ListSetting;
  readonly code?: Partial<Protection['code']>;
}

/** Checks a change and applies it. A relative path is taken from `folder`. */
export function changed(current: Protection, change: SettingsChange, machine: Machine, folder: string): Protection {
  const { add = {}, remove = [], removeFrom, code = {}, ...rest } = change;
  const pathOf = (text: string): string => resolve(folder, expandHome(text, machine.home));
  const held = [...current.allowedHosts, ...current.readPaths, ...current.writePaths];
  const removed = remove.map((text) => {
    const item = [text, unlessFailing(text, () => hostPattern(text)), pathOf(text), canonicalPath(pathOf(text))].find(
      (spelling) => held.includes(spelling),
    );
    if (item === undefined) throw new UserError(`"${visible(text)}" is not among the server's hosts and paths.`);
    return item;
  });
  const list = (name: ListSetting, added: readonly string[] = []): string[] => [
    ...new Set([...current[name].filter((item) => name !== (removeFrom ?? name) || !removed.includes(item)), ...added]),
  ];
  const hosts = add.allowedHosts?.map(hostPattern) ?? [];
  const grant = (text: string): string => grantedPath(text === '' ? '' : pathOf(text), machine);
  const { data, error } = protectionSchema.safeParse({
    ...current,
    // A host is allowed on every port, and for this machine that is a setting of its own.
    ...(hosts.some(isLocalhost) && { allowLocalhost: true }),
    ...given(rest),
    allowedHosts: list(
      'allowedHosts',
      hosts.filter((host) => !isLocalhost(host)),
    ),
    readPaths: list('readPaths', add.readPaths?.map(grant)),
    writePaths: list('writePaths', add.writePaths?.map(grant)),
    code: { ...current.code, ...given(code) },
  });
  if (error) throw new UserError(error.issues[0]?.message);
  return data;
}

function given(values: object): object {
  return Object.fromEntries(Object.entries(values).filter(([, value]) => value !== undefined));
}

/** Links are resolved now, so that one which is changed later cannot move the grant. */
function grantedPath(path: string, machine: Machine): string {
  if (!statOf(path)) throw new UserError(`"${visible(path)}" does not exist. Create it first.`);
  const real = canonicalPath(path);
  if ([storePath(machine), serversFolder(machine)].some((folder) => isWithin(real, canonicalPath(folder)))) {
    throw new UserError(`${visible(real)} belongs to MCP Latch, and no server may reach it.`);
  }
  return real;
}
