import { canonicalPath, isWithin } from '../../base/files';
import { itemsAt } from '../../base/json';
import type { Places } from '../../config/places';
import type { DenyList, EditorTraits, Whereabouts } from '../deny-list';
import { wronglyTyped, type SettingTypes } from '../settings-types';
import { whyUntrusted } from '../trust';
import { vscodeClient } from '../vscode';
import { copilotFolder } from './files';

const types: SettingTypes = {
  text: 'banner defaultMode logLevel model proxyUrl',
  'true or false': `autoUpdate bashEnv beep compactPaste copyOnSelect disableAllHooks experimental includeCoAuthoredBy
    mouse renderMarkdown respectGitignore screenReader stream streamerMode updateTerminalTitle`,
  'a list': 'allowedUrls companyAnnouncements deniedUrls powershellFlags',
  'a list of text': 'disabledMcpServers',
  'an object': 'customAgents enabledPlugins hooks ide statusLine',
};

export const copilotList: DenyList = {
  id: 'copilot-cli',

  path: ['disabledMcpServers'],
  file: (places) => places.paths.join(copilotFolder(places), 'settings.json'),

  whyUntrusted: (server, places, editor) =>
    isInAgentHost(server, editor) ? undefined : whyUntrusted(server, places, 'Copilot CLI', trusts),
  trustFiles,
  byName: (name) => name,
  faultIn: (settings) => wronglyTyped(settings, types),
};

/** VS Code's agent host reads `.mcp.json` on a Copilot runtime, and goes by the editor's trust. */
function isInAgentHost({ clients }: Whereabouts, editor: EditorTraits | undefined): boolean {
  return editor?.hasAgentHost === true && clients.includes(vscodeClient.id);
}

function trustFiles(places: Places): string[] {
  return ['config.json', 'settings.json'].map((name) => places.paths.join(copilotFolder(places), name));
}

function trusts(folder: string, places: Places): boolean {
  if (places.machine.env.COPILOT_ALLOW_ALL === 'true') return true;
  const trusted = trustFiles(places)
    .flatMap((file) => itemsAt(places.reader.value(file), 'trustedFolders'))
    .flatMap((path) => (typeof path === 'string' ? [canonicalPath(path)] : []));
  // Started in a trusted folder below, it reads this one's files too.
  return trusted.some((path) => isWithin(folder, path) || isWithin(path, folder));
}
