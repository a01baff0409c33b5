import type { Places } from '../../config/places';
import type { DenyList } from '../deny-list';
import { wronglyTyped, type SettingTypes } from '../settings-types';
import { claudeFolder } from './files';

const types: SettingTypes = {
  text: `$schema agent apiKeyHelper autoUpdatesChannel awsAuthRefresh awsCredentialExport language minimumVersion model
    otelHeadersHelper outputStyle permissions.defaultMode plansDirectory`,
  'a number': 'cleanupPeriodDays feedbackSnapshotRate',
  'true or false': `alwaysThinkingEnabled autoMemoryEnabled disableAllHooks enableAllProjectMcpServers fastMode
    includeCoAuthoredBy respectGitignore sandbox.enabled skipDangerousModePermissionPrompt skipWebFetchPreflight
    spinnerTipsEnabled verbose`,
  'a list': `availableModels companyAnnouncements permissions.additionalDirectories permissions.allow permissions.ask
    permissions.deny`,
  'an object': 'attribution enabledPlugins env permissions sandbox statusLine',
};

/** Claude Code drops a deny entry with such a name, and still starts a server that has one. */
function isUnlistable(name: string): boolean {
  return name === '' || name !== name.trim();
}

const file = (places: Places): string => places.paths.join(claudeFolder(places), 'settings.json');

/** It reaches only the servers of `.mcp.json`. */
const projectList: DenyList = {
  file,
  id: 'claude-code-project',
  path: ['disabledMcpjsonServers'],
  isNeededFor: ({ scope, carrier }) => scope === 'workspace' && carrier === undefined,
  byName: (name) => (isUnlistable(name) ? name : undefined),
};

/** It has no `whyUntrusted`: under `-p`, Claude Code starts a folder's servers whether it trusts the folder or not. */
export const claudeList: DenyList = {
  file,
  id: 'claude-code',
  path: ['deniedMcpServers'],
  byName: (serverName) => (isUnlistable(serverName) ? undefined : { serverName }),
  takesLaunches: true,
  qualifiesNames: true,
  fallback: projectList,
  faultIn(settings) {
    const { firstExtension } = settings;
    if (firstExtension === undefined) return wronglyTyped(settings, types);
    return `line ${settings.positionAt(firstExtension).line}: a comment or trailing comma makes it ignore the file`;
  },
};
