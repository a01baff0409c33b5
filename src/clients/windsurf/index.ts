import { mcpServersFile, serversAt } from '../../config/sections';
import type { Client } from '../client';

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
      ...places.inFolders('.devin/mcp_config.json', mcpServersFile, projects),
      ...places.inFolders('.devin/mcp_config.local.json', mcpServersFile, projects),
      ...places.inFolders('.devin/config.json', config, projects),
      ...places.inFolders('.devin/config.local.json', config, projects),
      ...[devin, ...codeium].flatMap((it) => places.ofUser([paths.join(it, 'mcp_config.json')], mcpServersFile)),
      ...places.ofUser([paths.join(devin, 'config.json')], config),
    ];
  },
};
