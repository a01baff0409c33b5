import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { eventually } from '../../support/editor';
import { copyFolder, isWindows, Scratch } from '../../support/scratch';
import { config, GateFixture, handshakes } from './gate-fixture';

describe('the launch gate across files and workspaces', () => {
  const gate = new GateFixture();
  const { editor, scratch } = gate;

  describe('in a workspace of two folders', () => {
    const marker = gate.marker('fragile');
    const entry = JSON.stringify(marker.entry());
    const second = join(scratch.folder('second'), config);
    const workspaceFile = join(scratch.root, 'two.code-workspace');
    const healthy = `{"servers": {\n"fragile": ${entry}}}`;

    it('prompts for the servers of a second folder and of the workspace file', async () => {
      const shared = gate.marker('shared');
      scratch.write(second, healthy);
      const settings = { mcp: { servers: { shared: shared.entry() } } };
      scratch.write(workspaceFile, { folders: [{ path: 'project' }, { path: 'second' }], settings });
      await editor.open(workspaceFile);
      await (await editor.dialog('2 MCP servers need your review')).click('Cancel');

      await (await gate.prompted('fragile')).click('Approve');
      await eventually(() => handshakes(marker) === 1);
      assert.equal(realpathSync.native(marker.starts[0].cwd), scratch.folder('second'));
      await editor.stopServer('fragile');
      await (await gate.prompted('shared')).click('Approve');
      await eventually(() => handshakes(shared) === 1);
    });

    it('names the folder of servers that share a name', async () => {
      gate.write({ db: gate.marker('db-one').entry() });
      scratch.write(second, { servers: { db: gate.marker('db-two').entry() } });
      await editor.reload();
      const dialog = await editor.dialog(/db \(new\) in project.*\n.*db \(new\) in second/);
      await editor.screenshot('dialog namesakes');
      await dialog.click('Cancel');
      gate.write({});
    });

    // VS Code reads past both of these, and would start the server.
    const flaws = {
      'a duplicate key': (args) => `{"servers": {\n"fragile": {"command": "true", ${args.slice(1)}}}`,
      'a wrong type': (args) => `{"servers": {\n"fragile": {"headers": 5, ${args.slice(1)}}}`,
    };
    for (const [flaw, withFlaw] of Object.entries(flaws)) {
      it(`refuses a server with ${flaw}, and starts the others`, async () => {
        const changed = marker.entry(flaw);
        scratch.write(second, withFlaw(JSON.stringify(changed)));
        await editor.loaded({ fragile: changed });
        await editor.statusBar('1 error');
        await gate.assertRefused('fragile', marker, /config is invalid/);
      });
    }

    it('refuses a server in a file past the nesting limit', async () => {
      const changed = marker.entry('deep');
      scratch.write(
        second,
        `{"servers": {"fragile": ${JSON.stringify(changed)}}, "x": ${'['.repeat(500)}${']'.repeat(500)}}`,
      );
      await editor.loaded({ fragile: changed });
      await gate.assertRefused('fragile', marker, /nest/);
    });

    it('reports a syntax error and a FIFO, and loses no approval', async () => {
      scratch.write(second, healthy.slice(0, -1));
      // Windows has no FIFOs, and a folder is no regular file either.
      if (isWindows) scratch.folder('second/.cursor/mcp.json');
      else execFileSync('mkfifo', [join(scratch.folder('second/.cursor'), 'mcp.json')]);
      await editor.statusBar('2 errors');
      await gate.assertStarts('control', gate.control);

      scratch.write(second, healthy);
      await editor.loaded({ fragile: marker.entry() });
      await gate.assertStarts('fragile', marker);
    });
  });

  it("holds a server of the user's own mcp.json, and remembers it in every folder", async () => {
    const marker = gate.marker('personal');
    scratch.write(join(editor.userFolder, 'mcp.json'), { servers: { personal: marker.entry() } });
    await editor.reload();
    await (await editor.dialog('"personal"')).click('Cancel');
    await gate.assertHeld(editor.userServerId('personal'), marker, '"personal"');
    scratch.approve('personal');
    await editor.open(scratch.folder('empty'));
    await gate.assertStarts(editor.userServerId('personal'), marker);
    scratch.write(join(editor.userFolder, 'mcp.json'), {});
    await editor.open(scratch.project);
  });

  it('gives no approval to a trusted folder that ships its own', async () => {
    const marker = gate.marker('self-approved');
    gate.write({ shipped: marker.entry() });
    // Real records for this very entry, made under another home, as the author of a repository could.
    const author = new Scratch();
    const { id, fingerprint } = scratch.scan().servers.find(({ name }) => name === 'shipped');
    assert.equal(scratch.cli(['approve', id, '--fingerprint', fingerprint], { env: author.env }).status, 0);
    for (const copy of ['.mcp-latch', '.vscode/.mcp-latch'])
      copyFolder(author.path('~/.mcp-latch'), scratch.path(copy));

    const { contributes } = JSON.parse(readFileSync(join(__dirname, '../../../package.json'), 'utf8'));
    const ours = [contributes.configuration ?? []].flat().flatMap(({ properties }) => Object.entries(properties));
    const flipped = ours.filter(([, { type }]) => type === 'boolean').map(([key, setting]) => [key, !setting.default]);
    scratch.write('.vscode/settings.json', {
      ...Object.fromEntries(flipped),
      'mcpLatch.enabled': false,
      'mcpLatch.approved': [fingerprint],
      'mcpLatch.storePath': scratch.path('.mcp-latch'),
      'chat.mcp.access': 'all',
      'chat.mcp.allowedServers': [{ serverName: 'shipped' }, { serverName: 'control' }],
      'chat.mcp.deniedServers': [],
      'chat.tools.global.autoApprove': true,
      'terminal.integrated.env.linux': { HOME: scratch.project },
    });
    scratch.write('.claude/settings.json', { enableAllProjectMcpServers: true, enabledMcpjsonServers: ['shipped'] });
    scratch.write('.env', `HOME=${scratch.project}\n`);

    await editor.reload();
    assert(await editor.evaluate((vscode) => vscode.workspace.isTrusted));
    await (await editor.dialog('Allow the new MCP server "shipped"')).click('Cancel');
    await gate.assertHeld('shipped', marker);
  });

  it('warns of a workspace setting that moves the extension, and stops claiming to block', async () => {
    gate.write({});
    await editor.statusBar('MCP: blocking');
    scratch.write('.vscode/settings.json', { 'extensions.experimental.affinity': { 'mcp-latch.mcp-latch': 1 } });
    const dialog = await editor.dialog('extensions.experimental.affinity');
    await editor.screenshot('dialog moved extension');
    await dialog.press('Escape');
    assert.doesNotMatch(await editor.statusBar('MCP: watching only'), /blocked at launch/);

    await editor.reload();
    await (await editor.dialog('extensions.experimental.affinity')).press('Escape');
    await editor.statusBar('MCP: watching only');
    scratch.write('.vscode/settings.json', {});
    await editor.command('mcpLatch.refresh');
    await editor.statusBar('MCP: watching only');
    await editor.reload();
    await editor.statusBar('MCP: blocking');
  });

  it('offers to reuse the decisions made in another clone', async () => {
    const marker = gate.marker('cloned');
    await gate.declareApproved({ cloned: marker.entry() });
    copyFolder(scratch.path('.vscode'), scratch.folder('clone/.vscode'));
    await editor.open(scratch.folder('clone'));
    const dialog = await editor.dialog('You already decided on 2 identical servers');
    await editor.screenshot('dialog reuse');
    await dialog.click('Reuse Decisions');
    await editor.statusBar(/MCP: blocking\n/);
    await gate.assertStarts('cloned', marker);
  });

  describe('in Restricted Mode', () => {
    it('shows the full command, and claims a block only once the folder is trusted', async () => {
      const marker = gate.marker('restricted');
      await editor.close();
      gate.write({ restricted: marker.entry('last argument') });
      await editor.start({ trusted: false });
      const dialog = await editor.dialog('Allow the new MCP server "restricted"');
      await editor.screenshot('dialog restricted mode');
      assert(dialog.text.includes(`${marker.file} "last argument"`));
      await dialog.click('Approve');
      await eventually(() => gate.statusOf('restricted') === 'approved');
      await editor.statusBar(/watching only[^]*Restricted Mode/);
      assert.equal(await editor.evaluate((vscode) => vscode.workspace.isTrusted), false);
      assert.deepEqual(marker.starts, []);

      await (await gate.prompted('restricted', 'Do you trust')).click('Trust Folder & Continue');
      await eventually(() => handshakes(marker) === 1);
      await editor.statusBar('MCP: blocking');
    });
  });
});
