import { isObject, valueAt, type Json, type JsonObject, type JsonPath } from '../../base/json';
import { membersOfMap, misplaced } from '../../config/sections';
import type { Member, Section } from '../../config/source';
import type { Client } from '../client';

const overrides = ['linux', 'macos', 'windows', 'stable', 'preview', 'nightly', 'dev'];
const settings = { isSettings: true, sections };

export const zed: Client = {
  id: 'zed',
  label: 'Zed',
  offSwitch: 'enabled',
  sources(places) {
    const file = places.perPlatform({
      linux: places.xdgConfig('zed/settings.json'),
      darwin: places.home('.config/zed/settings.json'),
      win32: places.appData('Zed/settings.json'),
    });
    return [...places.inFolders('.zed/settings.json', settings), ...places.ofUser([file], settings)];
  },
};

/** Any setting can be given again for a platform, a release channel or a profile. */
function sections({ profiles }: JsonObject): Section[] {
  const inProfiles = Object.keys(isObject(profiles) ? profiles : {}).flatMap((name) => [
    ['profiles', name],
    ['profiles', name, 'settings'],
  ]);
  const parents: JsonPath[] = [[], ...overrides.map((key) => [key]), ...inProfiles];
  return [...parents.map((parent) => ({ path: [...parent, 'context_servers'], members })), ...misplaced()];
}

/** An entry with no command or URL is started by the Zed extension of its name. */
function members(servers: Json): Member[] {
  return membersOfMap(servers).map((member) => ({
    ...member,
    builtIn: !valueAt(member.entry, ['command']) && !valueAt(member.entry, ['url']),
  }));
}
