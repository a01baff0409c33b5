import assert from 'node:assert/strict';
import { dirname } from 'node:path';
import { askHelper } from '../../../src/blocking/agent-host/helper';
import { isOwnHelper, ownHelper } from '../../../src/blocking/agent-host/registration';
import { installLauncher } from '../../../src/protection/installation';
import { cliPath, Scratch } from '../../support/scratch';

describe('policy copilot --helper', () => {
  const scratch = new Scratch();
  const request = JSON.stringify({ version: 1, session: { workingDirectory: scratch.project } });

  before(() => {
    scratch.write('.mcp.json', { mcpServers: { approved: { command: 'a' }, pending: { command: 'b' } } });
    scratch.approve('approved');
  });

  it('answers through the launcher, with next to no environment', async () => {
    const { machine, home } = scratch;
    installLauncher(machine, dirname(cliPath));
    const helper = ownHelper(machine, ['--editor', 'unknown']);
    const env = { HOME: home, USERPROFILE: home, SystemRoot: process.env.SystemRoot };
    assert.ok(isOwnHelper(helper));
    assert.deepEqual(await askHelper(helper, request, { ...machine, env }, scratch.project), {
      deniedMcpServers: [{ serverName: 'pending' }],
    });
  });

  it('allows no server, and still exits 0, for a request that it cannot read', () => {
    const { status, stdout } = scratch.cli(['policy', 'copilot', '--helper'], { input: '{' });
    assert.deepEqual([status, JSON.parse(stdout)], [0, { version: 1, managedSettings: { allowedMcpServers: [] } }]);
  });
});
