import { isObject, valueAt, type Json, type JsonObject, type JsonPath } from '../base/json';
import type { Member, Section } from './source';

const usualKeys = ['mcpServers', 'servers'];

export function membersOfMap(map: Json): Member[] {
  if (!isObject(map)) return [];
  return Object.keys(map)
    .filter((name) => isObject(map[name]) || !/^[$_/]/.test(name)) // "$comment", "_note" and "//" are remarks
    .map((name) => ({ name, path: [name], entry: map[name] ?? null }));
}

export function membersOfList(list: readonly Json[], membersOf: (item: Json) => Member[]): Member[] {
  return list.flatMap((item, index) => membersOf(item).map((member) => ({ ...member, path: [index, ...member.path] })));
}

/** Only what plainly is a server, for places where other things may stand too. */
function evidentServers(map: Json): Member[] {
  const launchKeys = ['command', 'url', 'serverUrl', 'httpUrl'];
  return membersOfMap(map).filter(({ entry }) => launchKeys.some((key) => typeof valueAt(entry, [key]) === 'string'));
}

/** Servers written at the top level. Clients that read such a file do so unless it has `mcpServers`. */
export function bareMap(root: JsonObject): Section[] {
  return [{ path: [], members: evidentServers, unread: isObject(root.mcpServers) }];
}

/** The keys of a Claude-style `projects` map. */
export function projectsIn({ projects }: JsonObject): string[] {
  return isObject(projects) ? Object.keys(projects) : [];
}

/** Entries under either usual key of the object at `parent`, listed as read by no client. */
export function misplaced(parent: JsonPath = []): Section[] {
  return usualKeys.map((key) => ({ path: [...parent, key], unread: true, members: evidentServers }));
}

/** For a settings file whose client reads servers at `path`. */
export function serversAt(...path: string[]): () => Section[] {
  return () => [{ path }, ...misplaced(path.slice(0, -1))];
}

/** For a file that holds nothing but servers, which its client reads under `key`. */
export function serverFile(key: string): (root: JsonObject) => Section[] {
  return (root) => [{ path: [key] }, ...unreadFile(root)];
}

/** Such a file in each of its two usual spellings. */
export const mcpServersFile = { sections: serverFile('mcpServers') };
export const serversFile = { sections: serverFile('servers') };

/** For a file that no client reads. */
export function unreadFile(root: JsonObject): Section[] {
  return [...misplaced(), ...bareMap(root).map((section) => ({ ...section, unread: true }))];
}
