import { editorUserFolders, extensionStorage } from '../../config/editor-folders';
import type { Places } from '../../config/places';
import { serverFile } from '../../config/sections';
import { settingValues } from '../../config/workspace';
import type { Client } from '../client';

const inStorage = 'settings/mcp_settings.json';
const settings = { sections: serverFile('mcpServers') };

export const rooCode: Client = {
  id: 'roo-code',
  label: 'Roo Code',
  variables: ['env', 'editor'],
  offSwitch: 'disabled',
  strictJson: ['workspace', 'user'],
  extensionFolder: /[\\/]rooveterinaryinc\.roo-(cline|code-nightly)-\d/i,
  sources: (places) => [
    ...places.inFolders('.roo/mcp.json', settings),
    ...places.ofUser(extensionStorage(places, `rooveterinaryinc.roo-cline/${inStorage}`), settings),
    ...editorUserFolders(places).flatMap((user) => places.ofUser(movedBySetting(places, user), settings)),
    ...places.folders.flatMap((folder) =>
      movedBySetting(places, places.paths.join(folder, '.vscode')).map((file) => ({
        ...settings,
        file,
        scope: 'workspace' as const,
        folder,
      })),
    ),
  ],
};

function movedBySetting(places: Places, settingsFolder: string): string[] {
  const { paths } = places;
  return settingValues(places.peek(paths.join(settingsFolder, 'settings.json')), 'roo-cline.customStoragePath').flatMap(
    (storage) => (typeof storage === 'string' && paths.isAbsolute(storage) ? paths.join(storage, inStorage) : []),
  );
}
