import { entriesAt, itemsAt, valueAt } from '../base/json';
import type { Places } from './places';
import { catalogueSource, pluginSources, type PluginLayout } from './plugins';
import type { Source } from './source';
import { expandHome } from './workspace';

const catalogues = ['.claude-plugin', '.github/plugin', '.plugin', '.'].map((folder) => `${folder}/marketplace.json`);

/** A settings file, which can add marketplaces and enable their plugins. */
export type Settings = Pick<Source, 'file' | 'scope' | 'folder'>;

export interface Marketplace extends Pick<Source, 'scope' | 'folder'> {
  readonly name: string;
  /** Its folder, or its catalogue. */
  readonly path: string;
  /** The plugins that run from an installed copy, and not from here. */
  readonly installed?: ReadonlySet<string>;
}

/** The plugins of marketplaces on this disk. A client runs them in place, with no step that installs them. */
export function marketplaceSources(
  places: Places,
  settings: readonly Settings[],
  layout: PluginLayout,
  downloaded: readonly Marketplace[] = [],
): Source[] {
  const enabled = new Set(
    settings.flatMap(({ file }) =>
      entriesAt(places.peek(file), 'enabledPlugins').flatMap(([id, on]) => (on ? id : [])),
    ),
  );
  const marketplaces = [...settings.flatMap((each) => addedBy(each, places)), ...downloaded];
  return marketplaces.flatMap((marketplace) => pluginsOf(marketplace, enabled, places, layout));
}

function addedBy({ file, scope, folder }: Settings, places: Places): Marketplace[] {
  const repository = folder === undefined ? undefined : places.repository(folder);
  // Clients differ on where a relative path starts.
  const bases = new Set([folder ?? places.home(), ...(repository ? [repository.root, repository.mainRoot] : [])]);
  return entriesAt(places.value(file), 'extraKnownMarketplaces').flatMap(([name, marketplace]) => {
    const path = valueAt(marketplace, ['source', 'path']);
    if (typeof path !== 'string') return [];
    const expanded = expandHome(path, places.home());
    return [...bases].map((base) => ({ name, scope, folder, path: places.paths.resolve(base, expanded) }));
  });
}

function pluginsOf(
  marketplace: Marketplace,
  enabled: ReadonlySet<string>,
  places: Places,
  layout: PluginLayout,
): Source[] {
  const { paths, reader } = places;
  const { path, scope, folder } = marketplace;
  const isFolder = reader.isFolder(path);
  const files = isFolder ? catalogues.map((catalogue) => paths.join(path, catalogue)) : [path];
  const tops = isFolder ? [path] : [paths.dirname(path), paths.resolve(path, '../..')];
  return files.flatMap((file) => {
    const catalogue = places.value(file);
    const [plugins, prefix] = [valueAt(catalogue, ['plugins']), valueAt(catalogue, ['metadata', 'pluginRoot'])];
    const bases = typeof prefix === 'string' ? [...tops, ...tops.map((top) => paths.resolve(top, prefix))] : tops;
    return itemsAt(plugins).flatMap((entry, index) => {
      const [name, source] = [valueAt(entry, ['name']), valueAt(entry, ['source'])];
      if (typeof name !== 'string') return [];
      const id = `${name}@${marketplace.name}`;
      // One plugin can pull in another, so a repository's all count.
      if (scope !== 'workspace' && !enabled.has(id)) return [];
      const roots = typeof source === 'string' ? bases.map((base) => paths.resolve(base, source)) : [];
      const plugin = { name, scope, folder, entry };
      return [
        catalogueSource(file, index, { ...plugin, root: roots[0] ?? path }, layout),
        ...(marketplace.installed?.has(id) ? [] : roots).flatMap((root) =>
          pluginSources(places, { ...plugin, root }, layout),
        ),
      ];
    });
  });
}
