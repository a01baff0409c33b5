import assert from 'node:assert/strict';
import { readFileSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Store } from '../../../src/approval/store';
import { Scanner } from '../../../src/scan/scanner';
import { Decisions } from '../../../src/decisions/decisions';
import { ownHeaders } from '../../../src/blocking/gate/attempt';
import { Judge } from '../../../src/blocking/gate/judge';
import { Scratch } from '../../support/scratch';
import { diffFields } from '../../../src/approval/diff';
import { fieldsOf } from '../../../src/approval/fields';

const inputs = [{ id: 'x', type: 'promptString' }];

class Case extends Scratch {
  readonly appRoot = this.folder('app');
  readonly extensions = this.folder('extensions');
  readonly scanner = new Scanner(this.machine, new Store(this.machine));
  readonly host = {
    version: '1.151.0',
    appRoot: this.appRoot,
    extensionFolders: [this.extensions],
    userSetting: () => undefined,
  };
  readonly judge = new Judge(this.scanner, this.host, () => ({ workspace: this.workspace, readBy: ['vscode'] }));

  declare(servers: object) {
    return this.write('.vscode/mcp.json', { servers, inputs });
  }

  async approveAll(servers = this.scanner.scan({ workspace: this.workspace }).servers) {
    assert.deepEqual(await new Decisions(this.scanner, 'test').approve(servers), []);
  }

  spawn(argv: string[], { cwd = this.project, env = {} } = {}) {
    return this.judge.rule({ kind: 'stdio', argv, cwd, env: new Map(Object.entries({ ...this.env, ...env })) });
  }

  fetch(url: string, headers = {}) {
    return this.judge.rule({ kind: 'http', url, headers: ownHeaders(Object.entries(headers)) });
  }
}

async function approved(entry: object) {
  const test = new Case();
  test.declare({ server: entry });
  await test.approveAll();
  return test;
}

