import { entriesAt, itemsAt, valueAt, type Json, type JsonPath } from '../base/json';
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

/** What a file sets outside its server entries. An object is listed, and so are its members. */
export function settingsOf({ document }: ConfigFile): readonly Setting[] {
  return roots.flatMap((root) => settingsIn(valueAt(document.value, root), root, '', 1));
}

function settingsIn(object: Json | undefined, parent: JsonPath, prefix: string, depth: number): Setting[] {
  return entriesAt(object).flatMap(([key, value = null]) => {
    const [name, path] = [prefix + key, [...parent, key]];
    if (serverSections.test(name)) return [];
    return [{ name, value, path }, ...(depth < maxDepth ? settingsIn(value, path, `${name}.`, depth + 1) : [])];
  });
}

export function stringsOf(value: Json | undefined): string[] {
  return itemsAt(value).filter((item) => typeof item === 'string');
}
