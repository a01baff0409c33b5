import assert from 'node:assert/strict';
import { existsSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { withLedger } from '../../../src/edits/ledger';
import { eventually, useEditor } from '../../support/editor';
import { notificationsAtRest } from '../../support/editor/quiet';
import { Marker } from '../../support/marker';
import { approversOf, pair } from '../../support/pairing';
import { badRecords, listApprover, recordFile, serverNamed, stranger } from '../../support/records';
import { Scratch } from '../../support/scratch';
import { PanelView } from '../panel/panel';

describe('approvers in a real editor', function () {
  this.bail(true);
  const scratch = new Scratch();
  const markers: Record<string, Marker> = {};
  const servers = {};
  const status = (name) => serverNamed(scratch, name).verdict.status;
  const hasDenyList = () => readFileSync(scratch.path('~/.claude/settings.json'), 'utf8').includes('deniedMcpServers');
  const write = () => scratch.write('.vscode/mcp.json', { servers });
  const add = (name) => (servers[name] = (markers[name] = new Marker(scratch, name)).entry());

  before(() => {
    add('first');
    write();
  });
  const editor = useEditor(scratch);
  const panel = new PanelView(editor);

  async function declare(name) {
    add(name);
    write();
    await editor.loaded({ [name]: servers[name] });
  }
  async function starts(name) {
    await editor.stopServer(name);
    const before = markers[name].starts.length;
    await editor.startServer(name);
    await eventually(() => markers[name].starts.length > before);
    await editor.server(name, 'running');
  }
  async function isHeld(name) {
    const before = markers[name].starts.length;
    await editor.startServer(name);
    const dialog = await editor.dialog(`"${name}"`);
    await dialog.click('Cancel');
    await editor.server(name, 'error');
    assert.equal(markers[name].starts.length, before);
    return dialog.text;
  }
  async function approveInDialog(name) {
    await declare(name);
    await editor.startServer(name);
    await (await editor.dialog(`"${name}"`)).click('Approve');
    await eventually(() => markers[name].starts.length === 1);
  }
  async function manage(...picks) {
    await editor.command('notifications.clearAll');
    await editor.begin('mcpLatch.manageApprovers');
    for (const text of picks) await editor.pick(text);
  }
  async function assertQuiet() {
    const notifications = await notificationsAtRest(editor, scratch);
    assert.deepEqual(await editor.dialogs(), []);
    assert.deepEqual(
      notifications.filter((text) => /approver/i.test(text)),
      [],
    );
  }
  async function forget(...names) {
    for (const name of names) {
      rmSync(recordFile(scratch, name), { force: true });
      delete servers[name];
    }
    write();
  }
  async function reinstall() {
    await editor.close();
    rmSync(join(scratch.root, 'editor/browser'), { recursive: true });
    await editor.start();
  }

  it('shows someone with one editor no prompt but the approval', async () => {
    await (await editor.dialog('"first"')).click('Approve');
    await eventually(() => status('first') === 'approved');
    assert.deepEqual(
      approversOf(scratch).approvers.map(({ kind }) => kind),
      ['editor'],
    );
    await assertQuiet();
    await editor.reload();
    await starts('first');
    await assertQuiet();
  });

  it('refuses a forged, an edited, a transplanted and a foreign-key record at launch', async () => {
    for (const kind of ['forged', 'edited', 'foreign']) add(kind);
    servers['transplanted'] = servers['first'];
    write();
    for (const [kind, plant] of Object.entries(badRecords)) plant(scratch, kind, 'first');
    await editor.loaded(servers);
    const startsBefore = markers.first.starts.length;
    for (const kind of ['forged', 'edited', 'transplanted']) {
      await editor.startServer(kind);
      await editor.server(kind, 'error');
    }
    assert.match(await isHeld('foreign'), /signed by a key that is not trusted/);
    assert.deepEqual([markers.forged.starts, markers.edited.starts], [[], []]);
    assert.equal(markers.first.starts.length, startsBefore);
    await forget('forged', 'edited', 'transplanted');
    await starts('first');
  });

  it('adopts no key that was written into the store, and says so', async () => {
    listApprover(scratch, stranger.key);
    await editor.notification('never accepted');
    await editor.screenshot('approvers stranger');
    await editor.startServer('foreign');
    await editor.server('foreign', 'error');
    await starts('first');
    assert.deepEqual(markers.foreign.starts, []);
  });

  it('honours that key once the user has compared its code', async () => {
    await manage();
    await eventually(async () => (await editor.choices()).length > 0);
    await editor.screenshot('approvers menu');
    await editor.pick('Never accepted');
    await editor.pick('Trust…');
    const dialog = await editor.dialog('Trust this approver');
    assert.ok(dialog.text.includes(approversOf(scratch).approvers[1].code));
    await dialog.click('Trust');
    await starts('foreign');
    await forget('foreign');
  });

  it('pairs the command line only from the editor, and not by Enter', async () => {
    await declare('shell');
    assert.throws(() => scratch.approve('shell'), /not an approver/);
    assert.match(scratch.cli(['approvers', 'trust']).stderr, /only from an editor/);

    await manage('Pair the command line');
    const dialog = await editor.dialog('anything that runs in your shell');
    await editor.screenshot('approvers pair command line');
    assert.ok(dialog.text.includes(approversOf(scratch).commandLine.code));
    await dialog.press('Enter');
    assert.throws(() => scratch.approve('shell'), /not an approver/);

    await pair(editor, scratch);
    scratch.approve('shell');
    await starts('shell');
  });

  it('returns a removed approver’s servers to pending, and stops them', async () => {
    await manage('Command line on', 'Remove…');
    await (await editor.dialog('Remove this approver')).click('Remove');
    await eventually(() => status('shell') === 'new' && !markers.shell.isRunning);
    await isHeld('shell');
    await starts('first');
    await forget('shell');
  });

  it('carries on without a prompt when only the private key is lost', async () => {
    const keys = () => approversOf(scratch).approvers.find(({ label }) => label.includes('code-server')).keys;
    const before = keys();
    await editor.page.evaluate(() => localStorage.removeItem('secrets.provider'));
    await editor.reload();
    await starts('first');
    await approveInDialog('second');
    assert.deepEqual(keys().slice(1), before);
    await assertQuiet();
  });

  it('keeps that key where secrets last only until a restart, as with no keyring', async () => {
    const before = approversOf(scratch).approvers;
    await editor.page.evaluate(() => localStorage.removeItem('secrets.provider'));
    await editor.reload();
    await approveInDialog('no-keyring');
    assert.deepEqual(approversOf(scratch).approvers, before);
  });

  it('keeps approvals after a reinstall, and offers pairing once', async () => {
    await reinstall();
    await editor.notification('not paired');
    await starts('first');
    await reinstall();
    await starts('second');
    await assertQuiet();
  });

  it('writes no deny list while it is unpaired, and says so in the panel', async () => {
    scratch.write('~/.claude/settings.json', {});
    scratch.write('~/.claude.json', { mcpServers: { 'for-claude': { command: 'other' } } });
    await withLedger(scratch.machine, (ledger) => void (ledger.isReviewed = true));
    await declare('third');
    // It comes two seconds after the change, which is when a list would have been written.
    await editor.notification(/^Review .*MCP server/);
    await (await panel.open()).frame.getByText('Pair This Editor').waitFor();
    await editor.screenshot('approvers banner');
    assert.ok(!hasDenyList());
  });

  it('offers pairing before an approval, and pairs again in one step', async () => {
    await editor.startServer('third');
    const dialog = await editor.dialog('Pair this editor');
    await editor.screenshot('approvers pair editor');
    await dialog.click('Pair');
    await eventually(() => hasDenyList());
    await (await editor.dialog('"third"')).click('Approve');
    await eventually(() => markers.third.starts.length === 1);
    await starts('first');
  });

  it('exports and imports without the command line', async () => {
    const file = scratch.path('mcp-approvals.json');
    const choose = async () => {
      await eventually(async () => (await editor.choices()).some((row) => row.includes('.vscode')));
      await editor.type(file);
    };
    await manage('Export approvals');
    await choose();
    await eventually(() => existsSync(file) && JSON.parse(readFileSync(file, 'utf8')).content.servers.length === 4);
    rmSync(recordFile(scratch, 'third'));
    await manage('Import approvals');
    await choose();
    const dialog = await editor.dialog('third: approved');
    await editor.screenshot('approvers import');
    await dialog.click('Import');
    await eventually(() => status('third') === 'approved');
  });

  it('starts a server whose script changed, and holds it once the script is pinned', async () => {
    const script = scratch.write('server.mjs', '');
    const marker = (markers.scripted = new Marker(scratch, 'scripted'));
    const [program, ...args] = marker.entry().args;
    const edit = (version) => scratch.write(script, `import ${JSON.stringify(program)}; // ${version}`);
    edit(1);
    servers['scripted'] = { command: process.execPath, args: ['./server.mjs', ...args] };
    write();
    await pair(editor, scratch);
    scratch.approve('scripted');
    await editor.loaded({ scripted: servers['scripted'] });
    edit(2);
    await starts('scripted');
    await (await panel.open()).row('scripted').getByText('script changed').waitFor();
    await editor.screenshot('approvers script badge');
    await editor.stopServer('scripted');
    assert.equal(scratch.cli(['pin', 'scripted']).status, 0);
    assert.match(await isHeld('scripted'), /server\.mjs/);
  });

  it('adopts nothing from a store that was emptied and filled again, and says so', async () => {
    await editor.stopServer('first');
    await editor.command('notifications.clearAll');
    // In one step, since the editor writes there while it runs.
    renameSync(scratch.path('~/.mcp-latch'), scratch.folder('former store'));
    await editor.notification('was emptied');
    scratch.approve('first');
    await editor.notification('never accepted');
    const before = markers.first.starts.length;
    await editor.startServer('first');
    await (await editor.dialog('Pair this editor')).click('Cancel');
    await editor.server('first', 'error');
    assert.equal(markers.first.starts.length, before);
  });

  it('starts afresh after a reset', async () => {
    await manage('Reset all approvers');
    await (await editor.dialog('Reset all approvers')).click('Reset');
    await eventually(() => approversOf(scratch).approvers.length === 0);
    await approveInDialog('fourth');
    assert.deepEqual(
      approversOf(scratch).approvers.map(({ kind }) => kind),
      ['editor'],
    );
  });
});
