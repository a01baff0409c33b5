import type { Json } from '../../base/json';
import { keyAt, quoted, type Rule } from '../rule';
import { settingsOf } from '../settings';
import { sharingOf } from '../sharing';
import { toolApprovalsOf } from '../tool-approval';

/** Each client's switch for "never ask", and the value that turns it on. */
const switches = new Map<string, Json>([
  ['chat.tools.autoApprove', true],
  ['chat.tools.global.autoApprove', true],
  ['permissions.defaultMode', 'bypassPermissions'],
  ['claudeCode.initialPermissionMode', 'bypassPermissions'],
  ['approval_policy', 'never'],
  ['agent.always_allow_tool_actions', true],
  ['permission', 'allow'],
  ['permission.*', 'allow'],
]);

export const blanketAutoApproval: Rule = {
  id: 'blanket-auto-approval',
  title: 'Every tool runs without a question',
  remedy: 'Approve single, read-only tools by name, and leave the others to ask.',
  checkServer({ declaration, isFromWorkspace }, report) {
    for (const { key, tools } of toolApprovalsOf(declaration.entry)) {
      if (tools !== 'all') continue;
      const message = `${isFromWorkspace ? 'The repository' : 'This'} lets every tool of the server run without asking you, including tools that it adds later.`;
      report(isFromWorkspace ? 'high' : 'medium', keyAt(key), message);
    }
  },
  checkFile(file, report, { machine }) {
    for (const { name, value, path } of settingsOf(file)) {
      if (switches.get(name) === value) {
        const severity = sharingOf(file, machine) === 'personal' ? 'medium' : 'high';
        report(
          severity,
          keyAt(...path),
          `${quoted(name)} lets every tool run without asking, so injected text can act unseen.`,
        );
      } else if (name === 'enableAllProjectMcpServers' && value === true && sharingOf(file, machine) === 'personal') {
        report(
          'medium',
          keyAt(...path),
          'Claude Code starts every server that a project declares, present and future, without asking.',
        );
      }
    }
  },
};
