import { serverFile } from '../../config/sections';
import type { Client } from '../client';

const copilot = { sections: serverFile('servers') };
const junie = { sections: serverFile('mcpServers') };

/** GitHub Copilot's plugin, and JetBrains' own agent Junie. */
export const jetbrains: Client = {
  id: 'jetbrains',
  label: 'JetBrains',
  sources(places) {
    const file = 'github-copilot/intellij/mcp.json';
    return [
      ...places.ofUser(
        [places.machine.platform === 'win32' ? places.localAppData(file) : places.xdgConfig(file)],
        copilot,
      ),
      ...places.inFolders('.junie/mcp/mcp.json', junie),
      ...places.ofUser([places.home('.junie/mcp/mcp.json')], junie),
    ];
  },
};
