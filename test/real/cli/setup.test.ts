import assert from 'node:assert/strict';
import { existsSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { cliPath } from '../../support/scratch';
import { Terminal } from '../../support/terminal';
import { claudeSettings, Home } from '../commands/home';

const desktop = '~/.config/Claude/claude_desktop_config.json';

describe('setup, deny and uninstall', () => {
  let home: Home, terminal: Terminal;
  const type = (args: string) =>
    (terminal = new Terminal(`exec '${process.execPath}' '${cliPath}' ${args}`, { cwd: home.project, env: home.env }));
  const inDesktop = () => home.json(desktop).mcpServers.notes;
  const statuses = () => home.servers().map(({ status }) => status);
  function ok(...args: string[]) {
    const { status, stdout, stderr } = home.run(...args);
    assert.equal(status, 0, stdout + stderr);
    return stdout + stderr;
  }
  /** Every file and folder of the home and the project, with its text. */
  const everything = () =>
    [home.home, home.project].flatMap((root) =>
      readdirSync(root, { recursive: true, encoding: 'utf8' })
        .sort()
        .map((name) => [name, statSync(join(root, name)).isFile() && home.text(join(root, name))]),
    );

  beforeEach(() => {
    home = new Home();
    home.env.PATH = '/usr/bin:/bin';
    home.write(desktop, `{\r\n\t"mcpServers": { "notes": ${JSON.stringify(home.marker.entry())} }\r\n}`);
  });
  afterEach(() => terminal?.kill());

  it('setup edits nothing without an answer', async () => {
    const before = everything();
    const { status, stdout } = home.run('setup');
    assert.equal(status, 2);
    assert.match(stdout, /\.bashrc[^]*Claude Desktop[^]*claude_desktop_config\.json/);
    await type('setup').answer('\r');
    assert.equal(await terminal.ended(), 1);
    assert.deepEqual(everything(), before);
    assert.match(ok('scan'), /Blocking is off.*\n$/);
  });

  it('setup --yes approves nothing and has Claude Desktop decided at launch; uninstall restores each byte', () => {
    home.write('.mcp.json', { mcpServers: { tool: { command: 'tool' } } });
    const before = everything();
    ok('setup', '--yes');
    assert.deepEqual(statuses(), ['new', 'new']);
    assert.deepEqual(home.json(claudeSettings).deniedMcpServers, [{ serverCommand: ['tool'] }]);
    assert.doesNotMatch(ok('scan'), /Blocking is off/);
    assert(!home.starts(inDesktop()));
    home.approve('notes');
    assert(home.starts(inDesktop()));
    const once = [home.text('~/.bashrc'), home.text(desktop)];
    ok('setup', '--yes');
    assert.deepEqual([home.text('~/.bashrc'), home.text(desktop)], once);

    ok('uninstall', '--yes');
    assert.deepEqual(everything(), before);
  });

  it('uninstall deletes decisions and data only when told to', async () => {
    home.approve('notes');
    const data = home.write(`~/.mcp-latch-servers/${home.servers()[0].id}/kept/memory.json`, '{}');
    assert.match(ok('uninstall'), /Kept .*decisions[^]*Kept .*data/);
    await type('uninstall').answer('\r');
    await terminal.ended();
    assert.deepEqual(statuses(), ['approved']);
    await type('uninstall').answer('o\r');
    await terminal.ended();
    assert.deepEqual([existsSync(home.path('~/.mcp-latch')), existsSync(data)], [false, true]);
  });

  it('uninstall deletes nothing while an edit remains', () => {
    ok('setup', '--yes');
    const wrapped = home.text(desktop);
    home.write(desktop, wrapped.slice(0, -1));
    assert.equal(home.run('uninstall', '--yes').status, 2);
    home.write(desktop, wrapped);
    home.approve('notes');
    assert(home.starts(inDesktop()));
  });

  it('a denial in a review offers the edit that stops the server, until it is approved', async () => {
    await type('review').answer('d\r');
    assert.match(await terminal.answer('y\r'), /not blocked yet: Claude Desktop has no deny list/);
    assert.equal(await terminal.ended(), 0);
    assert(!home.starts(inDesktop()));
    home.approve('notes');
    assert(home.starts(inDesktop()));
  });

  it("a repository's entry is marked only on request, and reset or uninstall takes the mark off", () => {
    const file = home.write('.cursor/mcp.json', { mcpServers: { tool: { command: 'tool' } } });
    const before = home.text(file);
    assert.match(ok('deny', 'tool'), /not blocked yet[^]*--edit-config/);
    assert.equal(home.text(file), before);
    for (const undo of [['reset', 'tool'], ['uninstall']]) {
      ok('deny', 'tool', '--edit-config');
      assert.equal(home.json(file).mcpServers.tool.command, 'disabled-by-mcp-latch:tool');
      if (undo[0] === 'uninstall') home.here = home.folder('elsewhere');
      ok(...undo);
      assert.equal(home.text(file), before);
    }
  });

  it('scan shows what is protected, and names only the clients that are installed', () => {
    home.write(claudeSettings, {});
    home.write('.mcp.json', { mcpServers: { tool: home.marker.entry('tool') } });
    home.approve('tool');
    ok('protect', 'tool', '--limits-only');
    assert.match(ok('scan'), /tool {2}approved {2}stdio · Claude Code · protected · id/);
    assert.doesNotMatch(ok('sync') + ok('doctor'), /Copilot|Gemini|VS Code|panel/);
    home.write('~/.copilot/config.json', {});
    assert.match(ok('scan'), /Claude Code, Copilot CLI · partly protected/);
  });
});
