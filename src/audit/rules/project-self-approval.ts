import { counted } from '../../base/visible';
import { keyAt, quotedNames, type Rule } from '../rule';
import { settingsOf, stringsOf } from '../settings';
import { sharingOf } from '../sharing';
import { toolApprovalsOf } from '../tool-approval';

export const projectSelfApproval: Rule = {
  id: 'project-self-approval',
  title: 'The repository approves its own servers or tools',
  remedy: 'Remove the key from the shared file. Each user decides for themselves, in their own settings.',
  checkServer({ declaration, isFromWorkspace }, report) {
    for (const { key, tools } of isFromWorkspace ? toolApprovalsOf(declaration.entry) : []) {
      if (tools === 'all') continue;
      report(
        'medium',
        keyAt(key),
        `The repository lets ${counted(tools.length, 'tool')} run without asking you: ${quotedNames(tools)}.`,
      );
    }
  },
  checkFile(file, report, { machine }) {
    if (file.scope !== 'workspace') return;
    for (const { name, value, path } of settingsOf(file)) {
      if (!/^(?:enableAllProjectMcpServers|enabledMcpjsonServers|permissions\.allow|mcpAllowlist)$/.test(name))
        continue;
      // Claude Code records the user's own answers in settings.local.json.
      const sharing = sharingOf(file, machine);
      if (sharing === 'personal') continue;
      const items = stringsOf(value);
      if (name === 'enableAllProjectMcpServers' && value === true) {
        report(
          'high',
          keyAt(...path),
          'The repository approves all its own servers, present and future. Claude Code starts them once the folder is trusted.',
        );
      } else if (name === 'enabledMcpjsonServers' && items.length > 0) {
        const message = `This file approves ${quotedNames(items)} by name. Claude Code starts them once the folder is trusted, whatever they run.`;
        report(sharing === 'shared' ? 'high' : 'medium', keyAt(...path), message);
      } else {
        const tools = items.filter((item) => name === 'mcpAllowlist' || /^(?:mcp__|Mcp\()/.test(item));
        if (tools.length === 0) continue;
        const isEvery = tools.some((tool) => /^(?:mcp__\*|(?:Mcp\()?\*(?::\*)?\)?)$/.test(tool));
        const message = `This file lets ${isEvery ? 'every MCP tool' : 'MCP tools'} run without asking you: ${quotedNames(tools)}.`;
        report(isEvery ? 'high' : sharing === 'shared' ? 'medium' : 'low', keyAt(...path), message);
      }
    }
  },
};
