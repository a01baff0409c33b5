import { canonicalPath } from '../base/files';
import type { Places } from './places';

/** The `User` folder of each build of VS Code and of each kind of remote host. */
export function editorUserFolders(places: Places): readonly string[] {
  return places.once(editorUserFolders, () => findUserFolders(places));
}

/** A path in the global storage of each editor that runs VS Code extensions. */
export function extensionStorage(places: Places, path: string): string[] {
  const forks = ['Cursor', 'Windsurf'].map((fork) => places.appData(fork, 'User'));
  return [...editorUserFolders(places), ...forks].map((user) => places.paths.join(user, 'globalStorage', path));
}

function findUserFolders(places: Places): string[] {
  const { editorUserFolder } = places.workspace;
  const portable = places.movedBy('VSCODE_PORTABLE');
  const folders = [
    ...['Code', 'Code - Insiders', 'VSCodium'].map((build) => places.appData(build, 'User')),
    ...['.vscode-server', '.vscode-server-insiders', '.vscode-remote'].map((host) => places.home(host, 'data/User')),
    places.paths.join(places.movedBy('XDG_DATA_HOME') ?? places.home('.local/share'), 'code-server/User'),
    ...(portable === undefined ? [] : [places.paths.join(portable, 'user-data/User')]),
  ];
  const isKnown =
    editorUserFolder === undefined || folders.map(canonicalPath).includes(canonicalPath(editorUserFolder));
  return isKnown ? folders : [...folders, canonicalPath(editorUserFolder)];
}
