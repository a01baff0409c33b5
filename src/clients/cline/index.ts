import { existsSync } from 'node:fs';
import type { JsonObject } from '../../base/json';
import { extensionStorage } from '../../config/editor-folders';
import { mcpServersFile } from '../../config/sections';
import type { Client } from '../client';

const fileName = 'cline_mcp_settings.json';

export const cline: Client = {
  id: 'cline',
  label: 'Cline',
  variables: ['env'],
  offSwitch: 'disabled',
  strictJson: ['user'],
  extensionFolder: /[\\/]saoudrizwan\.(claude-dev|cline-nightly)-\d/i,
  respellings,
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
    return [...places.inFolders('.cline/mcp.json', mcpServersFile), ...places.ofUser(files, mcpServersFile)];
  },
};

/** Cline adds the transport when it saves, under one key or the other. To Cline, a URL with no transport is SSE. */
function respellings(entry: JsonObject): JsonObject[] {
  const { type, transportType, ...bare } = entry;
  const isPlain = entry.transport === undefined && (entry.command === undefined) !== (entry.url === undefined);
  const implied = entry.url === undefined ? 'stdio' : 'sse';
  const named = type ?? transportType ?? implied;
  if (!isPlain || (transportType ?? named) !== named) return [];
  const spellings = [{ type: named }, { transportType: named }, { type: named, transportType: named }];
  return [...spellings, ...(named === implied ? [{}] : [])].map((keys) => ({ ...bare, ...keys }));
}
