import assert from 'node:assert/strict';
import { existsSync, readdirSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { eventually } from '../../support/editor';
import { GateFixture, handshakes } from './gate-fixture';

describe('the gate when it comes late or cannot work', () => {
  const gate = new GateFixture();
  const { editor, scratch } = gate;

  /** From the next start on, the installed extension is activated by `script`, which calls `activate()`. */
  function activateThrough(script: string) {
    const installed = readdirSync(editor.extensionsFolder).find((name) => name.startsWith('mcp-latch.'));
    const main = join(editor.extensionsFolder, installed, 'dist/extension.js');
    const original = join(main, '../original.js');
    if (!existsSync(original)) renameSync(main, original);
    scratch.write(
      main,
      `exports.activate = async (context) => {
      const activate = () => require('./original.js').activate(context);
      ${script}
    }`,
    );
  }

  it('holds a dev entry, which starts by itself, when it is added to an open folder', async () => {
    const marker = gate.marker('added');
    await editor.statusBar('MCP: blocking');
    await gate.assertUntouched(marker, async () => {
      gate.write({ added: { ...marker.entry(), dev: {} } });
      await (await editor.dialog('Allow the new MCP server "added"')).click('Cancel');
      await gate.refusal('added');
    });
  });

  it('stops and reports what started before the extension was loaded', async () => {
    const [running, ended, remote] = ['running', 'ended', 'remote'].map((name) => gate.marker(name));
    const script = `fs.appendFileSync(${JSON.stringify(ended.file)}, '{"event":"start"}\\n')`;
    const servers = {
      running: { ...running.entry(), dev: {} },
      ended: { command: process.execPath, args: ['-e', script], dev: {} },
      remote: { type: 'http', url: `${(await remote.listen()).origin}/mcp`, dev: {} },
    };
    await editor.close();
    gate.write(servers);

    // To lose the race every time, the extension puts off its activation until the servers have run.
    const go = join(scratch.root, 'go');
    activateThrough(`
      while (!require('fs').existsSync(${JSON.stringify(go)})) await new Promise((resolve) => setTimeout(resolve, 50));
      await activate();`);
    const started = editor.start();
    await eventually(() => [running, remote].every(handshakes) && ended.starts.length === 1, { timeout: 90_000 });
    scratch.write(go, '');
    await started;

    await eventually(() => !running.isRunning);
    await editor.notification(
      /"running": it started before MCP Latch was active, ran without approval, and was stopped/,
    );
    await editor.notification(/"ended": it may have started before MCP Latch was active/);
    await editor.notification(/"remote": it may have started before MCP Latch was active/);
    await editor.screenshot('early starters');
    await editor.server('remote', 'stopped');
    await (await editor.dialog('3 MCP servers need your review')).click('Cancel');
    assert.match(await editor.statusBar('MCP: blocking'), /unix: and pipe: URLs are only watched/);
    await gate.assertHeld('running', running);
  });

  it('says that it only watches when the self-test finds that launches get past it', async () => {
    gate.write({});
    activateThrough(`
      const { prototype } = require('child_process').ChildProcess;
      const { spawn } = prototype;
      const activated = activate();
      prototype.spawn = spawn;
      await activated;`);
    await editor.reload();
    assert.doesNotMatch(await editor.statusBar(/watching only[^]*self-test/), /blocked at launch/);
  });

  it("lists and approves servers in an editor without VS Code's MCP API", async () => {
    scratch.write('.cursor/mcp.json', { mcpServers: { forked: gate.marker('forked').entry() } });
    activateThrough(`
      delete require('vscode').lm.registerMcpServerDefinitionProvider;
      await activate();`);
    await editor.reload();
    await (await editor.dialog('Allow the new MCP server "forked"')).click('Approve');
    await eventually(() => gate.statusOf('forked') === 'approved');
    await editor.statusBar(/watching only[^]*cannot be blocked at launch/);
    assert.deepEqual(
      (await editor.notifications()).filter((text) => text.startsWith('MCP Latch:')),
      [],
    );
  });
});
