import type { JsonObject } from '../../base/json';
import { agentSources } from '../../config/agents';
import { marketplaceSources } from '../../config/marketplaces';
import { userPlugins } from '../../config/plugins';
import { bareMap, mcpServersFile, misplaced } from '../../config/sections';
import type { Section } from '../../config/source';
import type { Client } from '../client';
import { copilotList } from './deny-list';
import { copilotFolder, copilotPlugin } from './files';
import { copilotTerminal } from './terminal';

const projectFile = {
  sections: (root: JsonObject): Section[] => [{ path: ['mcpServers'] }, ...bareMap(root), ...misplaced()],
};

export const copilotCli: Client = {
  id: 'copilot-cli',
  label: 'Copilot CLI',
  variables: ['braced', 'bare', 'plugin'],
  offSwitch: 'disabled',
  strictJson: ['workspace'],
  denyList: copilotList,
  terminal: copilotTerminal,
  importedAs: ['copilot'],
  policy: {
    names: ['copilot'],
    summary: "keys for Copilot's managed-settings.json, which VS Code's agent host obeys too",
    bindsAgentHost: true,
    render: (allowedMcpServers) => ({ allowedMcpServers }),
  },
  sources(places) {
    const folders = places.repositoryFolders();
    const inHome = (name: string): string => places.paths.join(copilotFolder(places), name);
    const agents = { projects: folders, files: /\.md$/i };
    const inFrontmatter = (): Section[] => [{ path: ['mcp-servers'] }];
    const plugins = places.list(inHome('installed-plugins')).flatMap((marketplace) => places.list(marketplace));
    const settings = ['.github/copilot', '.claude']
      .flatMap((folder) => [`${folder}/settings.json`, `${folder}/settings.local.json`])
      .flatMap((file) => places.inFolders(file, {}, folders))
      .concat(places.ofUser([inHome('settings.json')], {}));
    return [
      ...places.inFolders('.mcp.json', projectFile, folders),
      ...places.inFolders('.github/mcp.json', projectFile, folders),
      ...places.ofUser([inHome('mcp-config.json')], mcpServersFile),
      ...agentSources(places, { ...agents, inProject: '.github/agents', ofUser: inHome('agents') }, inFrontmatter),
      ...agentSources(places, { ...agents, inProject: '.claude/agents' }, inFrontmatter),
      ...userPlugins(places, plugins, copilotPlugin),
      ...marketplaceSources(places, settings, copilotPlugin),
    ];
  },
};
