import { dirname } from 'node:path';
import { entriesAt, valueAt, type Json } from '../base/json';
import type { Declaration, Subject } from './model';
import type { Places } from './places';

/** The folders in which a server may be started: its own, or for any other, each one that is open. */
export function foldersOf({ folder }: Declaration, places: Places): readonly string[] {
  return folder !== undefined && places.folders.includes(folder) ? [folder] : places.folders;
}

/** A record does not say which folder was open, but a project's config is at most three levels down in it. */
export function likelyFoldersOf({ file, project }: Subject): string[] {
  return project === undefined ? [dirname(file), dirname(dirname(file)), dirname(dirname(dirname(file)))] : [project];
}

export function expandHome(path: string, home: string): string {
  return path.replace(/^~(?=$|[\\/])/, () => home);
}

export interface WorkspaceSetting {
  readonly file: string;
  readonly values: readonly Json[];
}

/** What each of the workspace's settings files says of a VS Code setting, the strongest file first. */
export function workspaceSettings(key: string, places: Places, folders: readonly string[]): WorkspaceSetting[] {
  const { reader, paths, workspace } = places;
  const files = folders.map((folder) => ({ file: paths.join(folder, '.vscode/settings.json'), path: [] as string[] }));
  if (workspace.file) files.push({ file: workspace.file, path: ['settings'] });
  return files.map(({ file, path }) => ({ file, values: settingValues(valueAt(reader.value(file), path), key) }));
}

/** A dotted key may be written flat, nested, or partly each way. */
export function settingValues(settings: Json | undefined, key: string): Json[] {
  return entriesAt(settings).flatMap(([name, value = null]) => {
    if (name === key) return [value];
    return key.startsWith(`${name}.`) ? settingValues(value, key.slice(name.length + 1)) : [];
  });
}
