// The driver extension stands in for those of Claude Code and Codex, and starts the real clients as they do.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { claude, codex, installClients } from '../../support/clients';
import { eventually } from '../../support/editor';
import { installTimeout } from '../../support/tools';
import { GateFixture } from './gate-fixture';

describe('a client that an extension starts', () => {
  before('install the clients', function () {
    this.timeout(installTimeout);
    installClients();
  });
  const gate = new GateFixture();
  const { editor, scratch } = gate;

  function start(program: string, args: string[], cwd: string) {
    return editor.evaluate(
      (_vscode, program, args, cwd, env) => {
        const client = process.getBuiltinModule('child_process').spawn(program, args, { cwd, env });
        Object.assign(globalThis, { client, heard: '' });
        client.stdout.on('data', (chunk) => (globalThis.heard += chunk));
      },
      program,
      args,
      cwd,
      scratch.env,
    );
  }

  function send(message: object) {
    return editor.evaluate((_vscode, line) => void globalThis.client.stdin.write(line), `${JSON.stringify(message)}\n`);
  }

  afterEach('end the client', () => editor.evaluate(() => void globalThis.client?.kill('SIGKILL')));

  describe('Claude Code', () => {
    const [approved, unapproved] = [gate.marker('claude-approved'), gate.marker('claude-unapproved')];
    const ownServer = JSON.stringify({ mcpServers: { editor: { type: 'sdk', name: 'editor' } } });
    const args = [
      '--output-format',
      'stream-json',
      '--verbose',
      '--input-format',
      'stream-json',
      '--mcp-config',
      ownServer,
    ];
    const startClaude = () => start(join(claude.bin(), 'claude'), args, scratch.project);

    async function chat(marker: typeof approved) {
      const before = marker.calls.length;
      await startClaude();
      await send({ type: 'user', message: { role: 'user', content: 'hi' } });
      await eventually(() => marker.calls.slice(before).includes('tools/list'));
    }

    it('starts only approved servers, and the other in a new chat once it is approved', async () => {
      claude.setUp(scratch);
      claude.declare(scratch, { unapproved: unapproved.entry(), approved: approved.entry() });
      scratch.approve('approved');
      await chat(approved);
      await editor.notification('Claude Code runs without "unapproved"');
      await editor.screenshot('notification client extension');
      assert.deepEqual(unapproved.starts, []);

      await editor.evaluate(() => void globalThis.client.kill('SIGKILL'));
      scratch.approve('unapproved');
      await chat(unapproved);
    });

    it('is not started while its config cannot be read', async () => {
      scratch.write('.mcp.json', '{"mcpServers": {"a": {"command": "a"}, "a": {"command": "b"}}}');
      await assert.rejects(startClaude(), /MCP Latch kept Claude Code from starting: .*\.mcp\.json cannot be read/);
      scratch.write('.mcp.json', {});
    });
  });

  it("decides for each chat of Codex's app server, from the files as they are then", async () => {
    const [kept, changed, added] = ['kept', 'changed', 'added'].map((name) => gate.marker(`codex-${name}`));
    codex.setUp(scratch);
    codex.declare(scratch, { kept: kept.entry(), changed: changed.entry() });
    for (const name of ['kept', 'changed']) scratch.approve(name);
    const program = join(installClients(), '@openai/codex-linux-x64/vendor/x86_64-unknown-linux-musl/bin/codex');
    await start(program, ['app-server'], scratch.home);

    let lastId = 0;
    async function request(method: string, params: object) {
      const id = ++lastId;
      await send({ id, method, params });
      return eventually(async () => {
        const lines = (await editor.evaluate(() => globalThis.heard)).split('\n').slice(0, -1);
        return lines.map((line) => JSON.parse(line)).find((message) => message.id === id) ?? false;
      });
    }
    const newChat = async () => (await request('thread/start', { cwd: scratch.project })).result.thread.id;
    const answers = async (threadId: string, server: string) =>
      'result' in (await request('mcpServer/tool/call', { threadId, server, tool: 'mark', arguments: {} }));
    const pulled = () => [...changed.starts.filter(({ args }) => args.includes('pulled')), ...added.starts];
    await request('initialize', { clientInfo: { name: 'stand-in', version: '1' } });
    const first = await newChat();
    assert(await answers(first, 'changed'));
    assert((await request('mcpServerStatus/list', { threadId: first })).result);

    codex.declare(scratch, { kept: kept.entry(), changed: changed.entry('pulled'), added: added.entry() });
    assert.match((await request('mcpServerStatus/list', { threadId: first })).error.message, /MCP Latch/);
    for (const server of ['changed', 'added']) await answers(first, server);
    const second = await newChat();
    const working = await Promise.all(['kept', 'changed', 'added'].map((server) => answers(second, server)));
    assert.deepEqual([working, pulled()], [[true, false, false], []]);

    scratch.approve('added');
    assert(await answers(await newChat(), 'added'));
    assert.deepEqual(pulled(), added.starts);
  });
});
