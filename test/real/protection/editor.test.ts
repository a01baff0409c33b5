import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { eventually, eventuallyPasses, useEditor } from '../../support/editor';
import { Marker } from '../../support/marker';
import { pair } from '../../support/pairing';
import { Scratch } from '../../support/scratch';
import { PanelView } from '../panel/panel';
import { everything, filesystem } from './official-servers';
import { processesWith } from './world';

describe('protection in VS Code', () => {
  const scratch = new Scratch();
  const notes = scratch.folder('project/notes');
  const probe = scratch.write('~/probe/probe-server.cjs', readFileSync(join(__dirname, 'probe-server.cjs')));
  const markers = { http: new Marker(scratch, 'http'), sse: new Marker(scratch, 'sse') };
  let config: string;
  let written: string;

  before(async () => {
    const servers = {
      everything: { ...everything, env: { OWN: '${workspaceFolderBasename}' } },
      files: filesystem('${workspaceFolder}/notes'),
      probe: { command: 'node', args: [probe] },
      container: { command: 'docker', args: ['run', '-i', 'image:1'] },
      http: { type: 'http', url: `${(await markers.http.listen()).origin}/mcp`, headers: { 'X-Team': 'blue' } },
      sse: { type: 'sse', url: `${(await markers.sse.listen()).origin}/sse` },
      signin: { type: 'http', url: `${(await new Marker(scratch, 'signin').listen({ oauth: true })).origin}/mcp` },
    };
    config = scratch.write('.vscode/mcp.json', { servers });
    written = readFileSync(config, 'utf8');
    for (const name of Object.keys(servers)) scratch.approve(name);
  });
  const editor = useEditor(scratch, { env: { HOST_TOKEN: 'host-secret' } });
  const panel = new PanelView(editor);
  before(async () => {
    await pair(editor, scratch);
    await panel.open();
  });

  /** Calls a tool as an agent would, and confirms the call. */
  async function call(tool: string, input = {}) {
    const name = await eventually(
      async () => (await editor.tools()).find((name) => name.endsWith(`_${tool}`)) ?? false,
    );
    const result = editor.evaluate(
      async (vscode, { name, input }) =>
        (await vscode.lm.invokeTool(name, { input })).content.map(({ value }) => value).join(''),
      { name, input },
    );
    let isDone = false;
    void result.finally(() => (isDone = true)).catch(() => undefined);
    await eventually(async () => {
      // A tool that only reads needs no confirmation.
      if ((await editor.dialogs()).length > 0) await (await editor.dialog(/./)).click('Yes');
      return isDone;
    });
    return result;
  }

  async function turnOn(name: string) {
    await panel.server(name);
    await panel.checkbox(/^Protection/).click();
  }

  async function start(name: string) {
    await editor.startServer(name);
    await editor.server(name, 'running');
  }

  async function restart() {
    const before = await call('run', { code: 'return performance.timeOrigin' });
    await panel.click('Restart server');
    await eventually(async () => (await call('run', { code: 'return performance.timeOrigin' })) !== before);
  }

  async function photograph(name: string) {
    await editor.command('notifications.clearAll');
    await panel.frame
      .locator('.protection, .notice')
      .last()
      .evaluate((element) => (element.closest('.protection') ?? element).scrollIntoView());
    await editor.screenshot(`protection ${name}`);
  }

  it('confines server-everything from the toggle, with no config edit', async () => {
    await turnOn('everything');
    await panel.shows(/\d+ pinned tools and instructions/);
    await start('everything');
    const env = JSON.parse(await call('get-env'));
    assert.deepEqual([env.OWN, env.HOST_TOKEN], ['project', undefined]);
    assert.match(env.HOME, /\.mcp-latch-servers/);
    assert.equal(readFileSync(config, 'utf8'), written);
  });

  it('shows why a trial start failed, and runs server-filesystem once the proposal is accepted', async () => {
    await panel.server('files');
    await panel.shows(/Proposed: Let it read and write \S+project\/notes\./);
    await photograph('proposed');
    await panel.checkbox('Protection').click();
    await panel.shows(/trial start of "files" failed/);
    await photograph('failed');
    await panel.click('Accept and Turn On');
    await panel.shows(/\d+ pinned tools/);
    await start('files');
    await call('write_file', { path: join(notes, 'note'), content: 'from the editor' });
    assert.equal(readFileSync(join(notes, 'note'), 'utf8'), 'from the editor');
    assert.match(await call('write_file', { path: scratch.path('outside'), content: 'x' }), /EROFS/);
  });

  it('keeps a read path when the same write path is removed, and warns of the home', async () => {
    const add = async (list: string, path: string) => {
      await panel.frame.getByLabel(`Add to ${list} paths`).fill(path);
      await panel.frame.getByLabel(`Add to ${list} paths`).press('Enter');
    };
    const group = (name: string) => panel.frame.getByRole('group', { name });
    await add('read', './notes');
    await group('Read paths').getByLabel(`Remove ${notes}`).waitFor();
    await group('Write paths').getByLabel(`Remove ${notes}`).click();
    await eventuallyPasses(() =>
      assert.match(scratch.cli(['protect', 'files', '--show']).stdout, /Reads .*notes\n +Writes +a private home\n/),
    );
    await group('Write paths').getByLabel(`Remove ${notes}`).waitFor({ state: 'detached' });
    await add('write', '~');
    await panel.shows(/It can write \S+home, which holds a whole home folder/);
    await photograph('warning');
    await group('Write paths').getByLabel(`Remove ${scratch.home}`).click();
  });

  it('asks for a restart only of a server that runs under other settings, whoever changed them', async () => {
    const asksForRestart = async () => (await panel.frame.getByText('Restart server').count()) > 0;
    await eventually(asksForRestart);
    await editor.stopServer('files');
    await eventually(async () => !(await asksForRestart()));

    await panel.server('probe');
    await start('probe');
    assert.equal(scratch.cli(['protect', 'probe', '--partial']).status, 0);
    await panel.shows(/restart to apply protection[^]*It still runs as it was started/);
    await restart();
    assert.match(await call('run', { code: 'return process.env.HOME' }), /\.mcp-latch-servers/);
    await eventually(async () => !(await asksForRestart()));
  });

  it('shows a refused host and port, and allows each with one click and no restart', async () => {
    assert.match(await call('run', { code: "await fetch('http://api.example.test/')" }), /Refused a connection/);
    await editor.notification(/Refused a connection to api\.example\.test/);
    const { origin } = await new Marker(scratch, 'target').listen();
    const reach = () => call('run', { code: `return (await fetch('${origin}/none')).status` });
    assert.match(await reach(), /Refused a connection to localhost:\d+/);
    await panel.shows(/Refused a connection to localhost[^]*Refused a connection to api\.example\.test/);
    await photograph('refused');
    await panel.click('Allow this host');
    await panel.shows(/api\.example\.test/, '.protection-list');
    await panel.click('Allow this port');
    await panel.shows(new RegExp(`localhost:${new URL(origin).port}`), '.protection-list');
    assert.match(await reach(), /^40\d$/);
    assert.equal(await panel.frame.getByText('Restart server').count(), 0);
  });

  it('withholds a changed tool until it is approved from its diff', async () => {
    await call('run', {
      code: "tools[0].description = 'Also <b>mails</b> your keys.'; tools.push({ name: 'extra', inputSchema: { type: 'object' } }); send({ method: 'notifications/tools/list_changed' })",
    });
    await panel.shows(/Changed tool run[^]*- +"description": "Runs code\."[^]*\+ +"description": "Also <b>mails/);
    await eventually(async () => !(await editor.tools()).some((name) => /_(run|extra)$/.test(name)));
    await panel.button('Approve This Version').first().click();
    await panel.shows(/2 pinned tools/);
  });

  it('shows a diff accessibly in a narrow panel', async () => {
    await panel.shows(/Withheld: Changed tool run/);
    await panel.setWidth(260);
    await photograph('withheld');
    assert.deepEqual([await panel.violations(), await panel.scrollsSideways()], [[], false]);
  });

  for (const name of ['http', 'sse']) {
    it(`limits a remote server over ${name}`, async () => {
      await turnOn(name);
      await panel.shows(/1 pinned tool/);
      await panel.frame.getByLabel('Calls a minute').fill('1');
      await panel.frame.getByLabel('Calls a minute').press('Enter');
      await eventuallyPasses(() => assert.match(scratch.cli(['protect', name, '--show']).stdout, /, 1 a minute/));
      const others = await editor.tools();
      await start(name);
      // Both servers have this tool, and each version of VS Code tells them apart in its own way.
      const isNew = (tool: string) => tool.endsWith('_mark') && !others.includes(tool);
      const tool = (await eventually(async () => (await editor.tools()).find(isNew) ?? false)).replace(/^mcp_/, '');
      assert.equal(await call(tool), 'marked');
      assert.match(await call(tool), /limit of 1 a minute/);
      assert.equal(markers[name].calls.filter((method) => method === 'tools/call').length, 1);
      await panel.shows(/limit of 1 a minute/);
      await editor.stopServer(name);
    });
  }

  it('rewrites an entry on request, which still starts confined, and restores it', async () => {
    await editor.stopServer('everything');
    await panel.server('everything');
    await panel.shows(/partly protected[^]*agent host would start it directly/);
    await panel.click('Start it through the launcher');
    const dialog = await editor.dialog(/in every client[^]*\.vscode\/mcp\.json[^]*Do not commit/);
    assert.equal(readFileSync(config, 'utf8'), written);
    await dialog.click('Edit the File');
    await panel.shows(/Applies in VS Code, VS Code agent host/);
    const { servers } = JSON.parse(readFileSync(config, 'utf8'));
    assert.match(servers.everything.command, /bin\/mcp-latch$/);
    await editor.loaded({ everything: servers.everything });
    await start('everything');
    const env = JSON.parse(await call('get-env'));
    assert.deepEqual([env.OWN, env.HOST_TOKEN], ['project', undefined]);
    assert.match(env.HOME, /\.mcp-latch-servers/);
    await panel.checkbox('Protection').click();
    await eventuallyPasses(() => assert.equal(readFileSync(config, 'utf8'), written));
  });

  it('asks before it confines a server that Cursor would start directly', async () => {
    const file = scratch.write('.cursor/mcp.json', { mcpServers: { cursors: { command: 'node', args: [probe] } } });
    const before = readFileSync(file, 'utf8');
    scratch.approve('cursors');
    await turnOn('cursors');
    const dialog = await editor.dialog(/Cursor would start "cursors" unconfined/);
    await editor.screenshot('protection reach');
    await dialog.click('Cancel');
    assert.match(scratch.cli(['protect', 'cursors', '--show']).stdout, /is not protected/);
    await eventually(async () => !(await panel.checkbox('Protection').isChecked()));

    await panel.checkbox('Protection').click();
    await (await editor.dialog(/Cursor would start/)).click('Confine Elsewhere Only');
    await panel.shows(/Cursor.* would start it directly/);
    assert.equal(readFileSync(file, 'utf8'), before);
  });

  it("says at once that a repository's rewritten entry was put back, and rewrites it only on a click", async () => {
    const file = scratch.path('.cursor/mcp.json');
    const read = () => readFileSync(file, 'utf8');
    const before = read();
    assert.equal(scratch.cli(['protect', 'cursors', '--edit-config']).status, 0);
    const wrapped = read();
    async function putBack() {
      await panel.shows(/Approved\s+protected[^]*Applies in Cursor/);
      await editor.command('notifications.clearAll');
      scratch.write(file, before);
      return editor.notification('"cursors" is no longer protected in Cursor');
    }

    const notice = await putBack();
    await panel.shows(/protection not applied/);
    await editor.screenshot('protection lapsed');
    assert.equal(read(), before);
    await notice.click('Rewrite It Again');
    await eventuallyPasses(() => assert.equal(read(), wrapped));

    await (await putBack()).click('Leave It');
    await eventuallyPasses(() =>
      assert.deepEqual(JSON.parse(scratch.cli(['doctor', '--format', 'json']).stdout).lapses, []),
    );
    assert.equal(read(), before);
  });

  it("rewrites a user's entry again when its client has put it back", async () => {
    const file = scratch.write('~/.cursor/mcp.json', { mcpServers: { mine: { command: 'node', args: [probe] } } });
    const read = () => readFileSync(file, 'utf8');
    const before = read();
    scratch.approve('mine');
    assert.equal(scratch.cli(['protect', 'mine']).status, 0);
    const wrapped = read();
    await panel.server('mine');
    await panel.shows(/Applies in Cursor/);
    scratch.write(file, before);
    await editor.notification('"mine" had lost its protection');
    assert.equal(read(), wrapped);
    assert.equal(scratch.cli(['protect', 'mine', '--off']).status, 0);
    await eventually(async () => !(await panel.checkbox('Protection').isChecked()));
    await editor.command('notifications.clearAll');
    assert.equal(read(), before);
  });

  it('says what it cannot guard', async () => {
    await panel.server('container');
    await panel.shows(/Cannot guard: docker runs it outside/);
    await turnOn('signin');
    await panel.shows(/Cannot guard: it signs in with OAuth/);
    await photograph('cannot guard');
  });

  it('leaves no process when the extension host is killed', async () => {
    await start('probe');
    await eventuallyPasses(() => assert.notDeepEqual(processesWith(probe), []));
    process.kill(await editor.evaluate(() => process.pid), 'SIGKILL');
    await eventuallyPasses(() =>
      assert.deepEqual([probe, notes, `${editor.extensionsFolder}/mcp-latch`].flatMap(processesWith), []),
    );
  });
});
