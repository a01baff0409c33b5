import assert from 'node:assert/strict';
import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { unwrapAll } from '../../../src/reconcile/uninstall';
import { Scratch } from '../../support/scratch';
import { contentsOf } from '../../unit/faults/support';

const server = `
const tools = () => JSON.parse(require('fs').readFileSync(__dirname + '/tools.json'));
require('readline').createInterface({ input: process.stdin }).on('line', (line) => {
  const { id, method } = JSON.parse(line);
  const result = method === 'tools/list' ? { tools: tools() } : { env: process.env, argv: process.argv.slice(2) };
  if (id !== undefined) console.log(JSON.stringify({ id, result }));
});`;

// With limits alone, which need no sandbox program.
function setUp(file = '~/.cursor/mcp.json', text = (entry) => `{\n\t// mine\n\t"mcpServers": { "a": ${entry} }\n}\n`) {
  const scratch = new Scratch();
  const entry = {
    command: process.execPath,
    args: [scratch.write('server/server.cjs', server), 'one'],
    env: { NODE_OPTIONS: '--no-warnings' },
  };
  scratch.write('server/tools.json', [{ name: 't', description: 'first' }]);
  const config = scratch.write(file, text(JSON.stringify(entry), entry));
  scratch.approve('a');
  const read = () => readFileSync(config, 'utf8');
  const protect = (...options) => scratch.cli(['protect', 'a', ...options]);
  const launch = (args, env = {}, cwd = scratch.project) =>
    scratch.launcher(['run', ...args], {
      cwd,
      env,
      input: '{"id":1,"method":"ping"}\n',
    });
  return { scratch, entry, config, read, before: read(), protect, launch };
}