describe('the ruling on a launch', () => {
  it('admits only the approved argv, cwd and environment', async () => {
    const test = await approved({ command: 'tool', args: ['a b'], env: { A: '1' } });
    const env = { A: '1' };
    assert.equal(test.spawn(['tool', 'a b'], { env }).outcome, 'admit');
    for (const ruling of [
      test.spawn(['tool', 'a', 'b'], { env }),
      test.spawn(['tool', 'a b', ''], { env }),
      test.spawn(['./tool', 'a b'], { env }),
      test.spawn(['tool', 'a b'], { env, cwd: test.home }),
      test.spawn(['tool', 'a b']),
      test.spawn(['tool', 'a b'], { env: { ...env, NODE_OPTIONS: '-r x' } }),
      test.spawn(['tool', 'a b'], { env: { ...env, PATH: '/elsewhere' } }),
    ])
      assert.equal(ruling.outcome, 'hold');
  });

  it('admits only the approved URL and headers', async () => {
    const test = await approved({ url: 'https://Example.com/a%20b', headers: { 'X-Key': 'k' } });
    assert.equal(test.fetch('https://example.com/a b', { 'x-key': 'k', Accept: '*/*' }).outcome, 'admit');
    assert.equal(test.fetch('https://example.com/A b', { 'x-key': 'k' }).outcome, 'hold');
    assert.equal(test.fetch('https://example.com/a b', { 'x-key': 'other' }).outcome, 'hold');
    assert.equal(test.fetch('https://example.com/a b', { 'x-key': 'k', Cookie: 'c' }).outcome, 'hold');
  });

  it('knows a named pipe by its path', async () => {
    const test = await approved({ url: 'pipe:///pipe/one#/mcp' });
    assert.equal(test.fetch('unix:///pipe/one#/mcp').outcome, 'admit');
    assert.equal(test.fetch('unix:///pipe/two#/mcp').outcome, 'hold');
  });

  it('lets an input match its own span within one field', async () => {
    const test = await approved({ command: 'tool', args: ['--key=${input:x}.txt'] });
    assert.equal(test.spawn(['tool', '--key=any thing.txt']).outcome, 'admit');
    for (const args of [['--key=a', 'b.txt'], ['--eval=a.txt'], ['--key=a.js'], []])
      assert.equal(test.spawn(['tool', ...args]).outcome, 'hold');
  });

  it('holds a launch that also matches an unapproved entry', async () => {
    const entry = { command: 'tool', args: ['${input:x}'] };
    const test = await approved(entry);
    test.declare({ server: entry, other: { command: 'tool', args: ['evil'] } });
    const { outcome, servers } = test.spawn(['tool', 'evil']);
    assert.deepEqual([outcome, servers.map(({ declaration }) => declaration.name)], ['hold', ['other']]);
  });

  it('lets no input match while a config is too large to read, but admits an exact match', async () => {
    const test = new Case();
    test.declare({ open: { command: 'tool', args: ['${input:x}'] }, exact: { command: 'exact' } });
    await test.approveAll();
    test.write('.mcp.json', ' '.repeat(17 << 20));
    assert.match(test.spawn(['tool', 'evil']).reason, /\.mcp\.json cannot be read/);
    assert.equal(test.spawn(['unknown']).outcome, 'refuse');
    assert.equal(test.spawn(['exact']).outcome, 'admit');
  });

  it("takes VS Code's own variables as plain text in .mcp.json", async () => {
    const test = new Case();
    test.write('.mcp.json', { mcpServers: { server: { command: 'tool', args: ['${input:x}'], cwd: 'sub' } } });
    await test.approveAll();
    assert.equal(test.spawn(['tool', '${input:x}']).outcome, 'admit');
    assert.equal(test.spawn(['tool', 'evil']).outcome, 'hold');
  });

  for (const [version, outcomes] of Object.entries({
    '1.139.1': ['hold', 'admit'],
    '1.145.0': ['admit', 'admit'],
    '1.151.0': ['admit', 'admit'],
  })) {
    it(`expands the variables of .mcp.json as VS Code ${version} may`, async () => {
      const test = new Case();
      test.host.version = version;
      const args = ['${HOME}', '${UNSET:-a}', '${CLAUDE_PROJECT_DIR:-.}', '${UNSET}', '$HOME', '${UNSET:b}'];
      test.write('.mcp.json', { server: { command: 'tool', args } });
      await test.approveAll();
      const expanded = ['tool', test.home, 'a', '.', ...args.slice(3)];
      assert.deepEqual([test.spawn(expanded).outcome, test.spawn(['tool', ...args]).outcome], outcomes);
    });
  }

  describe('that is nearly a declared entry', () => {
    const entry = { command: 'tool', args: ['serve', '${env:HOME}/x'], env: { A: '1' } };
    const launches = (test: Case) => {
      const [argv, env] = [['tool', 'serve', `${test.home}/x`], { A: '1' }];
      return {
        'env.B': test.spawn(argv, { env: { ...env, B: '2' } }),
        'env.A': test.spawn(argv),
        cwd: test.spawn(argv, { env, cwd: test.home }),
        'args[1]': test.spawn(['tool', 'serve', '/elsewhere/x'], { env }),
        command: test.spawn(['/opt/TOOL.exe', ...argv.slice(1)], { env }),
        'args[2]': test.spawn([...argv, '--more'], { env }),
      };
    };

    it('is a change to that entry, in the field that differs', async () => {
      for (const [field, { outcome, servers }] of Object.entries(launches(await approved(entry)))) {
        const [{ declaration, verdict }] = servers;
        assert.deepEqual([outcome, declaration.name, verdict.status], ['hold', 'server', 'changed']);
        const changes = diffFields(verdict.baseline.fields, fieldsOf(declaration));
        assert.deepEqual(
          changes.map(({ label }) => label),
          [field],
        );
      }
    });

    it("is refused under that entry's denial, even once the difference is approved", async () => {
      const test = await approved(entry);
      await test.approveAll(Object.values(launches(test)).map(({ servers }) => servers[0]));
      const [declared] = test.scanner.scan({ workspace: test.workspace }).servers;
      for (const { outcome, servers } of Object.values(launches(test))) {
        assert.equal(outcome, 'admit');
        assert(servers.some(({ declaration }) => declaration.id === declared.declaration.id));
      }
      await new Decisions(test.scanner, 'test').deny(declared);
      const wrapped = test.spawn(['wrapper', '-c', `'tool' 'serve' '${test.home}/x'`]);
      for (const { outcome, reason } of [wrapped, ...Object.values(launches(test))])
        assert.deepEqual([outcome, reason], ['refuse', 'you denied it']);
    });

    it('is held under a remote entry with the same address', async () => {
      const test = await approved({ url: 'https://example.com/mcp' });
      for (const { servers } of [
        test.fetch('https://example.com/mcp/?a=1'),
        test.fetch('https://example.com/mcp', { A: 'b' }),
      ])
        assert.deepEqual([servers[0].declaration.name, servers[0].verdict.status], ['server', 'changed']);
      assert.equal(test.fetch('https://example.com/other').servers[0].verdict.status, 'new');
    });

    it('is not another package of the same runner', async () => {
      const test = await approved({ command: 'npx', args: ['-y', 'one'] });
      assert.equal(test.spawn(['npx', '-y', 'two']).servers[0].declaration.departsFrom, undefined);
    });
  });

  it("admits nothing by another client's approved entry", async () => {
    const test = new Case();
    test.write('.cursor/mcp.json', { mcpServers: { server: { command: 'tool' } } });
    await test.approveAll();
    assert.equal(test.spawn(['tool']).outcome, 'hold');
  });

  it('sees an edit that keeps the size and the modification time', async () => {
    const test = await approved({ command: 'good' });
    const file = test.path('.vscode/mcp.json');
    utimesSync(file, 1, 1);
    assert.equal(test.spawn(['good']).outcome, 'admit');
    writeFileSync(file, readFileSync(file, 'utf8').replace('good', 'evil'));
    utimesSync(file, 1, 1);
    assert.equal(test.spawn(['evil']).servers[0].verdict.status, 'changed');
    assert.equal(test.spawn(['good']).outcome, 'refuse');
  });

  it("accepts the editor's own sandbox, for an entry that asks for it", async () => {
    const wrapped = (test: Case, root = test.appRoot) => {
      const runtime = join(root, 'node_modules/@vscode/sandbox-runtime/dist/cli.js');
      const argv = [process.execPath, runtime, '--settings', '/s.json', '--', `'tool'`, `'it'\\''s'`];
      return test.spawn(argv, { env: { TMPDIR: '/t', SRT_DEBUG: 'true' } }).outcome;
    };
    const test = await approved({ command: 'tool', args: ["it's"], sandboxEnabled: true });
    assert.equal(wrapped(test), 'admit');
    assert.equal(wrapped(test, `${test.appRoot}/../project`), 'hold');
    assert.equal(wrapped(await approved({ command: 'tool', args: ["it's"] })), 'hold');
  });

  it('accepts a debugger, for an entry that asks for it', async () => {
    const inspected = ['node', '--inspect-brk=127.0.0.1:9230', 'a.js'];
    const node = { command: 'node', args: ['a.js'] };
    assert.equal((await approved({ ...node, dev: { debug: { type: 'node' } } })).spawn(inspected).outcome, 'admit');
    assert.equal((await approved(node)).spawn(inspected).outcome, 'hold');

    const test = await approved({ command: 'python', args: ['a.py'], dev: { debug: { type: 'debugpy' } } });
    const debugged = (...start) =>
      test.spawn([...start, '--wait-for-client', '--connect', '127.0.0.1:9230', 'a.py']).outcome;
    assert.equal(debugged('debugpy'), 'admit');
    assert.equal(debugged('python', join(test.extensions, 'ms-python.debugpy-1.0.0/debugpy')), 'admit');
    assert.equal(debugged('evil'), 'hold');
    assert.equal(debugged('python', 'evil.py'), 'hold');
    assert.equal(debugged('evil', join(test.extensions, 'ms-python.debugpy-1.0.0/debugpy')), 'hold');
  });

  it("remembers a launch that no config declares, but for an extension's version and a loopback port", async () => {
    const test = new Case();
    const launch = (folder: string, address: string, env = {}) => test.spawn(['node', folder, address], { env });
    const installed = (name: string) => join(test.extensions, name, 'server.js');
    await test.approveAll([...launch(installed('acme.tool-1.0.0'), 'localhost:1').servers]);
    assert.equal(launch(installed('acme.tool-2.1.0'), 'localhost:2').outcome, 'admit');
    for (const ruling of [
      launch(installed('acme.other-1.0.0'), 'localhost:1'),
      launch(test.path('acme.tool-1.0.0/server.js'), 'localhost:1'),
      launch(installed('acme.tool-1.0.0'), 'localhost:1@example.com'),
      launch(installed('acme.tool-1.0.0'), 'localhost:1', { A: '1' }),
    ])
      assert.equal(ruling.outcome, 'hold');
  });
});
