import type { JsonObject } from '../../base/json';
import { agentSources } from '../../config/agents';
import { serverFile, serversAt } from '../../config/sections';
import type { Client } from '../client';

const mcpJson = {
  sections: (root: JsonObject) => [...serverFile('mcpServers')(root), { path: ['powers', 'mcpServers'] }],
};

export const kiro: Client = {
  id: 'kiro',
  label: 'Kiro',
  offSwitch: 'disabled',
  variables: ['braced', 'env'],
  terminal: { programs: ['kiro-cli'] },
  sources: (places) => [
    ...places.inFolders('.kiro/settings/mcp.json', mcpJson),
    ...places.ofUser([places.home('.kiro/settings/mcp.json')], mcpJson),
    ...agentSources(
      places,
      { inProject: '.kiro/agents', ofUser: places.home('.kiro/agents'), files: /\.(json|md)$/i },
      serversAt('mcpServers'),
    ),
  ],
};
