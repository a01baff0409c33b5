import { serverFile, serversAt } from '../../config/sections';
import type { Client } from '../client';

const mcpConfig = { sections: serverFile('mcpServers') };
const config = { isSettings: true, sections: serversAt('mcpServers') };

export const windsurf: Client = {
  id: 'windsurf',
  label: 'Windsurf / Devin',
  variables: ['env', 'file'],
  offSwitch: 'disabled',
  importedAs: ['windsurf'],
  sources(places) {
    const { paths } = places;
    const devin = places.machine.platform === 'win32' ? places.appData('devin') : places.xdgConfig('devin');
    const projects = places.repositoryFolders();
    const codeium = ['windsurf', 'windsurf-next', '.'].map((build) => places.home('.codeium', build));
    return [
      ...places.inFolders('.devin/mcp_config.json', mcpConfig, projects),
      ...places.inFolders('.devin/mcp_config.local.json', mcpConfig, projects),
      ...places.inFolders('.devin/config.json', config, projects),
      ...places.inFolders('.devin/config.local.json', config, projects),
      ...places.ofUser(
        [devin, ...codeium].map((folder) => paths.join(folder, 'mcp_config.json')),
        mcpConfig,
      ),
      ...places.ofUser([paths.join(devin, 'config.json')], config),
    ];
  },
};
