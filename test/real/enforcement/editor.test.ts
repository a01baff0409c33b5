import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'jsonc-parser';
import manifest from '../../../package.json';
import { withLedger } from '../../../src/edits/ledger';
import { agentHostRuntime, runClient } from '../../support/clients';
import { eventually, eventuallyPasses, useEditor } from '../../support/editor';
import { Marker } from '../../support/marker';
import { pair } from '../../support/pairing';
import { Scratch } from '../../support/scratch';

describe('the lists, kept by VS Code 1.151', () => {
  const scratch = new Scratch();
  const [control, sly, plain, shared, moved, hosted] = ['control', 'sly', 'plain', 'shared', 'moved', 'hosted'].map(
    (name) => new Marker(scratch, name),
  );
  const bashrc = 'alias ll="ls -l"';
  const declared: Record<string, object> = { control: control.entry() };
  const declare = (more = {}) => scratch.write('.vscode/mcp.json', { servers: Object.assign(declared, more) });
  const read = (file: string) =>
    existsSync(scratch.path(file)) ? parse(readFileSync(scratch.path(file), 'utf8')) : {};
  const userSettings = () => read(join(editor.userFolder, 'settings.json'));
  const copilotList = () => read('~/.copilot/settings.json').disabledMcpServers ?? [];
  const installed = (file: string) =>
    join(
      editor.extensionsFolder,
      readdirSync(editor.extensionsFolder).find((name) => name.startsWith('mcp-latch.')),
      file,
    );
  const commandRuns = () => editor.evaluate(() => globalThis.commandRuns);
  const setDefault = (value) =>
    editor.evaluate(
      (vscode, on) => vscode.workspace.getConfiguration().update('chat.defaultToCopilotHarness', on, true),
      value,
    );
  // VS Code drops a denied server from its list after a moment, so it cannot be looked up by name.
  const startDenied = (name: string) => editor.begin('workbench.mcp.startServer', `mcp.config.ws0.${name}`);
  const clearNotifications = () => editor.command('notifications.clearAll');

  before(() => {
    scratch.write('~/.bashrc', bashrc);
    declare();
    scratch.approve('control');
  });
  const editor = useEditor(scratch, { version: '1.151' });

  before(async () => {
    await editor.statusBar('MCP: blocking');
    await pair(editor, scratch);
  });

  it("has VS Code's own list stand in, unasked, when a workspace setting keeps the extension from loading", async () => {
    const isLoaded = () =>
      editor.evaluate((vscode) => vscode.extensions.getExtension('mcp-latch.mcp-latch') !== undefined);
    const setting = { 'remote.extensionKind': { 'mcp-latch.mcp-latch': ['web'] } };
    scratch.write('.vscode/mcp.json', { servers: { ...declared, moved: moved.entry() } });
    scratch.write('.vscode/settings.json', { ...setting, 'chat.mcp.deniedServers': [] });
    await (await editor.dialog('remote.extensionKind')).press('Escape');
    await eventually(() => userSettings()['chat.mcp.deniedServers'].length === 1);
    assert.ok(!existsSync(scratch.path('~/.claude')));

    await editor.reload();
    assert.equal(await isLoaded(), false);
    await editor.server('control');
    await editor.begin('workbench.mcp.startServer', '*');
    await eventually(() => control.starts.length > 0);
    assert.deepEqual(moved.starts, []);

    // The limit: with the extension gone, nothing sees a further change.
    scratch.write('.vscode/mcp.json', { servers: { ...declared, unseen: moved.entry('unseen') } });
    await editor.startServer('unseen');
    await eventually(() => moved.starts.length > 0);

    declare();
    scratch.write('.vscode/settings.json', {});
    await editor.reload();
    await editor.statusBar('MCP: blocking');
    await eventually(() => userSettings()['chat.mcp.deniedServers'] === undefined);
    scratch.write('.vscode/settings.json', setting);
    const dialog = await editor.dialog('remote.extensionKind');
    await editor.screenshot('dialog moved extension');
    await dialog.click('Remove Setting');
    await editor.statusBar('MCP: blocking');
    assert.deepEqual(read('.vscode/settings.json'), {});
  });

  it('edits nothing before the first review is finished, when a ${command:…} entry still runs its command', async () => {
    await editor.evaluate((vscode) => {
      globalThis.commandRuns = 0;
      vscode.commands.registerCommand('test.sideEffect', () => String(++globalThis.commandRuns));
    });
    declare({ sly: sly.entry('${command:test.sideEffect}') });
    await editor.loaded(declared);
    await editor.startServer('sly');
    await (await editor.dialog(/"sly"/)).click('Deny');
    assert.ok((await commandRuns()) > 0);
    assert.ok(!existsSync(scratch.path('~/.copilot/settings.json')));
    assert.equal(userSettings()['chat.mcp.deniedServers'], undefined);
  });

  it('names the files in the last step of the first review, and then fills the lists', async () => {
    await clearNotifications();
    await editor.command('mcpLatch.panel.focus');
    const panel = await editor.webview('text=Finish Setup');
    await panel.getByText('Finish Setup').click();
    for (const file of ['.claude/settings.json', '.copilot/settings.json', '.gemini/settings.json', '.bashrc']) {
      await panel.getByText(`~/${file}`).first().waitFor();
    }
    await panel.getByText('start in a terminal').click();
    await editor.screenshot('enforcement set-up');
    await panel.getByText('Apply', { exact: true }).click();
    await eventuallyPasses(() => assert.deepEqual(userSettings()['chat.mcp.deniedServers'], [{ serverName: 'sly' }]));
    await editor.notification("your organization's policy");
    await eventually(() => readFileSync(scratch.path('~/.bashrc'), 'utf8').includes('exec -- claude'));
  });

  it('runs nothing of a ${command:…} entry, until it is approved', async () => {
    await editor.evaluate(() => (globalThis.commandRuns = 0));
    const starts = control.starts.length;
    await startDenied('sly');
    await editor.startServer('control');
    await eventually(() => control.starts.length > starts);
    assert.equal(await commandRuns(), 0);
    assert.deepEqual(sly.starts, []);

    scratch.approve('sly');
    await eventually(() => userSettings()['chat.mcp.deniedServers'] === undefined);
    await eventually(async () => (await editor.startServer('sly'), sly.starts.length > 0), { interval: 1000 });
  });

  it("covers .mcp.json in Claude Code's and Copilot's lists with neither installed, and leaves a plain entry to the gate", async () => {
    declare({ plain: plain.entry() });
    scratch.write('.mcp.json', { mcpServers: { shared: shared.entry(), twin: shared.entry('twin') } });
    await eventuallyPasses(() => assert.deepEqual(copilotList(), ['shared', 'twin']));
    assert.equal(read('~/.claude/settings.json').deniedMcpServers.length, 2);
    assert.equal(userSettings()['chat.mcp.deniedServers'], undefined);
  });

  it("denies plain entries in VS Code's own list too while chat goes past the gate, says so, and guards chat in one click", async () => {
    await setDefault(true);
    await eventually(() => userSettings()['chat.mcp.deniedServers'].length === 3);
    assert.match(await editor.statusBar('MCP: not blocking in chat'), /remote agent host/);
    scratch.write('.vscode/settings.json', { 'chat.editor.preferCopilotHarness': true });
    await eventually(() =>
      editor.evaluate((vscode) => vscode.workspace.getConfiguration().get('chat.editor.preferCopilotHarness')),
    );
    await editor.screenshot('status bar unguarded chat');
    await editor.page.locator('.statusbar-item', { hasText: 'Guard Chat' }).click();
    await editor.statusBar('MCP: blocking');
    await editor.notification('Local harness');
    await editor.screenshot('status bar guarded chat');
    assert.deepEqual([userSettings()['chat.defaultToCopilotHarness'], read('.vscode/settings.json')], [false, {}]);
    await eventually(() => userSettings()['chat.mcp.deniedServers'] === undefined);
  });

  it('denies a confined server too while chat goes past the gate, until its entry is rewritten', async () => {
    const isDenied = () => userSettings()['chat.mcp.deniedServers']?.some(({ serverName }) => serverName === 'control');
    const protect = (...options) => assert.equal(scratch.cli(['protect', 'control', ...options]).status, 0);
    protect('--write', scratch.folder('markers'));
    await setDefault(true);
    await eventually(() => isDenied() === true);
    assert.deepEqual(read('~/.mcp-latch/enforcement.json').ledger.collisions, []);
    const starts = control.starts.length;
    await startDenied('control');
    await eventually(async () =>
      (await editor.servers()).every(({ name, state }) => name !== 'control' || state === 'error'),
    );
    assert.equal(control.starts.length, starts);

    protect('--edit-config');
    await eventually(() => isDenied() === false);
    await editor.loaded({ control: read('.vscode/mcp.json').servers.control });
    await editor.startServer('control');
    // The first process in a sandbox is its init.
    await eventuallyPasses(() =>
      assert.deepEqual(
        control.starts.slice(starts).map(({ pid }) => pid),
        [2],
      ),
    );
    await editor.stopServer('control');
    protect('--off');
    await setDefault(false);
    await eventually(() => userSettings()['chat.mcp.deniedServers'] === undefined);
  });

  it('shows for each client how a block is enforced', async () => {
    await clearNotifications();
    await editor.command('mcpLatch.review', scratch.scan().servers.find(({ name }) => name === 'shared').id);
    const panel = await editor.webview('text=VS Code agent host');
    assert.match(
      await panel.locator('body').innerText(),
      /VS Code: at launch\s+Claude Code: by the client's deny list\s+Copilot CLI: by the client's deny list[^]*VS Code agent host: watching only/,
    );
    await editor.screenshot('enforcement status');
  });

  it('tells once of a block that hits an approved server, and lifts it in one click', async () => {
    const approved = scratch.write('~/.copilot/mcp-config.json', { mcpServers: { twin: control.entry('user') } });
    scratch.approve(scratch.scan().servers.find(({ file }) => file === approved).id);
    const notice = await editor.notification(/Blocking "twin" in .*mcp\.json by name also stops the approved "twin"/);
    await editor.screenshot('enforcement collision');
    await notice.click('Lift the Block');
    await eventuallyPasses(() => assert.deepEqual(copilotList(), ['shared']));
  });

  it('disables a server of a client with no list in its config, and enables it again to the byte', async () => {
    const text = '{ "mcpServers": { "desktop": { "command": "node" } } } // mine';
    const file = scratch.write('~/.cursor/mcp.json', text);
    const { id } = scratch.scan().servers.find(({ name }) => name === 'desktop');
    await editor.command('mcpLatch.refresh');
    await editor.command('mcpLatch.openSettings', id);
    for (const [verb, expected] of [
      ['Disable', text.replace('node', 'disabled-by-mcp-latch:node')],
      ['Enable', text],
    ]) {
      await (await editor.webview(`text=${verb} in Config`)).getByText(`${verb} in Config`, { exact: true }).click();
      await (await editor.dialog(`${verb} "desktop"`)).click(verb);
      await eventually(() => readFileSync(file, 'utf8') === expected);
    }
  });

  it("refuses an unapproved server that an extension in Roo Code's place starts, and no other process", async () => {
    const standIn = scratch.write(
      '~/extensions/rooveterinaryinc.roo-cline-1.0.0/main.js',
      'module.exports = ({ command, args }) => void require("child_process").spawn(command, args).stdin.end();',
    );
    const start = (entry) =>
      editor.evaluate(
        (_, file, given) => process.getBuiltinModule('module').createRequire(file)(file)(given),
        standIn,
        entry,
      );
    scratch.write('.roo/mcp.json', { mcpServers: { hosted: hosted.entry('${env:HOME}') } });
    await assert.rejects(start(hosted.entry(scratch.home)), /MCP Latch did not start "hosted"/);
    await start(hosted.entry('not', 'declared'));
    scratch.approve('hosted');
    await start(hosted.entry(scratch.home));
    await eventually(() => hosted.starts.length === 2);
  });

  it('takes out the allowlist that 0.1.0 kept', async () => {
    const [key, value] = ['chat.mcp.allowedServers', { serverName: 'control' }];
    await editor.evaluate(
      (vscode, key, value) => vscode.workspace.getConfiguration().update(key, [value], true),
      key,
      value,
    );
    await withLedger(scratch.machine, ({ lists }) => {
      lists.push({
        id: 'vscode-allow',
        file: join(editor.userFolder, 'settings.json'),
        path: [key],
        entries: [{ value, causes: [], isOurs: true }],
        scaffold: [{ kind: 'container', path: [key] }],
        created: [],
      });
    });
    await editor.reload();
    await eventually(() => userSettings()[key] === undefined);
  });

  it("declares VS Code's lists so that an administrator's policy still applies", () => {
    const { properties } = manifest.contributes.configuration;
    // Without the reference VS Code drops the policy's value, and with a type it replaces the policy's definition.
    for (const [key, name] of [
      ['chat.mcp.deniedServers', 'ChatDeniedMcpServers'],
      ['chat.mcp.allowedServers', 'ChatAllowedMcpServers'],
    ]) {
      assert.deepEqual([properties[key].policyReference, properties[key].type], [{ name }, undefined]);
    }
  });

  it('leaves its denials when the window closes, and nothing when it is uninstalled', async () => {
    await editor.close();
    assert.ok(copilotList().includes('shared'));
    execFileSync(process.execPath, [installed('dist/uninstall.js')], {
      env: scratch.env,
    });
    assert.deepEqual(
      Object.keys(userSettings()).filter((key) => /^chat\.(mcp|agentHost)/.test(key)),
      [],
    );
    assert.ok(!existsSync(scratch.path('~/.copilot/settings.json')) && !existsSync(scratch.path('~/.claude')));
    assert.equal(readFileSync(scratch.path('~/.bashrc'), 'utf8'), bashrc);
  });
});

