import { mcpServersFile, serversFile } from '../../config/sections';
import type { Client } from '../client';

/** GitHub Copilot's plugin, and JetBrains' own agent Junie. */
export const jetbrains: Client = {
  id: 'jetbrains',
  label: 'JetBrains',
  sources(places) {
    const file = 'github-copilot/intellij/mcp.json';
    const copilot = places.machine.platform === 'win32' ? places.localAppData(file) : places.xdgConfig(file);
    return [
      ...places.ofUser([copilot], serversFile),
      ...places.inFolders('.junie/mcp/mcp.json', mcpServersFile),
      ...places.ofUser([places.home('.junie/mcp/mcp.json')], mcpServersFile),
    ];
  },
};
