import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { eventually, eventuallyPasses } from '../../support/eventually';
import { cliPath, isWindows, Scratch } from '../../support/scratch';

const [claude, copilot, gemini] = ['.claude', '.copilot', '.gemini'].map((folder) => `~/${folder}/settings.json`);
const server = (...args) => ({ command: 'node', args });

describe('sync', () => {
  let scratch: Scratch;
  beforeEach(() => (scratch = new Scratch()));

  const text = (file) => fs.readFileSync(scratch.path(file), 'utf8');
  const json = (file) => (fs.existsSync(scratch.path(file)) ? JSON.parse(text(file)) : {});
  const declare = (mcpServers, folder = scratch.project) => scratch.write(join(folder, '.mcp.json'), { mcpServers });
  const trust = (...trustedFolders) => scratch.write('~/.copilot/config.json', { trustedFolders });
  const doctor = () => scratch.cli(['doctor', '--format', 'json']);
  function sync(...args) {
    const run = scratch.cli(['sync', ...args]);
    assert.equal(run.status, 0, run.stderr);
    return run.stdout + run.stderr;
  }

  it('denies by launch where that is exact and no approved launch is the same, and else by name', () => {
    const token = `ghp_${'a1B2c3D4e5F6'.repeat(3)}`;
    declare({ env: server('a') });
    scratch.approve('env');
    declare({
      env: { ...server('a'), env: { A: '1' } },
      command: server('b'),
      url: { type: 'http', url: 'https://example.com/mcp' },
      wildcard: { type: 'http', url: 'https://example.com/*' },
      variable: server('${A}'),
      foreign: { command: 'node', transport: { args: ['unread by Claude Code'] } },
      secret: server('--token', token),
    });
    sync();
    assert.deepEqual(json(claude).deniedMcpServers, [
      { serverName: 'env' },
      { serverCommand: ['node', 'b'] },
      { serverUrl: 'https://example.com/mcp' },
      ...['wildcard', 'variable', 'foreign', 'secret'].map((serverName) => ({ serverName })),
    ]);
    assert.ok(!text('~/.mcp-latch/enforcement.json').includes(token));
    assert.ok(!fs.existsSync(scratch.path('~/.claude.json')));
  });

  it('denies a name that is a secret, and lifts it again, without storing or printing it', () => {
    const [kept, approved] = ['a1B2c3D4e5F6', 'g7H8i9J0k1L2'].map((part) => `ghp_${part.repeat(3)}`);
    const servers = { [kept]: server('${A}'), [approved]: server('${B}') };
    const outputs = [];
    function denied() {
      const { stdout, stderr } = scratch.cli(['sync']);
      outputs.push(stdout + stderr, doctor().stdout, text('~/.mcp-latch/enforcement.json'));
      assert.deepEqual(
        json(claude).deniedMcpServers.map(({ serverName }) => serverName),
        json(copilot).disabledMcpServers,
      );
      return json(copilot).disabledMcpServers;
    }
    trust(scratch.project);
    declare(servers);
    assert.deepEqual(denied(), [kept, approved]);
    assert.equal(doctor().status, 0);

    for (const broken of [JSON.stringify({ mcpServers: servers }).slice(0, -1), '{"mcpServers": {']) {
      scratch.write('.mcp.json', broken);
      assert.deepEqual(denied(), [kept, approved]);
      assert.deepEqual(denied(), [kept, approved]);
      assert.equal(outputs.at(-1), outputs.at(-4), 'A second sync leaves the ledger as it is');
    }

    declare(servers);
    scratch.approve(scratch.scan().servers[1].id);
    assert.deepEqual(denied(), [kept]);
    outputs.push(sync('--undo'));
    assert.deepEqual([json(claude), json(copilot)], [{}, {}]);
    assert.doesNotMatch(outputs.join(), /a1B2c3|g7H8i9/);
  });

  it("leaves the user's own entries, and each file as it was after undo", () => {
    const before = {
      [claude]: '\uFEFF{\r\n\t"deniedMcpServers": [{"serverName": "mine"}]\r\n}',
      [copilot]: '// mine\n{ "disabledMcpServers": ["a", /* why */], }\n',
      [gemini]: '',
    };
    for (const [file, content] of Object.entries(before)) scratch.write(file, content);
    trust(scratch.project);
    scratch.write('~/.gemini/trustedFolders.json', { [scratch.project]: 'TRUST_PARENT' });
    declare({ a: server('a'), b: server('b') });
    scratch.write('.gemini/settings.json', { mcp: { serverCommand: 'node c' } });
    sync();
    assert.deepEqual(json(gemini), { mcp: { excluded: ['mcp'] } });
    scratch.approve('a');
    assert.match(text(copilot), /\["a", \/\* why \*\/ "b",\]/);
    sync('--undo');
    for (const [file, content] of Object.entries(before)) assert.equal(text(file), content);
  });

  it('says when no list can take a name, and undoes two lists in one file', () => {
    scratch.write('~/.gemini/trustedFolders.json', { [scratch.project]: 'TRUST_FOLDER' });
    scratch.write('.gemini/settings.json', { mcpServers: { '': server() } });
    declare({ a: server('a'), ' b': server('${B}') });
    const output = sync();
    assert.match(output, /not enforced: "" for Gemini CLI. The deny list cannot take its name/);
    assert.doesNotMatch(output, /for Claude Code/);
    assert.deepEqual([json(claude).disabledMcpjsonServers, json(gemini)], [[' b'], {}]);
    assert.equal(scratch.cli(['exec', '--', scratch.path('claude')]).status, 1);
    sync('--undo');
    assert.ok(!fs.existsSync(scratch.path('~/.claude')));
  });

  it('lifts an entry only when its last cause is approved or gone, wherever sync runs', () => {
    const [first, second] = [scratch.folder('first'), scratch.folder('second')];
    trust(first, second);
    for (const folder of [first, second]) declare({ a: server(folder) }, folder);
    for (const folder of [first, second]) sync(folder);
    fs.rmSync(first, { recursive: true });
    sync();
    assert.deepEqual(json(copilot).disabledMcpServers, ['a']);
    declare({}, second);
    assert.match(sync(), /lifted "a"/);
    assert.ok(!fs.existsSync(scratch.path(copilot)) && !fs.existsSync(scratch.path('~/.claude')));
  });

  it('denies every name in an invalid file, and keeps the entries of one that cannot be read', () => {
    scratch.write('.mcp.json', '{"mcpServers": {"a": {"command": "x"}, "b": {"command": ');
    assert.equal(scratch.cli(['sync']).status, 2);
    assert.deepEqual(json(claude).deniedMcpServers, [{ serverName: 'a' }, { serverName: 'b' }]);
    fs.rmSync(scratch.path('.mcp.json'));
    fs.mkdirSync(scratch.path('.mcp.json'));
    assert.equal(scratch.cli(['sync']).status, 2);
    assert.equal(json(claude).deniedMcpServers.length, 2);
  });

  it('finds the names behind nesting that is past the limit', () => {
    scratch.write('.mcp.json', `{"x": ${'['.repeat(99)}${']'.repeat(99)}, "mcpServers": {"a": {"command": "x"}}}`);
    scratch.cli(['sync']);
    assert.deepEqual(json(claude).deniedMcpServers, [{ serverName: 'a' }]);
  });

  it('does not write a settings file that does not parse, and still writes the others', () => {
    scratch.write(claude, '{"model": ');
    trust(scratch.project);
    declare({ a: server() });
    const run = scratch.cli(['sync']);
    assert.equal(run.status, 2);
    assert.match(run.stderr, /Claude Code's deny list is not in force.*syntax error/);
    assert.equal(text(claude), '{"model": ');
    assert.deepEqual(json(copilot).disabledMcpServers, ['a']);
  });

  it('names both servers when a block also hits an approved one, and lifts it for that version alone', () => {
    const other = scratch.folder('other');
    trust(scratch.project, other);
    const approved = declare({ a: server('good') });
    scratch.approve('a');
    const pending = declare({ a: server('other') }, other);
    const output = sync(other);
    assert.ok(
      output.includes(`Blocking "a" in ${pending} by name also stops the approved "a" in ${approved}.`),
      output,
    );
    assert.doesNotMatch(sync('--lift', /--lift (\w+)/.exec(output)[1]), /also stops/);
    assert.deepEqual(json(copilot), {});
    declare({ a: server('changed again') }, other);
    sync(other);
    assert.deepEqual(json(copilot).disabledMcpServers, ['a']);
  });

  it('does not believe a folder that only claims to be a worktree', () => {
    fs.mkdirSync(scratch.path('.git'));
    declare({ a: server('./a.js') });
    scratch.approve('a');
    const other = scratch.folder('other');
    scratch.write(join(other, '.git'), `gitdir: ${scratch.path('.git/worktrees/other')}\n`);
    declare({ a: server('./a.js') }, other);
    sync(other);
    assert.deepEqual(json(claude).deniedMcpServers, [{ serverName: 'a' }]);
  });

  it('goes on denying after its ledger is damaged', () => {
    declare({ a: server('a') });
    sync();
    scratch.write('~/.mcp-latch/enforcement.json', '{');
    declare({ a: server('a'), b: server('b') });
    assert.match(sync(), /damaged/);
    assert.equal(json(claude).deniedMcpServers.length, 2);
    sync('--undo');
    assert.deepEqual(json(claude), {});
  });

  it('follows configs, trust and the client’s own writes with --watch, and leaves its entries behind', async () => {
    const watcher = spawn(process.execPath, [cliPath, 'sync', '--watch'], { cwd: scratch.project, env: scratch.env });
    try {
      await once(watcher.stdout, 'data');
      declare({ a: server('a') });
      await eventually(() => json(claude).deniedMcpServers.length === 1);
      assert.deepEqual(json(copilot), {});
      trust(scratch.project);
      await eventually(() => json(copilot).disabledMcpServers.length === 1);
      scratch.write(copilot, { model: 'm' });
      await eventuallyPasses(() => assert.deepEqual(json(copilot), { model: 'm', disabledMcpServers: ['a'] }));
    } finally {
      watcher.kill();
    }
    // Windows has no signal that a process could handle.
    assert.deepEqual(await once(watcher, 'exit'), isWindows ? [null, 'SIGTERM'] : [0, null]);
    assert.equal(json(claude).deniedMcpServers.length, 1);
  });

  it('has doctor exit 1 until the lists are in force, and say why', () => {
    declare({ a: server('a') });
    const claudeRow = (run) => JSON.parse(run.stdout).clients.find(({ client }) => client === 'claude-code');
    assert.equal(doctor().status, 1);
    sync();
    const healthy = doctor();
    assert.equal(healthy.status, 0, healthy.stdout);
    assert.equal(claudeRow(healthy).how, "by the client's deny list");
    declare({ a: server('changed with no sync') });
    assert.match(claudeRow(doctor()).notEnforced[0].detail, /not on the deny list yet/);
    scratch.write(claude, { ...json(claude), cleanupPeriodDays: '30' });
    const flawed = doctor();
    assert.equal(flawed.status, 1);
    assert.match(claudeRow(flawed).detail, /"cleanupPeriodDays" must be a number/);
    assert.equal(claudeRow(flawed).notEnforced[0].name, 'a');
  });
});

describe('policy', () => {
  it('lists approved launches, never a name or a secret', () => {
    const scratch = new Scratch();
    const secret = server('--token', `ghp_${'a1B2c3D4e5F6'.repeat(3)}`);
    const remote = { type: 'http', url: 'https://example.com/mcp' };
    scratch.write('.mcp.json', { mcpServers: { a: server('a'), remote, secret, pending: server('b') } });
    for (const name of ['a', 'remote', 'secret']) scratch.approve(name);
    const allowed = [{ serverCommand: ['node', 'a'] }, { serverUrl: remote.url }];
    const run = scratch.cli(['policy', 'claude-code']);
    assert.deepEqual(JSON.parse(run.stdout), { allowManagedMcpServersOnly: true, allowedMcpServers: allowed });
    assert.match(run.stderr, /"secret" is left out/);
    assert.equal(run.status, 1);
    assert.deepEqual(JSON.parse(scratch.cli(['policy', 'vscode']).stdout), { ChatAllowedMcpServers: allowed });
  });
});
