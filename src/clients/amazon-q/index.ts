import { agentSources } from '../../config/agents';
import { serversAt } from '../../config/sections';
import type { Client } from '../client';

const config = { sections: serversAt('mcpServers') };

export const amazonQ: Client = {
  id: 'amazon-q',
  label: 'Amazon Q',
  variables: ['env'],
  offSwitch: 'disabled',
  terminal: { programs: ['q'] },
  sources: (places) => [
    ...['mcp.json', 'default.json'].flatMap((name) => [
      ...places.inFolders(`.amazonq/${name}`, config),
      ...places.ofUser([places.home('.aws/amazonq', name)], config),
    ]),
    ...['cli-agents', 'agents'].flatMap((name) =>
      agentSources(
        places,
        { inProject: `.amazonq/${name}`, ofUser: places.home('.aws/amazonq', name), files: /\.json$/i },
        config.sections,
      ),
    ),
  ],
};
