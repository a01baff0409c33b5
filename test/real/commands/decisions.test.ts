import assert from 'node:assert/strict';
import { readdirSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { assessAll } from '../../support/looking';
import { Scratch } from '../../support/scratch';
import { itOnPosix } from '../../unit/discovery/look';

describe('deciding on the command line', () => {
  let scratch;
  const declare = (...args) => scratch.write('.mcp.json', { mcpServers: { a: { command: 'node', args } } });
  const server = () => assessAll(scratch)[0];
  const status = () => server().verdict.status;
  beforeEach(() => {
    scratch = new Scratch();
    declare('one');
  });

  it('lists one element for a declaration that several clients read', () => {
    const { version, servers, problems } = scratch.scan();
    assert.deepEqual([version, servers.length, problems], [1, 1, []]);
    const { name, scope, file, line, transport, status, clients, fingerprint } = servers[0];
    assert.deepEqual(
      [name, scope, file, line, transport, status],
      ['a', 'workspace', scratch.path('.mcp.json'), 3, 'stdio', 'new'],
    );
    assert.ok(['vscode', 'claude-code', 'copilot-cli'].every((client) => clients.includes(client)));
    assert.match(fingerprint, /^[0-9a-f]{64}$/);
  });

  it('passes check only while the approved version is in the file', () => {
    assert.equal(scratch.cli(['check']).status, 1);
    scratch.approve('a');
    assert.equal(scratch.cli(['check']).status, 0);
    declare('two');
    const run = scratch.cli(['check']);
    assert.equal(run.status, 1);
    assert.match(run.stdout, /^changed +"a"/);
  });

  it('approves neither by name alone nor a version that has moved', () => {
    const { fingerprint } = server();
    declare('two');
    assert.match(scratch.cli(['approve', 'a']).stderr, /a name alone approves nothing/);
    assert.equal(scratch.cli(['approve', 'a', '--fingerprint', fingerprint]).status, 2);
    assert.equal(status(), 'new');
  });

  it('needs --pins where code-loading values come from outside the entry', () => {
    scratch.write('.mcp.json', { mcpServers: { a: { command: 'node', envFile: '.env' } } });
    scratch.write('.env', 'NODE_OPTIONS=--require=./one.js');
    const { fingerprint, pins } = server();
    const approve = (...more) => scratch.cli(['approve', 'a', '--fingerprint', fingerprint, ...more]);
    assert.match(approve().stderr, /NODE_OPTIONS in \.env: --require=\.\/one\.js/);
    scratch.write('.env', 'NODE_OPTIONS=--require=./two.js');
    assert.equal(approve('--pins', pins.digest).status, 2);
    assert.equal(status(), 'new');
    assert.equal(approve('--pins', server().pins.digest).status, 0);
    assert.equal(status(), 'approved');
  });

  it('asks again for an older version, and says when it was approved', () => {
    scratch.approve('a');
    declare('two');
    scratch.approve('a');
    declare('one');
    assert.equal(status(), 'changed');
    assert.ok(Date.now() - Date.parse(server().verdict.formerlyApprovedAt) < 600_000);
  });

  it('keeps both versions on request', () => {
    scratch.approve('a');
    declare('two');
    scratch.cli(['approve', 'a', '--fingerprint', server().fingerprint, '--keep-earlier']);
    assert.equal(status(), 'approved');
    declare('one');
    assert.equal(status(), 'approved');
  });

  it('leaves the earlier approval valid when a change is denied', () => {
    scratch.approve('a');
    declare('two');
    scratch.cli(['deny', 'a']);
    assert.equal(status(), 'denied');
    declare('three');
    assert.equal(status(), 'changed');
    declare('one');
    assert.equal(status(), 'approved');
  });

  it('keeps a denied server denied through edits, until it is approved', () => {
    scratch.cli(['deny', 'a']);
    declare('two');
    assert.equal(status(), 'denied');
    assert.equal(scratch.cli(['check']).status, 1);
    assert.equal(scratch.cli(['check', '--allow-denied']).status, 0);
    scratch.approve('a');
    assert.equal(status(), 'approved');
  });

  itOnPosix('does not carry an approval to another folder, even through a link to the same file', () => {
    scratch.approve('a');
    const other = scratch.folder('other');
    symlinkSync(scratch.path('.mcp.json'), join(other, '.mcp.json'));
    assert.equal(scratch.scan(other).servers[0].status, 'new');
  });

  itOnPosix('knows a folder under any of its names', () => {
    scratch.approve('a');
    symlinkSync(scratch.project, join(scratch.root, 'alias'), 'junction');
    assert.equal(scratch.scan(join(scratch.root, 'alias')).servers[0].status, 'approved');
  });

  it('loses no approval while the file is broken', () => {
    scratch.approve('a');
    scratch.write('.mcp.json', '{ "mcpServers": { "a": { "command": "node", "args": ["one"] }');
    assert.equal(status(), 'invalid');
    const run = scratch.cli(['check']);
    assert.equal(run.status, 2);
    assert.match(run.stderr, /\.mcp\.json:1: JSON syntax error/);
    assert.equal(scratch.cli(['approve', 'a', '--fingerprint', server().fingerprint]).status, 2);
    declare('one');
    assert.equal(status(), 'approved');
  });

  it('resets one server, the folder, or everything', () => {
    scratch.write('~/.cursor/mcp.json', { mcpServers: { mine: { command: 'node' } } });
    const statuses = () => assessAll(scratch).map(({ verdict }) => verdict.status);
    for (const [args, expected] of [
      [['mine'], ['approved', 'new']],
      [[], ['new', 'approved']],
      [['--all'], ['new', 'new']],
    ]) {
      for (const name of ['a', 'mine']) scratch.approve(name);
      assert.equal(scratch.cli(['reset', ...args]).status, 0);
      assert.deepEqual(statuses(), expected);
    }
  });

  it('offers the ids when a name is ambiguous', () => {
    scratch.write('.cursor/mcp.json', { mcpServers: { a: { command: 'node' } } });
    const run = scratch.cli(['deny', 'a']);
    assert.equal(run.status, 2);
    for (const { declaration } of assessAll(scratch)) assert.ok(run.stderr.includes(declaration.id));
  });

  it('never reviews without a terminal, whatever is piped in', () => {
    const run = scratch.cli(['review'], { input: 'a\n' });
    assert.equal(run.status, 2);
    assert.equal(status(), 'new');
  });

  it('logs each decision', () => {
    scratch.approve('a');
    scratch.cli(['deny', 'a']);
    scratch.cli(['reset', 'a']);
    const { events } = JSON.parse(scratch.cli(['log', 'a', '--format', 'json']).stdout);
    assert.deepEqual(
      events.map(({ kind }) => kind),
      ['approved', 'denied', 'reset'],
    );
  });

  it('writes nothing while only looking, and keeps the store private', function () {
    scratch.cli(['scan']);
    scratch.cli(['check']);
    assert.deepEqual(readdirSync(scratch.home), []);
    // Windows has no file modes.
    if (process.platform === 'win32') return;
    scratch.approve('a');
    for (const name of ['.', ...readdirSync(scratch.path('~/.mcp-latch'), { recursive: true })]) {
      assert.equal(statSync(scratch.path(`~/.mcp-latch/${name}`)).mode & 0o077, 0, name);
    }
  });
});
