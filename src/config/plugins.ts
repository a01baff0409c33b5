import { posix } from 'node:path';
import { isArray, isObject, valueAt, type Json, type JsonObject } from '../base/json';
import type { Places } from './places';
import { bareMap, membersOfList, membersOfMap } from './sections';
import type { Member, Section, Source } from './source';

/** How one client lays out a plugin. Paths are relative to the plugin's folder. */
export interface PluginLayout {
  readonly manifests: readonly string[];
  /** The files of servers that are read without the manifest naming them. */
  readonly serverFiles: readonly string[];
  /** Set where a folder without a manifest is something else. */
  readonly needsManifest?: boolean;
  readonly qualify?: (plugin: string, server: string) => string;
}

export interface Plugin extends Pick<Source, 'scope' | 'folder'> {
  readonly root: string;
  /** For a plugin whose manifest gives none, where that is not its folder's name. */
  readonly name?: string;
  /** What its marketplace says of it. */
  readonly entry?: Json;
}

type NamedPlugin = Plugin & { readonly name: string };
type SectionsOf = (content: JsonObject) => Section[];

export function userPlugins(places: Places, roots: readonly string[], layout: PluginLayout): Source[] {
  return roots.flatMap((root) => pluginSources(places, { root, scope: 'user' }, layout));
}

/** A manifest's `mcpServers` is a map of servers, the path of a file of them, or a list of either. */
export function pluginSources(places: Places, plugin: Plugin, layout: PluginLayout): Source[] {
  const { paths } = places;
  const { root } = plugin;
  const manifests = layout.manifests.map((manifest) => paths.join(root, manifest));
  const contents = manifests.map((file) => places.peek(file));
  const names = contents.map((manifest) => valueAt(manifest, ['name']));
  const name = names.find((given) => typeof given === 'string') ?? plugin.name ?? paths.basename(root);

  const named = [...contents, plugin.entry].flatMap((manifest) => [valueAt(manifest, ['mcpServers'])].flat());
  const isPlugin = !layout.needsManifest || contents.some((manifest) => manifest !== undefined);
  const files = [
    ...(isPlugin ? layout.serverFiles : []),
    ...named.filter((reference) => typeof reference === 'string').filter((path) => !isBundle(path)),
  ];

  const source = (file: string, sections: SectionsOf): Source => sourceOf(file, { ...plugin, name }, layout, sections);
  return [
    ...manifests.map((file) => source(file, () => [{ path: ['mcpServers'], members: inlineServers }])),
    ...files.map((file) => source(paths.resolve(root, file), (json) => [{ path: ['mcpServers'] }, ...bareMap(json)])),
  ];
}

/** A plugin's entry in a marketplace's catalogue is a second manifest. */
export function catalogueSource(file: string, index: number, plugin: NamedPlugin, layout: PluginLayout): Source {
  const section = { path: ['plugins', index, 'mcpServers'], label: `plugins.${plugin.name}`, members: inlineServers };
  return sourceOf(file, plugin, layout, () => [section]);
}

function sourceOf(file: string, plugin: NamedPlugin, layout: PluginLayout, sectionsOf: SectionsOf): Source {
  const qualify = (server: string): string | undefined => layout.qualify?.(plugin.name, server);
  return {
    file,
    scope: plugin.scope,
    folder: plugin.folder,
    carrier: 'plugin',
    pluginRoot: plugin.root,
    sections: (content) => sectionsOf(content).map((section) => ({ ...section, qualify })),
  };
}

function isBundle(reference: string): boolean {
  return /\.(mcpb|dxt)$|^https?:/i.test(reference);
}

function inlineServers(value: Json): Member[] {
  if (isObject(value)) return membersOfMap(value);
  if (isArray(value)) return membersOfList(value, inlineServers);
  // A packed bundle is not opened. It is listed, so that it still needs a decision.
  if (typeof value !== 'string' || !isBundle(value)) return [];
  return [{ name: posix.parse(value).name, path: [], entry: { bundle: value }, builtIn: true }];
}
