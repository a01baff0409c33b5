import { agentSources } from '../../config/agents';
import { Layers, type Layer } from '../../config/layers';
import type { Places } from '../../config/places';
import { userPlugins } from '../../config/plugins';
import type { Source } from '../../config/source';
import type { Client } from '../client';
import { codexTerminal } from './terminal';

export const codex: Client = {
  id: 'codex',
  label: 'Codex',
  variables: [],
  offSwitch: 'enabled',
  layers,
  terminal: codexTerminal,
  sources: (places) => [...layers(places).sources(), ...plugins(places)],
};

function codexFolder(places: Places): string {
  return places.movedBy('CODEX_HOME') ?? places.home('.codex');
}

function layers(places: Places): Layers {
  const { paths } = places;
  const [home, isWindows] = [codexFolder(places), places.machine.platform === 'win32'];
  const system = isWindows ? places.programData('OpenAI/Codex') : '/etc/codex';
  const user: Layer = { file: paths.join(home, 'config.toml'), scope: 'user' };
  const base: Layer[] = [{ file: paths.join(system, 'config.toml'), scope: 'managed' }, user];
  const managed: Layer = { file: paths.join(isWindows ? home : system, 'managed_config.toml'), scope: 'managed' };
  const profiles = places.ofUser(places.list(home, /.\.config\.toml$/), {}).map((profile) => [profile]);
  const projects = places.folders.map((folder) =>
    places.inFolders('.codex/config.toml', {}, places.upToRepositoryRoot(folder).reverse()),
  );
  const stacks = [[], ...projects, ...profiles].map((above) => [...base, ...above, managed]);
  // An agent's file is one more layer, on top of the session's.
  const where = {
    inProject: '.codex/agents',
    projects: places.repositoryFolders(),
    ofUser: paths.join(home, 'agents'),
  };
  const agents = agentSources(places, { ...where, files: /\.toml$/i }, undefined).map((agent) => {
    const session = projects.find((project) => project.some(({ folder }) => folder === agent.folder)) ?? [];
    return [...base, ...session, agent];
  });
  return new Layers(places, [['mcp_servers']], [...stacks, ...agents]);
}

function plugins(places: Places): Source[] {
  const below = (folders: string[]): string[] => folders.flatMap((folder) => places.list(folder));
  // The cache holds a folder for each marketplace, plugin and version.
  const roots = below(below(below([places.paths.join(codexFolder(places), 'plugins/cache')])));
  const manifests = ['.codex-plugin/plugin.json', '.claude-plugin/plugin.json'];
  return userPlugins(places, roots, { manifests, serverFiles: ['.mcp.json'] });
}
