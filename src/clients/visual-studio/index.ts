import { existsSync } from 'node:fs';
import { mcpServersFile, serversFile } from '../../config/sections';
import type { Client } from '../client';

export const visualStudio: Client = {
  id: 'visual-studio',
  label: 'Visual Studio',
  asksItself: 'Visual Studio asks after a change, but trusts a server at first sight.',
  sources(places) {
    const own = places.inFolders('.vs/mcp.json', serversFile);
    if (places.machine.platform !== 'win32') return own;
    own.push(...places.ofUser([places.home('.mcp.json')], serversFile));
    // Where it is not installed, it is no reader of the files that it shares with other clients.
    if (!existsSync(places.localAppData('Microsoft/VisualStudio'))) return own;
    return [
      ...own,
      ...places.inFolders('.mcp.json', serversFile),
      ...places.inFolders('.vscode/mcp.json', serversFile),
      ...places.inFolders('.cursor/mcp.json', mcpServersFile),
    ];
  },
};