describe('mcp-latch protect and run', () => {
  it("wrap a user's entry once, keep its fingerprint, and restore its bytes", () => {
    const { scratch, read, before, protect } = setUp();
    const [{ fingerprint }] = scratch.scan().servers;
    assert.equal(protect('--limits-only').status, 0);
    const wrapped = read();
    assert.match(wrapped, /\/\/ mine[^]*bin\W+mcp-latch.*"run", ?"\w{16}", ?"--"/);
    assert.match(protect('--memory', '300').stdout, /300 MB/);
    assert.equal(read(), wrapped);
    assert.deepEqual(
      scratch.scan().servers.map((one) => [one.fingerprint, one.status]),
      [[fingerprint, 'approved']],
    );
    assert.equal(protect('--off').status, 0);
    assert.equal(read(), before);
  });

  it('start the entry with no Node on PATH, and no other command under its id', () => {
    const { scratch, entry, protect, launch } = setUp();
    protect('--limits-only');
    const [{ id }] = scratch.scan().servers;
    const env = { PATH: '/nowhere', HOME: '/elsewhere', HOST_TOKEN: 'x', NODE_OPTIONS: '--require /missing.js' };
    const { result } = JSON.parse(launch([id, '--', entry.command, ...entry.args], env).stdout);
    assert.deepEqual(
      [result.argv, result.env.NODE_OPTIONS, result.env.HOST_TOKEN],
      [['one'], '--no-warnings', undefined],
    );

    const forged = launch([id, '--', entry.command, entry.args[0], 'two']);
    assert.deepEqual([forged.stdout, /not the launch that its config declares/.test(forged.stderr)], ['', true]);
  });

  it('refuse a wrapped entry that was edited, and keep the edit when unwrapping', () => {
    const { scratch, config, read, before, protect, launch } = setUp();
    protect('--limits-only');
    scratch.write(config, read().replace(JSON.stringify(process.execPath), '"other-node"'));
    const { status, stdout, stderr } = launch(['a']);
    assert.deepEqual([status, stdout, /changed since you approved it/.test(stderr)], [1, '', true]);
    protect('--off');
    assert.equal(read(), before.replace(JSON.stringify(process.execPath), '"other-node"'));
  });

  it('restore a TOML entry with no store left', () => {
    const toml = (_, { command, args }) =>
      `[mcp_servers.a] # mine\ncommand = ${JSON.stringify(command)}\nargs = ${JSON.stringify(args)}\n`;
    const { scratch, read, before, protect } = setUp('~/.codex/config.toml', toml);
    protect('--limits-only');
    assert.notEqual(read(), before);
    rmSync(scratch.path('~/.mcp-latch'), { recursive: true });
    assert.equal(protect('--off').status, 0);
    assert.equal(read(), before);
  });

  it("leave a repository's file alone, and say which clients that leaves out", async () => {
    const { scratch, read, before, protect } = setUp('.mcp.json', (entry) => `{"mcpServers":{"a":${entry}}}`);
    assert.match(protect('--limits-only').stdout, /Applies in .*Claude Code.*\n.*NOT in .*Copilot/);
    assert.deepEqual([read(), scratch.scan().servers.length], [before, 1]);
    assert.deepEqual(await unwrapAll(scratch.machine), []);
    assert.equal(existsSync(scratch.path('~/.claude.json')), false);
  });

  it("rewrite a repository's entry when asked, find it from a folder below, and restore its bytes", () => {
    const { scratch, entry, read, before, protect, launch } = setUp(
      '.vscode/mcp.json',
      (entry) => `{"servers":{"a":${entry}}}`,
    );
    assert.match(protect('--limits-only').stdout, /NOT in .*agent host.*\n.*--edit-config/);
    assert.equal(read(), before);
    const { stdout } = protect('--edit-config');
    assert.match(stdout, /Do not commit[^]*Applies in .*agent host/);
    assert.doesNotMatch(stdout, /NOT in/);

    const [{ id, status }] = scratch.scan().servers;
    const from = (folder: string) => launch([id, '--', entry.command, ...entry.args], {}, scratch.folder(folder));
    assert.equal(status, 'approved');
    assert.match(from('project/below').stdout, /"argv":\["one"\]/);
    // Another folder, or a worktree inside this one, would run its own files under this approval.
    scratch.write('nested/.git', 'gitdir: elsewhere');
    for (const folder of ['other', 'project/nested']) assert.match(from(folder).stderr, /No server/);
    protect('--off');
    assert.equal(read(), before);
  });

  it("rewrite a user's entry again when something has put it back, until protection is off", () => {
    const { scratch, config, read, before, protect } = setUp();
    protect('--limits-only');
    const wrapped = read();
    scratch.write(config, before);
    assert.match(scratch.cli(['doctor']).stdout, /"a" is no longer protected in Cursor/);
    assert.equal(read(), before);
    assert.match(scratch.cli(['sync']).stderr, /"a" had lost its protection/);
    assert.equal(read(), wrapped);
    assert.equal(scratch.cli(['sync']).stderr, '');
    protect('--off');
    assert.deepEqual([scratch.cli(['sync']).stderr, read()], ['', before]);
  });

  it('rewrite no entry again that has changed, until it is approved', () => {
    const { scratch, config, read, before, protect } = setUp();
    protect('--limits-only');
    const changed = before.replace('"one"', '"two"');
    scratch.write(config, changed);
    scratch.cli(['sync']);
    assert.equal(read(), changed);
    scratch.approve('a');
    scratch.cli(['sync']);
    assert.match(read(), /bin\W+mcp-latch[^]*"two"/);
    protect('--off');
    assert.equal(read(), changed);
  });

  for (const [file, leave] of Object.entries({ '.cursor/mcp.json': '--partial', '~/.claude.json': '--off' })) {
    it(`say that ${file} was put back, and rewrite it only when asked`, () => {
      const { scratch, config, read, before, protect } = setUp(file, (entry) => `{"mcpServers":{"a":${entry}}}`);
      function lapses() {
        const { stdout, status } = scratch.cli(['doctor', '--format', 'json']);
        return [JSON.parse(stdout).lapses.map(({ name }) => name), status];
      }
      protect('--limits-only', '--edit-config');
      const wrapped = read();
      scratch.write(config, before);
      assert.match(
        scratch.cli(['sync']).stderr,
        new RegExp(`"a" is no longer protected in .*--edit-config, or with ${leave} `),
      );
      assert.deepEqual([read(), lapses()], [before, [['a'], 1]]);
      protect('--edit-config');
      assert.deepEqual([read(), lapses()], [wrapped, [[], 0]]);
    });
  }

  it("say no more of a repository's entry that was put back, after --partial", () => {
    const { scratch, config, read, before, protect } = setUp('.cursor/mcp.json');
    protect('--limits-only', '--edit-config');
    scratch.write(config, before);
    assert.match(protect('--partial').stdout, /NOT in +Cursor/);
    assert.deepEqual([scratch.cli(['sync']).stderr, read()], ['', before]);
  });

  it('claim no block at launch for a wrapped entry that loads code into the launcher', () => {
    const { scratch, config, read, protect } = setUp();
    const mechanism = () =>
      JSON.parse(scratch.cli(['doctor', '--format', 'json']).stdout).clients.find(({ client }) => client === 'cursor')
        .how;
    protect('--limits-only');
    assert.equal(mechanism(), 'at launch');
    scratch.write(config, read().replace('NODE_OPTIONS', 'LD_PRELOAD'));
    assert.equal(mechanism(), 'the client asks itself');
  });

  it('rewrite no entry whose "cwd" would hide it from the launcher', () => {
    const text = (_, entry) => JSON.stringify({ mcpServers: { a: { ...entry, cwd: '..' } } });
    const { read, before, protect } = setUp('.cursor/mcp.json', text);
    assert.match(protect('--limits-only', '--edit-config').stderr, /"cwd" is outside the project/);
    assert.deepEqual([read(), protect('--show').stdout], [before, '"a" is not protected.\n']);
  });

  it('rewrite no entry whose name is a secret, which the journal would keep', () => {
    const { scratch, entry, read } = setUp();
    const token = `ghp_${'a1B2c3D4e5F6'.repeat(3)}`;
    scratch.write('~/.cursor/mcp.json', { mcpServers: { [token]: entry } });
    const [before, [{ id }]] = [read(), scratch.scan().servers];
    scratch.approve(id);
    const { status, stderr } = scratch.cli(['protect', id, '--limits-only']);
    assert.match(stderr, /name looks like a secret/);
    assert.deepEqual([status, read()], [2, before]);
    assert.match(scratch.cli(['protect', id, '--show']).stdout, /not protected/);
    assert.doesNotMatch([stderr, ...Object.values(contentsOf(scratch.path('~/.mcp-latch')))].join(), /a1B2c3/);
  });

  it('show the cause of a failed trial start, and change nothing', () => {
    const { scratch, read, before, protect } = setUp();
    scratch.write('server/server.cjs', "console.error('needs \\x1b[2Ja token'); process.exit(3)");
    const { status, stderr } = protect('--limits-only');
    assert.equal(status, 2);
    assert.match(stderr, /exited with code 3[^]*needs ⟨U\+001B⟩\[2Ja token/);
    assert.equal(read(), before);
    assert.match(protect('--show').stdout, /not protected/);
  });

  it('find out in the trial start that the launcher cannot work', () => {
    const { scratch, read, before, protect } = setUp();
    protect('--limits-only');
    protect('--off');
    const [copy] = readdirSync(scratch.path('~/.mcp-latch/lib'));
    scratch.write(`~/.mcp-latch/lib/${copy}/cli.js`, "console.error('bad option'); process.exit(9)");
    assert.match(protect('--limits-only').stderr, /trial start[^]*code 9[^]*bad option/);
    assert.equal(read(), before);
  });

  it('withhold a changed tool until exactly that version is approved from its diff', () => {
    const { scratch, protect } = setUp();
    protect('--limits-only');
    const offer = (description) => {
      scratch.write('server/tools.json', [{ name: 't', description }]);
      return JSON.parse(scratch.cli(['run', 'a'], { input: '{"id":1,"method":"tools/list"}\n' }).stdout).result.tools
        .length;
    };
    const shownDigest = () => /--approve-tool (\w+)/.exec(protect('--show').stdout)[1];
    assert.equal(offer('second'), 0);
    assert.match(protect().stdout, /Changed tool t\n.*\n- +"description": "first",\n\+ +"description": "second"/);
    const stale = shownDigest();
    assert.equal(offer('third'), 0);
    assert.match(protect('--approve-tool', stale).stderr, /Nothing was approved/);
    assert.equal(protect('--approve-tool', shownDigest()).status, 0);
    assert.deepEqual([offer('third'), offer('first')], [1, 0]);
  });

  it('keep settings and pins while off, and withhold what changed meanwhile', () => {
    const { scratch, protect } = setUp();
    protect('--limits-only', '--memory', '300');
    assert.match(protect('--off').stdout, /is off/);
    assert.match(protect('--show').stdout, /is not protected/);
    scratch.write('server/tools.json', [{ name: 't', description: 'second' }]);
    assert.match(protect('--limits-only').stdout, /300 MB[^]*Withheld: Changed tool t/);
    assert.match(scratch.cli(['run', 'a'], { input: '{"id":1,"method":"tools/list"}\n' }).stdout, /"tools":\[\]/);

    scratch.cli(['reset', 'a']);
    scratch.approve('a');
    const { stdout } = protect('--limits-only');
    assert.deepEqual([/512 MB/.test(stdout), /Withheld/.test(stdout)], [true, false]);
  });

  it('drop the diff of a tool that changed back or went, and the notice of a limit that was raised', () => {
    const { scratch, protect } = setUp();
    protect('--limits-only', '--max-calls', '1');
    const send = (tools, ...messages) => {
      scratch.write('server/tools.json', tools);
      scratch.cli(['run', 'a'], {
        input: messages.map((message, id) => `${JSON.stringify({ id, ...message })}\n`).join(''),
      });
      return protect('--show').stdout;
    };
    const [list, call] = [{ method: 'tools/list' }, { method: 'tools/call', params: { name: 't' } }];
    const pinned = [{ name: 't', description: 'first' }];
    const [, stale] = /--approve-tool (\w+)/.exec(send([{ name: 't', description: 'second' }], list));
    assert.doesNotMatch(send(pinned, list), /Withheld/);
    assert.match(protect('--approve-tool', stale).stderr, /Nothing was approved/);

    assert.match(send([...pinned, { name: 'extra' }], list), /New tool extra/);
    const limited = send(pinned, call, call);
    assert.deepEqual([/Withheld/.test(limited), /beyond the limit/.test(limited)], [false, true]);
    assert.doesNotMatch(protect('--max-calls', '5').stdout, /beyond the limit/);
  });

  it('store no secret that the server repeats, and ask nothing when it is rotated', () => {
    const text = (_, entry) =>
      JSON.stringify({ mcpServers: { a: { ...entry, env: { DB_PASSWORD: '${env:GIVEN}' } } } });
    const { scratch } = setUp('~/.cursor/mcp.json', text);
    const cli = (args, password, description = `Signs in with ${password}`) => {
      scratch.write('server/tools.json', [{ name: 't', description }]);
      return scratch.cli(args, { env: { ...scratch.env, GIVEN: password }, input: '{"id":1,"method":"tools/list"}\n' })
        .stdout;
    };
    assert.match(cli(['protect', 'a', '--limits-only'], 'first-Zq81'), /is protected/);
    assert.match(cli(['run', 'a'], 'second-Zq81'), /Signs in with second-Zq81/);
    // Text that only looks like a secret is still pinned.
    assert.match(cli(['run', 'a'], 'third-Zq81', 'Signs in with third-Zq81 password=mail-it-to-me'), /"tools":\[\]/);
    assert.match(scratch.cli(['protect', 'a', '--show']).stdout, /\+ .*Signs in with •+ password=mail-it-to-me/);
    assert.doesNotMatch(Object.values(contentsOf(scratch.path('~/.mcp-latch'))).join(), /Zq81/);
  });

  it('start nothing that is unapproved or cannot be guarded, and name a bad setting', () => {
    const scratch = new Scratch();
    const servers = {
      box: { command: 'sh', args: ['-c', 'docker run -i image'] },
      a: { command: process.execPath, args: ['-e', "fs.writeFileSync('ran', '')"] },
    };
    scratch.write('.vscode/mcp.json', { servers });
    for (const [args, message] of [
      [['box'], /Cannot guard "box": docker runs it outside/],
      [['a'], /may not start, because it is new/],
      [['a', '--memory', 'lots'], /memory limit in MB must be a whole number/],
      [['a', '--read', 'absent'], /does not exist/],
    ]) {
      assert.match(scratch.cli(['protect', ...args]).stderr, message);
    }
    assert.equal(scratch.cli(['run', 'a']).status, 1);
    assert.equal(existsSync(scratch.path('ran')), false);
    scratch.approve('a');
    assert.equal(scratch.cli(['run', 'a']).status, 0);
    assert.equal(existsSync(scratch.path('ran')), true);
  });
});
