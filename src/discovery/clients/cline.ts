import { existsSync } from 'node:fs';
import type { Client } from '../client';
import { extensionStorage } from '../editor-folders';
import { serverFile } from '../sections';

const fileName = 'cline_mcp_settings.json';
const settings = { sections: serverFile('mcpServers') };

export const cline: Client = {
  id: 'cline',
  label: 'Cline',
  variables: ['env'],
  offSwitch: 'disabled',
  strictJson: ['user'],
  sources(places) {
    const { paths } = places;
    const home = places.movedBy('CLINE_DIR') ?? places.home('.cline');
    const data = places.movedBy('CLINE_DATA_DIR') ?? paths.join(home, 'data');
    const storage = extensionStorage(places, 'saoudrizwan.claude-dev');
    const documents = places.home('Documents/Cline/MCP', fileName);
    // macOS asks the user for permission at the first look into Documents.
    const signs = [home, data, ...storage, ...(places.machine.platform === 'darwin' ? [] : [documents])];
    const files = [
      places.movedBy('CLINE_MCP_SETTINGS_PATH') ?? paths.join(data, 'settings', fileName),
      ...(signs.some(existsSync) ? [documents] : []),
      ...storage.map((folder) => paths.join(folder, 'settings', fileName)),
    ];
    return [...places.inFolders('.cline/mcp.json', settings), ...places.ofUser(files, settings)];
  },
};
