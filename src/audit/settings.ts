import { isArray, isObject, valueAt, type Json, type JsonPath } from '../base/json';
import { containerSettings } from '../clients/vscode';
import type { ConfigFile } from '../config/model';

export interface Setting {
  /** The keys joined by dots, so that the nested and the flat spelling give one name. */
  readonly name: string;
  readonly value: Json;
  readonly path: JsonPath;
}

/** Where VS Code's settings sit in a `.code-workspace` and in a `devcontainer.json`. */
const roots: readonly JsonPath[] = [[], ['settings'], containerSettings];
const serverSections =
  /^(?:mcpServers|servers|mcp_servers|context_servers|mcp\.servers|projects|settings|customizations)$/;
const maxDepth = 4;
const cache = new WeakMap<ConfigFile, Setting[]>();

/** What a file sets outside its server entries. An object is listed, and so are its members. */
export function settingsOf(file: ConfigFile): readonly Setting[] {
  const settings = cache.get(file) ?? [];
  if (cache.has(file)) return settings;
  cache.set(file, settings);
  function collect(object: Json | undefined, path: JsonPath, prefix: string, depth: number): void {
    for (const [key, value] of isObject(object) ? Object.entries(object) : []) {
      const setting = { name: prefix + key, value: value ?? null, path: [...path, key] };
      if (serverSections.test(setting.name)) continue;
      settings.push(setting);
      if (depth < maxDepth) collect(value, setting.path, `${setting.name}.`, depth + 1);
    }
  }
  for (const root of roots) collect(valueAt(file.document.value, root), root, '', 1);
  return settings;
}

export function stringsOf(value: Json | undefined): string[] {
  return isArray(value) ? value.filter((item) => typeof item === 'string') : [];
}
