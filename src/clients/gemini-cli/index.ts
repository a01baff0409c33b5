import { valueAt, type Json } from '../../base/json';
import { agentSources } from '../../config/agents';
import type { Places } from '../../config/places';
import { userPlugins } from '../../config/plugins';
import { misplaced } from '../../config/sections';
import type { Member, Section, Source } from '../../config/source';
import type { Client } from '../client';
import { geminiList } from './deny-list';
import { geminiFolder } from './files';
import { geminiTerminal } from './terminal';

const settings = {
  isSettings: true,
  sections: (): Section[] => [{ path: ['mcpServers'] }, { path: ['mcp'], members: serverCommand }, ...misplaced()],
};

export const geminiCli: Client = {
  id: 'gemini-cli',
  label: 'Gemini CLI',
  variables: ['braced', 'bare', 'percent', 'plugin'],
  offSwitch: 'none',
  pins: { envFiles: ['.gemini/.env', '.env'] },
  denyList: geminiList,
  terminal: geminiTerminal,
  sources: (places) => [
    ...places.inFolders('.gemini/settings.json', settings),
    { ...settings, file: places.paths.join(geminiFolder(places), 'settings.json'), scope: 'user' },
    ...systemFiles(places),
    ...agentSources(
      places,
      { inProject: '.gemini/agents', ofUser: places.paths.join(geminiFolder(places), 'agents'), files: /\.md$/i },
      () => [{ path: ['mcpServers'] }, { path: ['mcp_servers'] }],
    ),
    ...userPlugins(places, extensions(places), { manifests: ['gemini-extension.json'], serverFiles: [] }),
  ],
};

/** A whole command line, which Gemini CLI starts as a server named `mcp` and leaves out of its own list. */
function serverCommand(mcp: Json): Member[] {
  const command = valueAt(mcp, ['serverCommand']);
  return command ? [{ name: 'mcp', path: ['serverCommand'], entry: { command } }] : [];
}

/** A linked extension leaves only a note of where it is. */
function extensions(places: Places): string[] {
  const { paths } = places;
  return places.list(paths.join(geminiFolder(places), 'extensions')).map((root) => {
    const note = places.value(paths.join(root, '.gemini-extension-install.json'));
    const source = valueAt(note, ['type']) === 'link' ? valueAt(note, ['source']) : undefined;
    return typeof source === 'string' ? paths.resolve(root, source) : root;
  });
}

function systemFiles(places: Places): Source[] {
  const { paths } = places;
  const folder = places.perPlatform({
    linux: '/etc/gemini-cli',
    darwin: '/Library/Application Support/GeminiCli',
    win32: 'C:\\ProgramData\\gemini-cli',
  });
  const overrides = places.movedBy('GEMINI_CLI_SYSTEM_SETTINGS_PATH') ?? paths.join(folder, 'settings.json');
  const defaults =
    places.movedBy('GEMINI_CLI_SYSTEM_DEFAULTS_PATH') ?? paths.join(paths.dirname(overrides), 'system-defaults.json');
  return [overrides, defaults].map((file) => ({ ...settings, file, scope: 'managed' }));
}
