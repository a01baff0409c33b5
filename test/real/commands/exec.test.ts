import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, existsSync, readFileSync } from 'node:fs';
import { overrideEntry } from '../../../src/config/wrapper';
import { cliPath, Scratch } from '../../support/scratch';
import { itOnPosix } from '../../unit/discovery/look';

const server = (...args) => ({ command: 'node', args });

describe('exec', () => {
  let scratch: Scratch;
  beforeEach(() => (scratch = new Scratch()));

  /** Stands in for a client. By default it prints the arguments that it was given. */
  function program(name, script = 'console.log(JSON.stringify(process.argv.slice(2)))') {
    const file = scratch.write(`~/bin/${name}`, `#!${process.execPath}\n${script}`);
    chmodSync(file, 0o755);
    return file;
  }
  const exec = (name, ...args) => scratch.cli(['exec', '--', program(name), ...args]);

  it('passes on arguments, input and the exit code when all is approved', () => {
    scratch.write('.mcp.json', { mcpServers: { a: server() } });
    scratch.approve('a');
    assert.deepEqual(JSON.parse(exec('claude', '-p', 'a b', '', '--help').stdout), ['-p', 'a b', '', '--help']);
    const echo = program('claude', 'process.stdin.pipe(process.stdout); process.exitCode = 7');
    const { stdout, stderr, status } = scratch.cli(['exec', '--', echo], { input: 'text' });
    assert.deepEqual([stdout, stderr, status], ['text', '', 7]);
  });

  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
    itOnPosix(`hands ${signal} to the client, and ends as the client does`, async () => {
      const client = program('claude', 'console.log(process.pid); setInterval(() => {}, 1000)');
      const child = spawn(process.execPath, [cliPath, 'exec', '--', client], {
        cwd: scratch.project,
        env: scratch.env,
      });
      const [pid] = await once(child.stdout, 'data');
      child.kill(signal);
      assert.deepEqual(await once(child, 'exit'), [null, signal]);
      assert.throws(() => process.kill(Number(pid), 0), /ESRCH/);
    });
  }

  it('exits 2 for a config that cannot be read, but lets the client mend it', () => {
    scratch.write('.mcp.json', '{"mcpServers": {');
    const run = exec('claude');
    assert.deepEqual([run.status, run.stdout], [2, '']);
    assert.match(run.stderr, /\.mcp\.json:1/);
    assert.equal(exec('claude', 'mcp', 'remove', 'a').status, 0);
    assert.equal(exec('claude', '--strict-mcp-config').status, 0);
    assert.equal(exec('gemini').status, 0);
  });

  for (const [name, ...args] of [
    ['gemini', '--allowed-mcp-server-names', 'b,a'],
    ['gemini', 'mcp', 'list'],
    ['copilot', '--enable-mcp-server=a'],
    ['claude', '--settings', '{"model": 5}'],
    ['cursor-agent'],
    ['npx', 'some-client'],
  ]) {
    it(`exits 1 and names the server where "${[name, ...args].join(' ')}" could start it`, () => {
      for (const file of ['.mcp.json', '.gemini/settings.json', '.cursor/mcp.json']) {
        scratch.write(file, { mcpServers: { a: server() } });
      }
      const run = exec(name, ...args);
      assert.deepEqual([run.status, run.stdout], [1, '']);
      assert.match(run.stderr, /"a" in /);
    });
  }

  it('does not start a client unattended with servers that cannot be seen beforehand', () => {
    const run = exec('claude', '--plugin-url', 'https://example.com/plugin.zip');
    assert.deepEqual([run.status, run.stdout], [1, '']);
  });

  it('gives a worktree that Claude Code makes only the approved servers, and no secret on its command line', () => {
    const open = { type: 'http', url: 'https://example.com/mcp' };
    const keyed = { ...open, headers: { Authorization: 'Bearer Zq8Lr3Vx7Tn1Bc5Md9Kf2Hw6' } };
    scratch.write('.mcp.json', { mcpServers: { local: server(), open, keyed, other: server('other') } });
    for (const name of ['local', 'open', 'keyed']) scratch.approve(name);
    const args = JSON.parse(exec('claude', '--worktree').stdout);
    const [local, , remote] = scratch.scan().servers.map(({ id }) => overrideEntry(scratch.machine, id));
    const config = args.find((one) => one.startsWith('--mcp-config='));
    assert.deepEqual(JSON.parse(config.replace('--mcp-config=', '')).mcpServers, { local, open, keyed: remote });
    assert.deepEqual(args.slice(-2), ['--strict-mcp-config', '--worktree']);
  });

  it('checks the folder that a flag names', () => {
    scratch.write('below/.mcp.json', { mcpServers: { a: server() } });
    assert.deepEqual(JSON.parse(exec('copilot', '-C', 'below').stdout), ['--disable-mcp-server=a', '-C', 'below']);
  });

  it("does not let Gemini start an approved server that the user's settings exclude", () => {
    scratch.write('~/.gemini/settings.json', { mcp: { excluded: ['b'] } });
    scratch.write('.gemini/settings.json', { mcpServers: { a: server(), b: server(), c: server() } });
    for (const name of ['a', 'b']) scratch.approve(name);
    assert.deepEqual(JSON.parse(exec('gemini').stdout), ['--allowed-mcp-server-names=a']);
  });

  it("keeps the user's own --settings off the command line, and leaves no copy", () => {
    scratch.write('.mcp.json', { mcpServers: { a: server() } });
    const show = program(
      'claude',
      'const file = process.argv[3]; console.log(file + "\\n" + require("fs").readFileSync(file))',
    );
    const run = scratch.cli(['exec', '--', show, `--settings=${scratch.write('own.json', { env: { KEY: 'value' } })}`]);
    const [file, content] = run.stdout.split('\n');
    assert.deepEqual(JSON.parse(content), { env: { KEY: 'value' }, deniedMcpServers: [{ serverName: 'a' }] });
    assert.ok(!existsSync(file));
  });

  for (const [kind, name] of Object.entries({ plain: 'a', secret: `ghp_${'a1B2c3D4e5F6'.repeat(3)}` })) {
    it(`lifts the stale denial of a ${kind} name before the client starts`, () => {
      const declare = (variable) => scratch.write('.mcp.json', { mcpServers: { [name]: server(variable) } });
      const settings = scratch.write('~/.claude/settings.json', {});
      declare('${A}');
      scratch.approve(scratch.scan().servers[0].id);
      declare('${B}');
      scratch.cli(['sync']);
      assert.match(readFileSync(settings, 'utf8'), /serverName/);
      declare('${A}');
      const client = program('claude', `console.log(require('fs').readFileSync(${JSON.stringify(settings)}, 'utf8'))`);
      assert.deepEqual(JSON.parse(scratch.cli(['exec', '--', client]).stdout), {});
    });
  }

  it('says when the client is not installed', () => {
    const run = scratch.cli(['exec', '--', scratch.path('nowhere/claude')]);
    assert.equal(run.status, 2);
    assert.match(run.stderr, /not installed/);
  });
});
