import { isWithin } from '../../base/files';
import { isArray, type Json, type JsonPath } from '../../base/json';
import type { Declaration } from '../../config/model';
import type { Places } from '../../config/places';
import { membersOfList, membersOfMap } from '../../config/sections';
import type { Member } from '../../config/source';

export function claudeFolder(places: Places): string {
  return places.movedBy('CLAUDE_CONFIG_DIR') ?? places.home('.claude');
}

/** A list of `{name: entry}` maps, and of plain names, which refer to servers that are declared elsewhere. */
export function agentServers(value: Json): Member[] {
  return isArray(value) ? membersOfList(value, membersOfMap) : membersOfMap(value);
}

export function stateFileOf(places: Places): string {
  return places.paths.join(places.movedBy('CLAUDE_CONFIG_DIR') ?? places.home(), '.claude.json');
}

/** Claude Code prefers a project's local entry, which is the user's, to the repository's. */
export function overridePlace({ name, folder }: Declaration, places: Places): { file: string; path: JsonPath } {
  const open = places.folders.find((candidate) => folder !== undefined && isWithin(candidate, folder)) ?? folder ?? '';
  const project = places.repository(open)?.mainRoot ?? places.upToRepositoryRoot(open).at(-1) ?? open;
  return {
    file: stateFileOf(places),
    path: ['projects', project.replaceAll(places.paths.sep, '/'), 'mcpServers', name],
  };
}
