import { editorUserFolders, extensionStorage } from '../../config/editor-folders';
import type { Places } from '../../config/places';
import { mcpServersFile } from '../../config/sections';
import { settingValues } from '../../config/workspace';
import type { Client } from '../client';

const inStorage = 'settings/mcp_settings.json';

export const rooCode: Client = {
  id: 'roo-code',
  label: 'Roo Code',
  variables: ['env', 'editor'],
  offSwitch: 'disabled',
  strictJson: ['workspace', 'user'],
  extensionFolder: /[\\/]rooveterinaryinc\.roo-(cline|code-nightly)-\d/i,
  sources: (places) => [
    ...places.inFolders('.roo/mcp.json', mcpServersFile),
    ...places.ofUser(extensionStorage(places, `rooveterinaryinc.roo-cline/${inStorage}`), mcpServersFile),
    ...editorUserFolders(places).flatMap((user) => places.ofUser(movedBySetting(places, user), mcpServersFile)),
    ...places.folders.flatMap((folder) => {
      const files = movedBySetting(places, places.paths.join(folder, '.vscode'));
      return files.map((file) => ({ ...mcpServersFile, file, scope: 'workspace' as const, folder }));
    }),
  ],
};

function movedBySetting(places: Places, settingsFolder: string): string[] {
  const { paths } = places;
  return settingValues(places.peek(paths.join(settingsFolder, 'settings.json')), 'roo-cline.customStoragePath').flatMap(
    (storage) => (typeof storage === 'string' && paths.isAbsolute(storage) ? paths.join(storage, inStorage) : []),
  );
}
