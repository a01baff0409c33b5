import { userPlugins } from '../../config/plugins';
import { mcpServersFile } from '../../config/sections';
import type { Client } from '../client';

const plugin = { manifests: ['.cursor-plugin/plugin.json', 'plugin.json'], serverFiles: ['mcp.json', '.mcp.json'] };

export const cursor: Client = {
  id: 'cursor',
  label: 'Cursor',
  variables: ['editor', 'env', 'plugin'],
  pins: { editorSettings: true },
  terminal: { programs: ['cursor-agent'] },
  importedAs: ['cursor-global', 'cursor-workspace'],
  asksItself: 'Cursor asks after each change, but does not know what you decided here.',
  sources: (places) => [
    // Cursor's command line also searches the folders above.
    ...places.inFolders('.cursor/mcp.json', mcpServersFile, places.foldersToTop()),
    ...places.inFolders('.cursor/permissions.json', { isSettings: true }),
    ...places.inFolders('.cursor/cli.json', { isSettings: true }),
    { ...mcpServersFile, file: places.home('.cursor/mcp.json'), scope: 'user' },
    ...userPlugins(places, places.list(places.home('.cursor/plugins/local')), plugin),
  ],
};
