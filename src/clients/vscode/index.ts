import { canonicalPath } from '../../base/files';
import { isObject, valueAt, type JsonObject, type JsonPath } from '../../base/json';
import { editorUserFolders } from '../../config/editor-folders';
import type { Places } from '../../config/places';
import { bareMap, misplaced, serversAt, serversFile } from '../../config/sections';
import type { Section, Source } from '../../config/source';
import type { Client } from '../client';
import { vscodeDenyList } from './deny-list';

function inSettings(root: JsonObject, parent: JsonPath): Section[] {
  const settings = valueAt(root, parent);
  const inputs = [
    [...parent, 'mcp', 'inputs'],
    [...parent, 'mcp.inputs'],
  ];
  // VS Code splits a key at its dots, so "mcp.servers.a.command" declares a server or alters one.
  const dotted = Object.keys(isObject(settings) ? settings : {}).filter((key) => /^mcp\.(servers|inputs)\./.test(key));
  return [
    { path: [...parent, 'mcp', 'servers'], inputs },
    { path: [...parent, 'mcp.servers'], inputs },
    ...dotted.map((key) => ({
      path: [...parent, key],
      refusal: 'a dotted key reaches into "mcp"; write it as nested objects',
    })),
    ...misplaced([...parent, 'mcp']),
    ...misplaced(parent),
  ];
}

const sharedFile = (root: JsonObject): Section[] => [...serversAt('mcpServers')(), ...bareMap(root)];
const settingsJson = { isSettings: true, sections: (root: JsonObject) => inSettings(root, []) };
const workspaceFile = {
  isSettings: true,
  sections: (root: JsonObject) => [...inSettings(root, ['settings']), ...inSettings(root, [])],
};
export const containerSettings = ['customizations', 'vscode', 'settings'];
const devContainer = {
  isSettings: true,
  sections: (root: JsonObject) => [
    ...inSettings(root, ['customizations', 'vscode']),
    ...inSettings(root, containerSettings),
    ...misplaced(['customizations', 'mcp']),
  ],
};

export const vscodeClient: Client = {
  id: 'vscode',
  label: 'VS Code',
  variables: ['editor', 'env', 'input', 'config', 'command'],
  offSwitch: 'none',
  sandboxes: true,
  pins: { editorSettings: true },
  denyList: vscodeDenyList,
  policy: {
    names: ['vscode'],
    summary: "the value of VS Code's ChatAllowedMcpServers policy",
    render: (allowed) => ({ ChatAllowedMcpServers: allowed }),
  },
  sources: (places) => [
    ...places.inFolders('.vscode/mcp.json', serversFile),
    ...places.inFolders('.mcp.json', { sections: sharedFile }),
    ...places.inFolders('.vscode/settings.json', settingsJson),
    ...workspaceFiles(places),
    ...places.folders.flatMap((folder) => devContainers(places, folder)),
    ...editorUserFolders(places).flatMap((user) => userFiles(places, user)),
  ],
};

function workspaceFiles(places: Places): Source[] {
  const { paths, workspace } = places;
  // VS Code reads only the one that is open, so a huge folder need not be searched to its end for others.
  const files = places.folders.flatMap((folder) => places.list(folder, /\.code-workspace$/i, { mayStopEarly: true }));
  if (workspace.file)
    files.push(paths.join(canonicalPath(paths.dirname(workspace.file)), paths.basename(workspace.file)));
  return files.map((file) => ({ ...workspaceFile, file, scope: 'workspace' }));
}

function devContainers(places: Places, folder: string): Source[] {
  const base = places.paths.join(folder, '.devcontainer');
  const nested = [base, ...places.list(base)].map((parent) => places.paths.join(parent, 'devcontainer.json'));
  return [`${base}.json`, ...nested].map((file) => ({ ...devContainer, file, scope: 'workspace', folder }));
}

function userFiles(places: Places, user: string): Source[] {
  const { paths } = places;
  const profiles = [user, ...places.list(paths.join(user, 'profiles'))];
  return [
    ...profiles.flatMap((profile): Source[] => [
      { ...serversFile, file: paths.join(profile, 'mcp.json'), scope: 'user' },
      { ...settingsJson, file: paths.join(profile, 'settings.json'), scope: 'user' },
    ]),
    { ...settingsJson, file: paths.join(user, '../Machine/settings.json'), scope: 'user' },
  ];
}
