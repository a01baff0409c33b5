import { isArray, valueAt, type Json, type JsonObject } from '../../base/json';
import { agentSources, sourcesBelow } from '../../config/agents';
import { membersOfMap, projectsIn } from '../../config/sections';
import type { Member, Section } from '../../config/source';
import type { Client } from '../client';

const servers: Section = { path: ['mcpServers'], members };
const config = {
  isSettings: true,
  sections: (): Section[] => [servers, { path: ['experimental', 'modelContextProtocolServers'], members }],
};

export const continueDev: Client = {
  id: 'continue',
  label: 'Continue',
  variables: ['template', 'braced'],
  extensionFolder: /[\\/]continue\.continue-\d/i,
  sources(places) {
    const { paths } = places;
    const home = places.movedBy('CONTINUE_GLOBAL_DIR') ?? places.home('.continue');
    const below = (name: string, files: RegExp): Parameters<typeof sourcesBelow>[1] => ({
      inProject: `.continue/${name}`,
      ofUser: paths.join(home, name),
      files,
    });
    return [
      ...sourcesBelow(places, below('mcpServers', /\.(json|ya?ml)$/i), {}).map((source) => ({
        ...source,
        sections: (root: JsonObject) => serverFile(root, paths.parse(source.file).name),
      })),
      ...['agents', 'assistants', 'configs'].flatMap((name) =>
        agentSources(places, below(name, /\.ya?ml$/i), () => [servers]),
      ),
      ...places.inFolders('.continuerc.json', config),
      ...places.ofUser([paths.join(home, 'config.yaml'), paths.join(home, 'config.json')], config),
    ];
  },
};

/** A file in any other client's shape, or one bare entry that is named after its file. */
function serverFile(root: JsonObject, name: string): Section[] {
  const isEntry = root.command !== undefined || root.url !== undefined;
  return [
    servers,
    ...projectsIn(root).map((key) => ({ path: ['projects', key, 'mcpServers'] })),
    ...(isEntry ? [{ path: [], members: (entry: Json) => [{ name, path: [], entry }] }] : []),
  ];
}

/** Continue's own files list their servers. An item with `uses` stands for a block that is defined elsewhere. */
function members(value: Json): Member[] {
  if (!isArray(value)) return membersOfMap(value);
  return value.map((entry, index) => {
    const uses = valueAt(entry, ['uses']);
    const name = valueAt(entry, ['name']) ?? uses;
    return { name: typeof name === 'string' ? name : `#${index + 1}`, path: [index], entry, builtIn: !!uses };
  });
}
