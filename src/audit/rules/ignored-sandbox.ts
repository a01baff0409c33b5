import { clientLabels } from '../../clients';
import { keyAt, type Rule } from '../rule';

export const ignoredSandbox: Rule = {
  id: 'ignored-sandbox',
  title: 'The sandbox setting has no effect',
  remedy: 'Do not rely on the setting here. Confine the server with "mcp-latch protect" or a container.',
  checkServer(server, report) {
    const { entry, launch } = server.declaration;
    if (entry.sandboxEnabled !== true && entry.sandbox === undefined) return;
    const target = keyAt(entry.sandboxEnabled === true ? 'sandboxEnabled' : 'sandbox');
    const ignoring = server.clients.filter(({ sandboxes }) => !sandboxes).map(({ id }) => id);
    if (ignoring.length > 0)
      report(
        'medium',
        target,
        `The server runs unconfined in ${clientLabels(ignoring)}, where this setting is ignored.`,
      );
    else if (launch.transport !== 'stdio')
      report('low', target, 'Only a local server can be sandboxed, and this one is remote.');
    else if (server.discovery.machine.platform === 'win32' || server.declaration.elsewhere === 'Windows')
      report('medium', target, 'VS Code has no sandbox on Windows, so the server runs unconfined.');
    else if (entry.sandboxEnabled !== true && entry.sandbox !== false)
      report('medium', target, 'These rules apply only with "sandboxEnabled": true, so the server runs unconfined.');
  },
};
