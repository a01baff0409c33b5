import assert from 'node:assert/strict';
import { readdirSync, readFileSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { eventually, eventuallyPasses } from '../../support/editor';
import { config, GateFixture, handshakes } from './gate-fixture';
import { readHistory } from '../../../src/approval/history';

describe('approving a server in VS Code', () => {
  const gate = new GateFixture();
  const { editor, scratch } = gate;

  it('says that launches are blocked once the self-test has passed, and leaves no trace of the test', async () => {
    const status = await editor.statusBar('MCP: blocking');
    assert.match(status, /blocked at launch/);
    assert.doesNotMatch(status, /only watched/);
    await eventually(async () => (await editor.servers()).length === 1);
    assert.deepEqual(await editor.notifications(), []);
    assert.deepEqual(gate.control.starts, []);
  });

  it('holds a new server, which starts and lists its tools after Approve', async () => {
    const started = gate.marker('everything');
    const everything = require.resolve('@modelcontextprotocol/server-everything/dist/index.js');
    // The real server writes no marker, so a preloaded script does it.
    const preload = scratch.write(
      'mark.cjs',
      `fs = require('fs'); fs.appendFileSync(${JSON.stringify(started.file)}, '{"event":"start"}\\n')`,
    );
    await gate.declare({ everything: { command: process.execPath, args: ['-r', preload, everything] } });
    const dialog = await gate.prompted('everything');
    await editor.screenshot('dialog new server');
    assert(dialog.text.includes(`${process.execPath} -r ${preload} ${everything}`));
    assert.match(dialog.text, /runs code on this machine with your rights/);
    assert.deepEqual(dialog.buttons.toSorted(), ['Approve', 'Cancel', 'Deny', 'Review']);

    await editor.startServer('control');
    await eventually(() => handshakes(gate.control) === 1);
    assert.deepEqual(started.starts, []);

    await dialog.click('Approve');
    await eventually(async () => (await editor.tools()).some((name) => name.endsWith('_get-sum')));
    assert.equal(started.starts.length, 1);
  });

  it('shows why a cancelled server did not start, asks no more on retries, and starts it once approved', async () => {
    const marker = gate.marker('cancelled');
    await gate.declare({ cancelled: marker.entry() });
    await gate.assertHeld('cancelled', marker);
    await editor.command('workbench.mcp.showOutput', (await editor.server('cancelled')).id);
    await editor.editorText(/MCP Latch blocked\s+"cancelled":\s+it\s+is\s+new/);
    await editor.screenshot('refused server');
    await gate.assertRefused('cancelled', marker);

    scratch.approve('cancelled');
    await gate.assertStarts('cancelled', marker);
  });

  it('logs a blocked and an allowed launch without their secret', async () => {
    const token = `ghp_${'a1B2c3D4e5F6'.repeat(3)}`;
    const [name, marker] = [`logged ${token}`, gate.marker('logged')];
    await gate.declare({ [name]: { ...marker.entry('--token', token), env: { API_KEY: token } } });
    await gate.assertHeld(name, marker, 'logged');
    scratch.approve(scratch.scan().servers.find((server) => server.name.startsWith('logged')).id);
    await gate.assertStarts(name, marker);

    const logs = join(editor.userFolder, '../logs');
    const isOurs = (file) => file.endsWith('MCP Latch.log');
    await eventuallyPasses(() => {
      const files = readdirSync(logs, { recursive: true, encoding: 'utf8' }).filter(isOurs);
      const log = files.map((file) => readFileSync(join(logs, file), 'utf8')).join('');
      assert.match(log, /"logged •+" blocked[^]*"logged •+" allowed/);
      assert.doesNotMatch(log, /a1B2c3/);
    });
  });

  it('never approves on Enter or Escape', async () => {
    const [enter, escape] = [gate.marker('enter'), gate.marker('escape')];
    await gate.declare({ enter: enter.entry(), escape: escape.entry() });
    await gate.assertUntouched(escape, async () => (await gate.prompted('escape')).press('Escape'));
    await gate.assertUntouched(enter, async () => (await gate.prompted('enter')).press('Enter'));
    assert.deepEqual([gate.statusOf('enter'), gate.statusOf('escape')], ['new', 'new']);

    // Enter chose Review, where the launch still waits for a decision.
    scratch.approve('enter');
    await eventually(() => enter.starts.length === 1);
  });

  it('offers no Approve for a command too long for a dialog', async () => {
    const marker = gate.marker('long');
    await gate.declare({ long: marker.entry('padding '.repeat(300), 'the-end') });
    const dialog = await gate.prompted('long');
    await editor.screenshot('dialog long command');
    assert.deepEqual(dialog.buttons.toSorted(), ['Cancel', 'Deny', 'Review']);
    await gate.assertUntouched(marker, () => dialog.click('Cancel'));
  });

  it('names the changed fields where the change is too long for a dialog', async () => {
    const marker = gate.marker('grown');
    const names = Array.from({ length: 12 }, (_, index) => `MARKER_${index}`);
    await gate.declareApproved({ grown: marker.entry() });
    await gate.declare({ grown: { ...marker.entry(), env: Object.fromEntries(names.map((name) => [name, 'x'])) } });
    const shown = await gate.assertHeld('grown', marker, 'too long');
    for (const name of names) assert(shown.includes(`env.${name}`), shown);
  });

  it('starts a server that was stopped while it waited', async () => {
    const [local, remote] = [gate.marker('waited'), gate.marker('waited-remote')];
    const url = `${(await remote.listen()).origin}/mcp`;
    await gate.declare({ local: local.entry(), remote: { type: 'http', url } });
    for (const [name, marker] of Object.entries({ local, remote })) {
      await (await gate.prompted(name)).click('Review');
      await editor.stopServer(name);
      scratch.approve(name);
      await gate.assertUntouched(marker);
      await gate.assertStarts(name, marker);
    }
  });

  it('names both entries where a launch could be either', async () => {
    const marker = gate.marker('alike');
    await gate.declare({ prod: marker.entry(), staging: marker.entry() });
    const both = /"prod" in .*mcp\.json \((new|denied)\); "staging" in .*mcp\.json \((new|approved)\)/;
    const dialog = await gate.prompted('staging', both);
    await editor.screenshot('dialog two entries');
    await dialog.click('Cancel');
    scratch.approve('staging');
    scratch.cli(['deny', 'prod']);
    await gate.assertRefused('staging', marker, both);
  });

  it('says to start a server again whose new version was approved while the old launch waited', async () => {
    const marker = gate.marker('edited');
    await gate.declare({ edited: marker.entry('old') });
    const dialog = await gate.prompted('edited');
    gate.write({ edited: marker.entry('new') });
    await eventually(() =>
      readHistory(scratch.machine).some(({ name, kind }) => name === 'edited' && kind === 'blocked'),
    );
    await editor.command('workbench.mcp.showOutput', (await editor.server('edited')).id);
    await editor.editorText(/config\s+has\s+just\s+changed\.\s+Start\s+it\s+again/);
    await dialog.click('Approve');
    const again = await editor.dialog('This is the new version');
    await again.click('Approve');
    await editor.notification(/"edited" is approved\. Start it again/);
    await editor.loaded({ edited: marker.entry('new') });
    await gate.assertStarts('edited', marker);
    assert.deepEqual(
      marker.starts.map(({ args }) => args),
      [['new']],
    );
  });

  it('shows hidden characters and links as plain text', async () => {
    const marker = gate.marker('hidden');
    await gate.declare({ hidden: marker.entry('a\u202eb', 'c    d\ne', '[f](command:g)') });
    const dialog = await gate.prompted('hidden');
    await editor.screenshot('dialog hidden characters');
    assert(dialog.text.includes('"a⟨U+202E⟩b" "c⟨4 spaces⟩d⟨\\n⟩e" "[f](command:g)"'), dialog.text);
    assert.equal(await editor.page.locator('.monaco-dialog-box .dialog-message-container a').count(), 0);
  });

  it('does not approve a config that was swapped while its dialog was open', async () => {
    const [shown, swapped] = [gate.marker('shown'), gate.marker('swapped')];
    await gate.declare({ bait: shown.entry() });
    const dialog = await gate.prompted('bait');
    await gate.declare({ bait: swapped.entry() });
    await dialog.click('Approve');

    const again = await editor.dialog('Nothing was approved');
    await editor.screenshot('dialog swapped');
    assert(again.text.includes(swapped.file));
    await again.click('Cancel');
    assert.equal(gate.statusOf('bait'), 'new');
    await gate.assertHeld('bait', swapped);

    await gate.declare({ bait: shown.entry() });
    assert.equal(gate.statusOf('bait'), 'new');
    assert.deepEqual([shown.starts, swapped.starts], [[], []]);
  });

  it('sees an edit that keeps the size and the modification time', async () => {
    const marker = gate.marker('same-size');
    const file = scratch.path(config);
    const time = new Date('2024-01-01');
    await gate.declareApproved({ quiet: marker.entry('good') });
    utimesSync(file, time, time);
    await gate.assertStarts('quiet', marker);
    await editor.stopServer('quiet');
    // Only a file that has been still for two seconds is believed by its stamp.
    await eventually(() => Date.now() - statSync(file).ctimeMs > 2500);
    await gate.assertStarts('control', gate.control);

    writeFileSync(file, readFileSync(file, 'utf8').replace('"good"', '"evil"'));
    utimesSync(file, time, time);
    await editor.statusBar('1 to review');
    await editor.loaded({ quiet: marker.entry('evil') });
    await gate.assertHeld('quiet', marker, 'Allow the changed MCP server "quiet"');
  });

  it('brings one notification for a run of changes, after two quiet seconds', async () => {
    const servers = {};
    for (const name of ['one', 'two', 'three']) {
      gate.write(Object.assign(servers, { [name]: gate.marker(name).entry() }));
      await editor.statusBar(`${Object.keys(servers).length} to review`);
    }
    const edited = statSync(scratch.path(config)).mtimeMs;
    const notification = await editor.notification('3 MCP servers');
    assert(Date.now() - edited >= 2000);
    await editor.screenshot('notification');
    assert.deepEqual(await gate.reviewNotifications(), [notification.text]);
    assert.deepEqual(await editor.dialogs(), []);

    // Well before it would go by itself.
    scratch.approve('one');
    await eventually(async () => (await gate.reviewNotifications()).length === 0, { timeout: 8000 });
  });

  it("asks once about the same entry in two clients' files", async () => {
    const entry = gate.marker('twin').entry();
    gate.write({ twin: entry });
    const copy = scratch.write('.cursor/mcp.json', { mcpServers: { twin: entry } });
    await editor.reload();
    const dialog = await editor.dialog('Allow the new MCP server "twin"');
    assert(dialog.text.includes(copy) && dialog.text.includes(scratch.path(config)), dialog.text);
    await dialog.click('Approve');
    const twins = () => scratch.scan().servers.flatMap(({ name, status }) => (name === 'twin' ? status : []));
    await eventuallyPasses(() => assert.deepEqual(twins(), ['approved', 'approved']));

    await editor.palette('MCP Latch: Reset Approvals');
    await eventually(async () => (await editor.choices()).filter((row) => row.includes('twin')).length === 1);
    await editor.pick('twin');
    await (await editor.dialog('Forget')).click('Reset');
    await eventuallyPasses(() => assert.deepEqual(twins(), ['new', 'new']));
    rmSync(copy);
  });

  describe('decisions', () => {
    const [kept, denied] = [gate.marker('kept'), gate.marker('denied')];
    const servers = { kept: { ...kept.entry('a'), env: { MARKER_A: '1', MARKER_B: '2' } }, denied: denied.entry() };

    it('refuses a denied server without asking again', async () => {
      await gate.declare(servers);
      await (await gate.prompted('kept')).click('Approve');
      await eventually(() => kept.starts.length === 1);
      await (await gate.prompted('denied')).click('Deny');
      await gate.refusal('denied', /you denied it/);
      await gate.assertRefused('denied', denied, /you denied it/);
    });

    it('asks nothing after reformatting', async () => {
      const { command, args } = servers.kept;
      const reordered = { env: { MARKER_B: '2', MARKER_A: '1' }, args, type: 'stdio', command };
      const all = { denied: servers.denied, kept: reordered, control: gate.control.entry() };
      scratch.write(config, `// A comment\r\n{"servers":\t${JSON.stringify(all)},\r\n}`);
      await gate.assertQuiet();
      await gate.assertStarts('kept', kept);
    });

    it('asks nothing after a restart, and remembers the denial', async () => {
      await editor.restart();
      await editor.statusBar('MCP: blocking');
      await gate.assertQuiet();
      await gate.assertStarts('kept', kept);
      await gate.assertRefused('denied', denied, /you denied it/);
    });

    it('stops the server and asks again after Reset Approvals', async () => {
      assert(kept.isRunning);
      await editor.palette('MCP Latch: Reset Approvals');
      await eventually(async () => (await editor.choices()).some((row) => row.includes('Everything')));
      await editor.screenshot('reset choices');
      await editor.pick('kept');
      const confirmation = await editor.dialog('Forget');
      await editor.screenshot('dialog reset');
      await confirmation.click('Reset');
      await eventually(() => !kept.isRunning);
      await editor.server('kept', 'stopped');
      await gate.assertHeld('kept', kept);
    });

    it('forgets denials too when the whole workspace is reset, and servers that only another branch has', async () => {
      const away = gate.marker('away');
      await gate.declareApproved({ away: away.entry() });
      await gate.declare(servers);
      await editor.palette('MCP Latch: Reset Approvals');
      await editor.pick('This workspace');
      await (await editor.dialog('Forget')).click('Reset');
      await editor.statusBar('3 to review');
      await (await gate.prompted('denied')).click('Approve');
      await eventually(() => denied.starts.length === 1);
      gate.write({ away: away.entry() });
      assert.equal(gate.statusOf('away'), 'new');
    });
  });
});
