import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { readdirSync, renameSync, rmSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { addToShells, removeFromShells } from '../../../src/edits/shell';
import { cliPath, isWindows } from '../../support/scratch';
import { claudeSettings, claudeState, cursor, Home } from './home';

describe('what MCP Latch writes outside its store', () => {
  let home: Home;
  beforeEach(() => (home = new Home()));

  const denied = (file = claudeSettings) => home.json(file).deniedMcpServers ?? [];
  const deleteStore = () => rmSync(home.path('~/.mcp-latch'), { recursive: true });
  const override = () => Object.values(home.json(claudeState).projects)[0].mcpServers.a;
  function ok(...args: string[]) {
    const { status, stdout, stderr } = home.run(...args);
    assert.equal(status, 0, stdout + stderr);
    return stdout + stderr;
  }
  function wrong(command: string, what: RegExp) {
    const { status, stdout } = home.run(command);
    assert.deepEqual([status, what.test(stdout)], [1, true], stdout);
  }
  function protectIn(file: string) {
    home.write(file, { mcpServers: { a: home.marker.entry() } });
    const before = home.text(file);
    home.approve('a');
    ok('protect', 'a', '--limits-only');
    return before;
  }

  it('serves every worktree with one override, and denies neither it nor the main checkout', function () {
    // Wine has no git.
    if (isWindows) this.skip();
    protectIn('.mcp.json');
    for (const args of [['init'], ['add', '.'], ['commit', '-m', 'one'], ['worktree', 'add', '../tree']])
      home.git(...args);
    home.here = join(home.root, 'tree');
    ok('sync');
    assert.deepEqual([denied(), home.servers().length, home.starts(override())], [[], 1, true]);
    assert.match(ok('protect', 'a', '--show'), /is protected/);
    home.write(join(home.here, '.mcp.json'), { mcpServers: { a: home.marker.entry('other') } });
    assert(!home.starts(override()));
    home.approve('a');
    assert(home.starts(override()));
    home.here = home.project;
    assert(home.starts(override()));
  });

  it('starts a wrapped entry whose config a variable has moved, without that variable', () => {
    Object.assign(home.env, { CLAUDE_CONFIG_DIR: home.folder('moved') });
    const file = join(home.root, 'moved/.claude.json');
    protectIn(file);
    assert(home.starts(home.json(file).mcpServers.a));
  });

  it('keeps the protection of an entry whose key is renamed, and restores it', () => {
    const before = protectIn(cursor);
    home.write(cursor, home.text(cursor).replace('"a"', '"b"'));
    home.approve('b');
    assert.match(ok('protect', 'b', '--show'), /is protected/);
    assert(home.starts(home.json(cursor).mcpServers.b));
    ok('protect', 'b', '--off');
    assert.equal(home.text(cursor), before.replace('"a"', '"b"'));
  });

  it('restores the entries of a server that is reset', () => {
    const before = protectIn(cursor);
    ok('reset', 'a');
    assert.equal(home.text(cursor), before);
    rmSync(home.path(cursor));
    protectIn('.mcp.json');
    ok('reset', '--all');
    assert.equal(home.text(claudeState), undefined);
  });

  it('is found again after the store is deleted', async () => {
    const before = protectIn(cursor);
    home.write('.mcp.json', { mcpServers: { b: { command: 'b' }, c: { command: 'c' } } });
    home.write(claudeSettings, '{ "deniedMcpServers": [{ "serverName": "mine" }] }');
    const [settings, profile] = [home.text(claudeSettings), home.write('~/.bashrc', '# mine\n')];
    ok('sync');
    if (!isWindows) await addToShells(home.machine, [profile], 'clients');
    deleteStore();
    wrong('doctor', /launcher .* is missing/);

    home.approve('b');
    assert.deepEqual(denied(), [{ serverName: 'mine' }, { serverCommand: ['c'] }]);
    assert.equal(home.starts(home.json(cursor).mcpServers.a), false);
    home.approve('a');
    assert.equal(home.text(cursor), before);
    ok('doctor');

    deleteStore();
    ok('sync', '--undo');
    await removeFromShells(home.machine);
    assert.deepEqual([home.text(claudeSettings), home.text(profile)], [settings, '# mine\n']);
    assert.deepEqual(readdirSync(home.path('~/.claude')), ['settings.json']);
  });

  it('comes off a list that only a variable leads to', () => {
    const moved = home.folder('moved');
    home.write('.mcp.json', { mcpServers: { a: { command: 'a' } } });
    home.write(join(moved, '.claude.json'), { mcpServers: { b: { command: 'b' } } });
    home.cli(['sync'], { env: { ...home.env, CLAUDE_CONFIG_DIR: moved } });
    home.approve('a');
    assert.deepEqual(denied(join(moved, 'settings.json')), [{ serverCommand: ['b'] }]);
  });

  it('comes off a list that was broken when the lists were turned off', () => {
    home.write('.mcp.json', { mcpServers: { a: { command: 'a' }, b: { command: 'b' } } });
    ok('sync');
    const whole = home.text(claudeSettings);
    home.write(claudeSettings, `${whole}}`);
    assert.equal(home.run('sync', '--undo').status, 2);
    home.write(claudeSettings, whole);
    wrong('doctor', /out of step/);
    home.approve('a');
    assert.deepEqual(denied(), []);
  });

  it('is on the managed allowlist in the form that the client sees', () => {
    protectIn('.mcp.json');
    const { command, args } = override();
    assert.deepEqual(JSON.parse(ok('policy', 'claude-code')).allowedMcpServers, [
      { serverCommand: [command, ...args] },
    ]);
  });

  it('is written again when a protected server is removed, added and approved', () => {
    const before = protectIn(claudeState);
    home.write(claudeState, before.replace('"args": [', '"env": { "A": "1" }, "args": ['));
    ok('sync');
    assert.equal(denied().length, 1);
    home.approve('a');
    assert.deepEqual([denied(), home.starts(home.json(claudeState).mcpServers.a)], [[], true]);
  });

  it('keeps "check" from calling a server approved that a namesake has put on a list', () => {
    const entry = { command: 'a', env: { A: '1' } };
    home.write('.mcp.json', { mcpServers: { a: entry } });
    home.approve('a');
    ok('check');
    const clone = home.folder('clone');
    home.write(join(clone, '.mcp.json'), { mcpServers: { a: entry } });
    ok('sync', clone);
    wrong('check', /stopped +"a".*deny list of Claude Code/);
    renameSync(clone, `${clone}-gone`);
    ok('sync');
    ok('check');
  });

  it('leaves the neighbour of a placeholder alone', () => {
    home.write('.claude/skills/p/.claude-plugin/plugin.json', { name: 'p' });
    home.write('.claude/skills/p/.mcp.json', { mcpServers: { later: { type: 'http', url: '' }, a: { command: 'a' } } });
    home.approve('a');
    ok('sync');
    assert.deepEqual(denied(), []);
    assert.match(ok('exec', '--', process.execPath, '-p', '6 * 7'), /42/);
  });

  it('follows the folder that a command names', () => {
    ok('sync');
    home.write(join(home.folder('other'), '.mcp.json'), { mcpServers: { a: { command: 'a' } } });
    home.run('deny', 'absent');
    assert.deepEqual(denied(), []);
    home.write('.mcp.json', { mcpServers: { b: { command: 'b' } } });
    home.approve('b');
    const exported = join(home.root, 'export.json');
    ok('approvals', 'export', '--output', exported);
    ok('approvals', 'import', exported, join(home.root, 'other'));
    assert.deepEqual(denied(), [{ serverCommand: ['a'] }]);
  });

  it('does not wait for a lock from the future', () => {
    const tomorrow = new Date(Date.now() + 86_400_000);
    utimesSync(home.write('~/.mcp-latch/locks/enforcement/1_x_another-host', ''), tomorrow, tomorrow);
    ok('sync');
  });

  it('is taken out of a very large file in little memory', () => {
    const history = Array.from({ length: 100 }, (_, index) => ({
      display: `prompt ${index}`.repeat(8),
      pastedContents: {},
    }));
    const projects = Object.fromEntries(Array.from({ length: 2630 }, (_, index) => [`/project/${index}`, { history }]));
    home.write(claudeState, { projects });
    const before = home.text(claudeState);
    assert(before.length > 39e6);
    protectIn('.mcp.json');
    const report = home.write('peak.cjs', "process.on('exit', () => console.error(process.resourceUsage().maxRSS))");
    const { stderr } = spawnSync(process.execPath, ['-r', report, cliPath, 'protect', 'a', '--off'], {
      cwd: home.project,
      env: home.env,
    });
    assert(home.text(claudeState) === before);
    assert(Number(stderr) < 500_000, String(stderr));
  });
});
