import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { copyFileSync, existsSync, symlinkSync } from 'node:fs';
import { basename, join } from 'node:path';
import { eventually } from '../../support/editor';
import { isUnderWine, isWindows } from '../../support/scratch';
import { GateFixture, handshakes } from './gate-fixture';

const fields = ['command', 'args', 'cwd', 'transport', 'env', 'url', 'headers'];

describe('a change to an approved server in VS Code', () => {
  const gate = new GateFixture();
  const { editor, scratch } = gate;
  const markers = Object.fromEntries(fields.map((field) => [field, gate.marker(field)]));
  const origins = {};

  /** One server for each field. Two versions differ in that field of each server and in nothing else. */
  function version(tag: string, transport: string) {
    const node = join(scratch.folder(tag), basename(process.execPath));
    if (!existsSync(node)) (isWindows ? copyFileSync : symlinkSync)(process.execPath, node);
    return {
      command: { ...markers.command.entry(), command: node },
      args: markers.args.entry(tag),
      cwd: { ...markers.cwd.entry(), cwd: scratch.folder(tag) },
      transport: { type: transport, url: `${origins['transport']}/mcp` },
      env: { ...markers.env.entry(), env: { MARKER_TAG: tag } },
      url: { type: 'http', url: `${origins['url']}/mcp/${tag}` },
      headers: { type: 'http', url: `${origins['headers']}/mcp`, headers: { 'X-Tag': tag } },
    };
  }

  function git(...args: string[]) {
    const identity = ['-c', 'user.name=Test', '-c', 'user.email=test@example.com'];
    execFileSync('git', [...identity, ...args], { cwd: scratch.project, env: scratch.env, stdio: 'pipe' });
  }

  function itBlocksEach(afterwards: 'Approve' | 'Cancel') {
    for (const field of fields) {
      it(`blocks a change to ${field}`, async () => {
        const marker = markers[field];
        const title = `Allow the changed MCP server "${field}"`;
        if (afterwards === 'Cancel') return void (await gate.assertHeld(field, marker, title));

        const before = [marker.starts.length, marker.requests.length, handshakes(marker)];
        const dialog = await gate.prompted(field, title);
        await editor.screenshot(`dialog changed ${field}`);
        assert.match(dialog.text, /Changed since your approval.*\n~ /);
        const controls = handshakes(gate.control);
        await editor.stopServer('control');
        await editor.startServer('control');
        await eventually(() => handshakes(gate.control) > controls);
        assert.deepEqual([marker.starts.length, marker.requests.length, handshakes(marker)], before);

        await dialog.click('Approve');
        await eventually(() => handshakes(marker) > before[2]);
        await editor.stopServer(field);
      });
    }
  }

  it('starts each server as it was approved', async () => {
    for (const field of ['transport', 'url', 'headers']) origins[field] = (await markers[field].listen()).origin;
    await gate.declareApproved(version('first', 'http'));
    for (const field of fields) {
      await gate.assertStarts(field, markers[field]);
      await editor.stopServer(field);
    }
  });

  describe('by an edit', () => {
    before(() => gate.declare(version('edited', 'sse')));
    itBlocksEach('Approve');
  });

  // No Windows build of git is installed under Wine.
  (isUnderWine ? describe.skip : describe)('by git checkout', () => {
    before(async () => {
      await editor.close();
      git('init', '--initial-branch=main');
      git('add', '.');
      git('commit', '--message=approved');
      git('switch', '--create', 'other');
      gate.write(version('pulled', 'http'));
      git('commit', '--all', '--message=changed');
      git('switch', 'main');
      await editor.start();
      await gate.assertStarts('args', markers.args);
      await editor.stopServer('args');

      git('checkout', 'other');
      await editor.loaded(version('pulled', 'http'));
    });
    itBlocksEach('Cancel');
  });

  describe('while the editor was closed', () => {
    it('lists the changed servers in one dialog', async () => {
      await editor.close();
      gate.write(version('closed', 'http'));
      await editor.start();
      const dialog = await editor.dialog('7 MCP servers need your review');
      await editor.screenshot('dialog several servers');
      for (const field of fields) assert(dialog.text.includes(`${field} (changed)`));
      assert(!dialog.buttons.includes('Approve'));
      await dialog.click('Cancel');
      await gate.assertQuiet();
    });
    itBlocksEach('Cancel');
  });
});
