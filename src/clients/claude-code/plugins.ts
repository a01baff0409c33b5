import { entriesAt, valueAt, type Json } from '../../base/json';
import { marketplaceSources, type Settings } from '../../config/marketplaces';
import type { Places } from '../../config/places';
import { pluginSources, userPlugins, type PluginLayout } from '../../config/plugins';
import type { Source } from '../../config/source';

export const claudePlugin: PluginLayout = {
  manifests: ['.claude-plugin/plugin.json'],
  serverFiles: ['.mcp.json'],
  qualify: (plugin, server) => `plugin:${plugin}:${server}`,
};
const amongSkills: PluginLayout = { ...claudePlugin, needsManifest: true };

export function claudePlugins(places: Places, userFolder: string, settings: readonly Settings[]): Source[] {
  const { paths } = places;
  const store = places.movedBy('CLAUDE_CODE_PLUGIN_CACHE_DIR') ?? paths.join(userFolder, 'plugins');
  // The cache also keeps old versions, so only the index says which are in use.
  const installed = entriesAt(places.value(paths.join(store, 'installed_plugins.json')), 'plugins');
  const ids = new Set(installed.map(([id]) => id));
  const downloaded = entriesAt(places.value(paths.join(store, 'known_marketplaces.json'))).flatMap(([name, known]) => {
    const path = valueAt(known, ['installLocation']);
    if (typeof path !== 'string' || !paths.isAbsolute(path)) return [];
    const isCopy = path.startsWith(store);
    return { name, path, scope: 'user' as const, installed: isCopy ? ids : undefined };
  });
  return [
    ...places
      .repositoryFolders()
      .flatMap((folder) =>
        places
          .list(paths.join(folder, '.claude/skills'))
          .flatMap((root) => pluginSources(places, { root, scope: 'workspace', folder }, amongSkills)),
      ),
    ...userPlugins(places, places.list(paths.join(userFolder, 'skills')), amongSkills),
    ...installed.flatMap(([id, installations]) => installedCopies(places, id, installations)),
    ...marketplaceSources(places, settings, claudePlugin, downloaded),
  ];
}

/** One that was installed for another project counts too: any repository's settings can enable it. */
function installedCopies(places: Places, id: string, installations: Json | undefined): Source[] {
  return [installations].flat().flatMap((installation) => {
    const root = valueAt(installation, ['installPath']);
    if (typeof root !== 'string' || !places.paths.isAbsolute(root)) return [];
    return pluginSources(places, { root, scope: 'user', name: id.split('@')[0] }, claudePlugin);
  });
}
