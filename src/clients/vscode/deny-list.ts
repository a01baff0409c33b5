import { valueAt } from '../../base/json';
import { referencesBelow } from '../../config/inputs';
import type { Declaration } from '../../config/model';
import type { DenyList } from '../deny-list';

export const vscodeDenyList: DenyList = {
  id: 'vscode',

  path: ['chat.mcp.deniedServers'],
  file: (places) =>
    places.paths.join(places.workspace.editorUserFolder ?? places.appData('Code/User'), 'settings.json'),
  isEditorSetting: true,
  // The gate can ask the user, where this list can only refuse.
  isNeededFor: (declaration, editor) => editor?.bypassesGate === true || whyGateIsBlind(declaration) !== undefined,
  byName: (serverName) => (serverName === '' ? undefined : { serverName }),
  takesLaunches: true,
};

/** What VS Code does for this entry before the gate can see it. */
export function whyGateIsBlind({ entry, inputs }: Declaration): string | undefined {
  const runsCommand =
    referencesBelow([entry, inputs]).some(({ syntax }) => syntax === 'command') ||
    inputs.some((input) => valueAt(input, ['type']) === 'command');
  return runsCommand ? 'VS Code runs the editor command in its entry before the launch.' : undefined;
}
