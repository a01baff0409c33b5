import { clientLabels } from '../../clients';
import { keyAt, type Rule } from '../rule';

export const ignoredDisabled: Rule = {
  id: 'ignored-disabled',
  title: 'Looks turned off, but still starts',
  remedy: 'Remove the entry, or deny the server with "mcp-latch deny".',
  checkServer(server, report) {
    const { disabled, enabled } = server.declaration.entry;
    if (disabled !== true && enabled !== false) return;
    const used = [...(disabled === true ? ['disabled'] : []), ...(enabled === false ? ['enabled'] : [])];
    const ignoring = server.clients
      .filter(({ offSwitch }) => offSwitch && !used.includes(offSwitch))
      .map(({ id }) => id);
    const [key = ''] = used;
    if (ignoring.length > 0)
      report('medium', keyAt(key), `The server still starts in ${clientLabels(ignoring)}, where "${key}" is ignored.`);
  },
};
