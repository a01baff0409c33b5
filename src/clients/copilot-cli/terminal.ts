import { bareMap } from '../../config/sections';
import { flagSources, pluginFolderSources, valuesOf } from '../flags';
import { refuseAny, type Terminal } from '../terminal';
import { copilotPlugin } from './files';

export const copilotTerminal: Terminal = {
  programs: ['copilot'],
  harmless: ['login', 'help', 'update', 'version', 'completion', 'mcp add', 'mcp remove', 'mcp list'],
  folderFlags: ['-C'],
  sources(args, places) {
    const configs = valuesOf(args, ['--additional-mcp-config']).map((value) => value.replace(/^@/, ''));
    return [
      ...flagSources('--additional-mcp-config', configs, places, (root) => [
        { path: ['mcpServers'] },
        ...bareMap(root),
      ]),
      ...pluginFolderSources(args, places, copilotPlugin),
    ];
  },
  hold({ args, blocked }) {
    const enabled = valuesOf(args, ['--enable-mcp-server']);
    refuseAny(
      blocked.filter(({ name }) => enabled.includes(name)),
      '--enable-mcp-server turns it on',
    );
    const names = new Set(blocked.map(({ name }) => name));
    return [...[...names].map((name) => `--disable-mcp-server=${name}`), ...args];
  },
};
