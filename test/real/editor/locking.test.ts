import assert from 'node:assert/strict';
import { join } from 'node:path';
import { eventually, eventuallyPasses } from '../../support/editor';
import { managers, Registry } from '../../support/registry';
import { installTimeout } from '../../support/tools';
import { codeOf, isRefused, longAgo, loseDownloads, publishFirst, publishNext } from '../locking/user';
import { PanelView } from '../panel/panel';
import { GateFixture, handshakes } from './gate-fixture';

describe('locked packages in VS Code', () => {
  const gate = new GateFixture();
  const { editor, scratch } = gate;
  const registry = new Registry(scratch);
  const panel = new PanelView(editor);
  const servers = [
    { ecosystem: 'npm', name: 'nodesrv', command: 'npx', args: ['-y', 'nodesrv@latest'] },
    { ecosystem: 'pypi', name: 'pysrv', command: 'uvx', args: ['pysrv@latest'] },
  ] as const;
  const entryOf = ({ name, command, args }) => ({ command, args: [...args, gate.marker(name).file] });
  let entries: Record<string, object>;
  async function runs(name: string) {
    await gate.assertStarts(name, gate.marker(name));
    return codeOf(gate.marker(name));
  }

  before(async function () {
    this.timeout(installTimeout);
    // The editor takes PATH from a login shell.
    const uvx = join(managers.uv(), 'uvx');
    entries = { nodesrv: entryOf(servers[0]), pysrv: entryOf({ ...servers[1], command: uvx }) };
    await registry.open();
    for (const { ecosystem, name } of servers) publishFirst(registry, ecosystem, name);
  });

  it('says in the dialog that approving locks, and then runs neither a new release nor a new dependency', async () => {
    await gate.declare({ nodesrv: { ...entries.nodesrv, env: { MARKER_OWN: 'own', NODE_OPTIONS: '--title=own' } } });
    const dialog = await gate.prompted('nodesrv');
    assert.match(dialog.text, /Approving locks its package and dependencies to today's releases/);
    await dialog.click('Approve');
    await eventually(() => handshakes(gate.marker('nodesrv')) === 1);
    assert.equal(gate.marker('nodesrv').starts[0].env.MARKER_OWN, 'own');
    await editor.stopServer('nodesrv');
    await eventually(() => !gate.marker('nodesrv').isRunning);

    await gate.declareApproved(entries);
    for (const { ecosystem, name } of servers) publishNext(registry, ecosystem, name);
    for (const { name } of servers) assert.equal(await runs(name), '1.0.0 1.0.0');
  });

  it('shows a newer release as a badge, takes it with one click, and goes back with one', async () => {
    await panel.open();
    for (const { name } of servers) {
      await panel.list();
      await eventuallyPasses(async () => assert.match(await panel.row(name).innerText(), /locked 1\.0\.0/));
      await panel.server(name);
      await panel.click('Check for Updates');
      await panel.shows(/1\.0\.0 → 1\.1\.0\s+Published less than an hour ago/);
      await editor.screenshot(`locking-update-${name}`);
      await panel.list();
      assert.match(await panel.row(name).innerText(), /1\.0\.0 → 1\.1\.0/);
      await editor.screenshot('locking-list');
      assert.equal(await runs(name), '1.0.0 1.0.0');

      await panel.server(name);
      await panel.click('Update');
      await panel.shows(/Locked to 1\.1\.0/);
      assert.equal(await runs(name), '1.1.0 1.1.0');
      await panel.click('Go Back to 1.0.0');
      await panel.shows(/Locked to 1\.0\.0/);
      assert.equal(await runs(name), '1.0.0 1.0.0');
    }
  });

  it('does not start a tarball that was published again', async () => {
    for (const { name } of servers) await editor.stopServer(name);
    loseDownloads(scratch);
    for (const { ecosystem, name } of servers) {
      registry.publishServer(ecosystem, name, '1.0.0', { variant: '-republished' });
      await gate.assertUntouched(gate.marker(name), async () => {
        await editor.startServer(name);
        await eventually(() => isRefused(scratch, name));
        await editor.server(name, 'error');
      });
    }
  });

  it('follows new releases when that is ticked', async () => {
    await panel.server('nodesrv');
    await panel.checkbox('Follow new releases without asking').click();
    await panel.shows(/Not locked: it follows new releases/);
    publishNext(registry, 'npm', 'nodesrv', '1.2.0');
    assert.equal(await runs('nodesrv'), '1.2.0 1.2.0');
  });

  it('brings a notification when the locked release is known to be unsafe', async () => {
    registry.publishLibrary('npm', 'mcp-remote', '1.0.0', { time: longAgo });
    registry.publishServer('npm', 'mcp-remote', '0.1.10', { time: longAgo });
    await gate.declareApproved({ remote: entryOf({ name: 'remote', command: 'npx', args: ['-y', 'mcp-remote'] }) });
    await runs('remote');
    await eventually(async () => (await editor.notifications()).some((text) => /0\.1\.10.*CVE-2025-6514/.test(text)));
  });

  it('is installed once when two windows start it together', async () => {
    publishFirst(registry, 'npm', 'shared');
    const marker = gate.marker('shared');
    const shared = entryOf({ name: 'shared', command: 'npx', args: ['-y', 'shared'] });
    scratch.write(`${editor.userFolder}/mcp.json`, { servers: { shared } });
    scratch.approve('shared');
    await editor.reload();

    const other = await editor.newWindow(scratch.folder('other'));
    await Promise.all([editor, other].map((window) => window.startServer(editor.userServerId('shared'))));
    await eventually(() => handshakes(marker) === 2);
    assert.equal(registry.requests.filter((line) => line.includes('shared-1.0.0.tgz')).length, 1);
  });
});
