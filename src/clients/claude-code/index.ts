import { megabyte } from '../../base/files';
import type { JsonObject, JsonPath } from '../../base/json';
import { agentSources } from '../../config/agents';
import type { Places } from '../../config/places';
import { mcpServersFile, misplaced, projectsIn } from '../../config/sections';
import type { Section, Source } from '../../config/source';
import type { Client } from '../client';
import { claudeList } from './deny-list';
import { agentServers, claudeFolder, overridePlace, stateFileOf } from './files';
import { claudePlugins } from './plugins';
import { claudeTerminal } from './terminal';

const settings = { isSettings: true, sections: () => misplaced() };

export const claudeCode: Client = {
  id: 'claude-code',
  label: 'Claude Code',
  variables: ['braced', 'plugin'],
  offSwitch: 'none',
  strictJson: ['workspace', 'user', 'managed'],
  pins: { settingsEnv: ['.claude/settings.json', '.claude/settings.local.json'] },
  denyList: claudeList,
  terminal: claudeTerminal,
  overridePlace,
  policy: {
    names: ['claude-code', 'claude'],
    summary: "keys for Claude Code's managed-settings.json",
    keepsVariables: true,
    render: (allowedMcpServers) => ({ allowManagedMcpServersOnly: true, allowedMcpServers }),
  },
  sources(places) {
    const { paths, folders } = places;
    const settingsFiles = [
      ...places.inFolders('.claude/settings.json', settings, places.repositoryFolders()),
      ...places.inFolders('.claude/settings.local.json', settings, places.repositoryFolders()),
      ...places.ofUser([paths.join(claudeFolder(places), 'settings.json')], settings),
    ];
    const agents = { inProject: '.claude/agents', ofUser: paths.join(claudeFolder(places), 'agents'), files: /\.md$/i };
    return [
      ...places.inFolders('.mcp.json', mcpServersFile, places.foldersToTop()),
      ...settingsFiles,
      stateFile(places, stateFileOf(places)),
      stateFile(places, paths.join(claudeFolder(places), '.config.json')),
      { ...mcpServersFile, file: paths.join(managedFolder(places), 'managed-mcp.json'), scope: 'managed' },
      ...agentSources(
        places,
        { ...agents, projects: folders.flatMap((folder) => places.upToRepositoryOrTop(folder)) },
        () => [{ path: ['mcpServers'], members: agentServers }],
      ),
      ...claudePlugins(places, claudeFolder(places), settingsFiles),
    ];
  },
};

function managedFolder(places: Places): string {
  return places.perPlatform({
    linux: '/etc/claude-code',
    darwin: '/Library/Application Support/ClaudeCode',
    win32: 'C:\\Program Files\\ClaudeCode',
  });
}

/** Claude Code keeps its chat history in the same file as its servers, which is why the file grows so large. */
function stateFile(places: Places, file: string): Source {
  return {
    file,
    scope: 'user',
    isSettings: true,
    maxBytes: 256 * megabyte,
    keep: isAboutServers,
    sections: (root) => [{ path: ['mcpServers'] }, ...localSections(places, root)],
  };
}

function isAboutServers([top, , inProject]: JsonPath): boolean {
  return (
    top === 'mcpServers' || (top === 'projects' && (inProject === undefined || /mcp|trust/i.test(String(inProject))))
  );
}

/** One folder may be listed several times, as `c:/work`, `C:/work` and `C:\work`. */
function localSections(places: Places, root: JsonObject): Section[] {
  const spelling = (folder: string): string => {
    const resolved = places.paths.resolve(folder);
    return places.machine.platform === 'linux' ? resolved : resolved.toLowerCase();
  };
  const open = places.folders.flatMap((folder) => [
    ...places.upToRepositoryRoot(folder),
    places.repository(folder)?.mainRoot ?? folder,
  ]);
  const bySpelling = new Map(open.map((folder) => [spelling(folder), folder]));
  return projectsIn(root).flatMap((key) => {
    const project = bySpelling.get(spelling(key));
    return project === undefined ? [] : [{ path: ['projects', key, 'mcpServers'], project }];
  });
}