describe('the agent host of VS Code 1.139, which takes no policy helper', () => {
  const scratch = new Scratch();
  const [control, shared] = ['control', 'shared'].map((name) => new Marker(scratch, name));
  const editor = useEditor(scratch, { version: '1.139', settings: { 'chat.defaultToCopilotHarness': true } });

  it('is named in the status bar while chat uses it', async () => {
    assert.match(await editor.statusBar('MCP: not blocking in chat'), /newer VS Code/);
    await editor.page.locator('.statusbar-item', { hasText: 'Guard Chat' }).click();
    await editor.statusBar('MCP: blocking');
    assert.doesNotMatch(readFileSync(join(editor.userFolder, 'settings.json'), 'utf8'), /policyHelper/i);
  });

  // This is why it shows as watching only. If this ever fails, the status can claim more.
  it("obeys Copilot's list only until the host turns the server on", async () => {
    scratch.write('~/.copilot/settings.json', { disabledMcpServers: ['shared'] });
    const servers = { control: control.entry(), shared: shared.entry() };
    const { output } = await runClient(agentHostRuntime(servers, { reconciles: false }), scratch);
    assert.deepEqual([output.trim(), control.starts.length, shared.starts.length], ['done', 1, 0]);
    await runClient(agentHostRuntime(servers), scratch);
    assert.equal(shared.starts.length, 1);
  });
});
