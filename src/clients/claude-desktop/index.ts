import { valueAt, type JsonObject } from '../../base/json';
import type { Places } from '../../config/places';
import { serversAt } from '../../config/sections';
import type { Section, Source } from '../../config/source';
import type { Client } from '../client';

export const claudeDesktop: Client = {
  id: 'claude-desktop',
  label: 'Claude Desktop',
  variables: ['plugin'],
  strictJson: ['user'],
  ignoresProject: true,
  importedAs: ['claude-desktop'],
  sources(places) {
    const { paths } = places;
    const folders = [places.appData('Claude')];
    if (places.machine.platform === 'win32') {
      folders.push(places.localAppData('Packages/Claude_pzs8sxrjxfjjc/LocalCache/Roaming/Claude'));
    }
    return folders.flatMap((folder) => [
      ...places.ofUser([paths.join(folder, 'claude_desktop_config.json')], { sections: serversAt('mcpServers') }),
      ...places.list(paths.join(folder, 'Claude Extensions')).map((root) => extension(places, root)),
    ]);
  },
};

/** An installed bundle, whose manifest describes its one server. */
function extension({ paths }: Places, root: string): Source {
  const sections = (manifest: JsonObject): Section[] => {
    const name = valueAt(manifest, ['name']);
    const member = { name: typeof name === 'string' ? name : paths.basename(root), path: [] };
    return [{ path: ['server', 'mcp_config'], members: (entry) => [{ ...member, entry }] }];
  };
  return { file: paths.join(root, 'manifest.json'), scope: 'user', carrier: 'plugin', pluginRoot: root, sections };
}
