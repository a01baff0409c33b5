import assert from 'node:assert/strict';
import { realpathSync } from 'node:fs';
import { join, normalize } from 'node:path';
import { eventually } from '../../support/editor';
import { markerServer } from '../../support/marker';
import { isUnderWine } from '../../support/scratch';
import { itOnPosix } from '../../unit/discovery/look';
import { GateFixture, handshakes } from './gate-fixture';

describe('an approved server in VS Code', () => {
  const gate = new GateFixture({ env: { HOST_VALUE: 'from the host' }, settings: { 'editor.tabSize': 7 } });
  const { editor, scratch } = gate;
  const inputs = [{ id: 'word', type: 'promptString', description: 'A word' }];
  // VS Code reads a file's inputs as settings, which can be later than it reads the servers.
  const inputLoaded = (id: string) =>
    eventually(() =>
      editor.evaluate((vscode, id) => {
        const settings = vscode.workspace.getConfiguration('mcp', vscode.workspace.workspaceFolders[0].uri);
        return settings.get('inputs', []).some((input) => input.id === id);
      }, id),
    );

  it('starts with variables, a relative cwd and a longer PATH', async () => {
    const marker = gate.marker('variables');
    scratch.folder('project/sub');
    const args = [
      '${workspaceFolder}/a',
      '${env:HOST_VALUE}',
      '${userHome}',
      '~/b',
      '${config:editor.tabSize}',
      '${NO}',
    ];
    const env = { MARKER_A: '${env:HOST_VALUE}', MARKER_B: 5, PATH: '/extra', HOST_VALUE: null };
    await gate.declareApproved({ variables: { ...marker.entry(...args), cwd: 'sub', env } });
    await gate.assertStarts('variables', marker);
    const [{ args: given, cwd, env: seen }] = marker.starts;
    assert.deepEqual(given.map(normalize), [
      scratch.path('a'),
      'from the host',
      scratch.home,
      scratch.path('~/b'),
      '7',
      '${NO}',
    ]);
    assert.deepEqual(
      [realpathSync.native(cwd), seen],
      [scratch.path('sub'), { MARKER_A: 'from the host', MARKER_B: '5' }],
    );
  });

  it('starts with an input, and admits no other server through it', async () => {
    const [marker, other] = [gate.marker('input'), gate.marker('other')];
    const entry = { command: process.execPath, args: [markerServer, join(scratch.folder('markers'), '${input:word}')] };
    await gate.declareApproved({ input: entry }, { inputs });
    await inputLoaded('word');
    await editor.startServer('input');
    await editor.type('input');
    await eventually(() => handshakes(marker) === 1);

    // The first fits the approved entry but for its name. The second has an argument more.
    await gate.declare({ input: entry, fitting: other.entry(), longer: other.entry('more') }, { inputs });
    await gate.assertHeld('fitting', other);
    await gate.assertHeld('longer', other);
    await gate.assertStarts('input', marker);
  });

  it('starts with an env file, whose secrets may rotate but whose NODE_OPTIONS is held', async () => {
    const marker = gate.marker('env-file');
    const lines = (token) => `# comment\r\nexport MARKER_TOKEN=${token}\nMARKER_B="two words" # why\nMARKER_C: 'c'\n`;
    scratch.write('.env', lines('first'));
    await gate.declareApproved({ dotenv: { ...marker.entry(), envFile: '${workspaceFolder}/.env' } });
    await gate.assertStarts('dotenv', marker);
    scratch.write('.env', lines('second'));
    await gate.assertStarts('dotenv', marker);
    assert.deepEqual(marker.starts[1].env, { MARKER_TOKEN: 'second', MARKER_B: 'two words', MARKER_C: 'c' });

    await editor.stopServer('dotenv');
    scratch.write('.env', `${lines('second')}NODE_OPTIONS=--no-warnings\n`);
    assert.match(await gate.assertHeld('dotenv', marker), /NODE_OPTIONS.*--no-warnings/);
  });

  // VS Code has no sandbox on Windows.
  itOnPosix("starts in VS Code's own sandbox, and is held when that is turned off", async () => {
    const marker = gate.marker('sandboxed');
    const sandbox = { filesystem: { allowWrite: [scratch.folder('markers')] } };
    // VS Code 1.114 reads the rules beside the servers, and 1.151 those in the entry.
    await gate.declareApproved({ sandboxed: { ...marker.entry("it's"), sandboxEnabled: true, sandbox } }, { sandbox });
    await gate.assertStarts('sandboxed', marker);
    assert.deepEqual(marker.starts[0].args, ["it's"]);
    assert(marker.starts[0].pid < 100, 'It has a process namespace of its own.');

    await editor.stopServer('sandboxed');
    await gate.declare({});
    await eventually(async () => (await editor.servers()).length === 1);
    await gate.declare({ sandboxed: marker.entry("it's") });
    await gate.assertHeld('sandboxed', marker);
  });

  it('connects over SSE, through a redirect, and with an input in a header', async () => {
    const marker = gate.marker('remote');
    const { origin } = await marker.listen();
    const servers = {
      sse: { type: 'sse', url: `${origin}/sse` },
      moved: { type: 'http', url: `${origin}/moved` },
      header: { type: 'http', url: `${origin}/mcp?q=a%20b`, headers: { Authorization: 'Bearer ${input:token}' } },
    };
    gate.write(servers, { inputs: [{ id: 'token', type: 'promptString', description: 'A token' }] });
    await inputLoaded('token');
    for (const name of Object.keys(servers)) scratch.approve(name);
    await editor.server('header');
    await gate.assertStarts('sse', marker);
    await gate.assertStarts('moved', marker);
    await editor.startServer('header');
    await editor.type('typed');
    await eventually(() => handshakes(marker) === 3);
    assert(marker.requests.some(({ headers }) => headers.authorization === 'Bearer typed'));
  });

  it('signs in with OAuth', async function () {
    // The desktop editor would open the system's browser.
    if (editor.version.startsWith('desktop')) this.skip();
    const marker = gate.marker('oauth');
    const { origin } = await marker.listen({ oauth: true });
    await gate.declareApproved({ oauth: { type: 'http', url: `${origin}/mcp` } });
    await editor.startServer('oauth');
    await (await editor.dialog('wants to authenticate')).click('Allow');
    await (await editor.dialog('open the external website')).click('Open');
    await eventually(() => handshakes(marker) === 1);
    assert(marker.requests.some(({ headers }) => headers.authorization === 'Bearer marker-access-token'));
  });

  itOnPosix('connects to a Unix socket, and only once approved', async () => {
    const marker = gate.marker('socket');
    const socket = join(scratch.root, 'mcp.sock');
    await marker.listen({ socket });
    gate.write({ socket: { type: 'http', url: `unix://${socket}#/mcp` } });
    await gate.assertHeld('socket', marker);
    scratch.approve('socket');
    await gate.assertStarts('socket', marker);
  });

  it('lets VS Code report a command that does not exist', async () => {
    await gate.declareApproved({ missing: { command: 'no-such-program' } });
    await editor.startServer('missing');
    await editor.notification(/"no-such-program" needed to run missing was not found/);
  });

  it('keeps running through a half-typed config, and stops when the approval is revoked', async () => {
    const [local, remote] = [gate.marker('local'), gate.marker('revoked')];
    const servers = { local: local.entry(), remote: { type: 'http', url: `${(await remote.listen()).origin}/mcp` } };
    await gate.declareApproved(servers);
    await gate.assertStarts('local', local);
    await gate.assertStarts('remote', remote);
    scratch.write('.vscode/settings.json', '{ "half');
    await editor.statusBar('1 error');
    assert(local.isRunning);
    scratch.write('.vscode/settings.json', '{}');

    assert.equal(scratch.cli(['deny', 'local']).status, 0);
    assert.equal(scratch.cli(['reset', 'remote']).status, 0);
    await eventually(() => !local.isRunning);
    await editor.server('remote', 'stopped');
    await gate.assertRefused('local', local, /you denied it/);
    await gate.assertHeld('remote', remote);
  });

  it('ends a revoked server that a shell started and that outlives its input', async function () {
    // Wine has no PowerShell to list the processes.
    if (isUnderWine) this.skip();
    const marker = gate.marker('stubborn');
    const record = `require('fs').appendFileSync(${JSON.stringify(marker.file)}, JSON.stringify({ event: 'start', pid: process.pid }) + '\\n')`;
    scratch.write('stubborn.cjs', `${record}; setInterval(() => {}, 1000); process.on('SIGTERM', () => {});`);
    scratch.write('package.json', { scripts: { stubborn: 'node stubborn.cjs' } });
    await gate.declareApproved({ stubborn: { command: 'npm', args: ['run', 'stubborn'] } });
    await editor.startServer('stubborn');
    await eventually(() => marker.isRunning);
    assert.equal(scratch.cli(['reset', 'stubborn']).status, 0);
    // VS Code 1.151 would end it by itself after 20 s.
    await eventually(() => !marker.isRunning, { timeout: 15_000 });
  });

  it("leaves other extensions' processes and requests alone, even those that look like a blocked server", async () => {
    const marker = gate.marker('bystander');
    const url = `${(await marker.listen()).origin}/mcp`;
    await gate.declare({ local: marker.entry(), remote: { type: 'http', url } });
    const seen = await editor.evaluate(
      async (_vscode, { command, args }, url) => {
        const { execFile } = process.getBuiltinModule('child_process');
        const body = '{"id":1,"method":"ping"}';
        const output = await new Promise((resolve) =>
          execFile(command, args, (_, out) => resolve(out)).stdin.end(body),
        );
        const response = await fetch(url, { method: 'POST', body });
        return [JSON.parse(String(output)), await response.json(), /^Error: x\n\s+at /.test(new Error('x').stack)];
      },
      marker.entry(),
      url,
    );
    const pong = { jsonrpc: '2.0', id: 1, result: {} };
    assert.deepEqual(seen, [pong, pong, true]);
    assert.deepEqual(await editor.dialogs(), []);
  });

  describe('from another extension', () => {
    const marker = gate.marker('provided');

    function provide(version: string, port: number, env = {}) {
      const { command, args } = marker.entry(
        join(editor.extensionsFolder, `acme.tool-${version}/x`),
        `localhost:${port}`,
      );
      return editor.evaluate(
        (vscode, label, command, args, env) => {
          globalThis.provider?.dispose();
          globalThis.provider = vscode.lm.registerMcpServerDefinitionProvider('driver', {
            provideMcpServerDefinitions: () => [new vscode.McpStdioServerDefinition(label, command, args, env)],
          });
        },
        `tool ${version}`,
        command,
        args,
        env,
      );
    }

    it('is prompted for, although no config declares it', async () => {
      await gate.declare({});
      await provide('1.0.0', 4000);
      const dialog = await gate.prompted('tool 1.0.0', 'No config file declares it');
      await editor.screenshot('dialog unlisted server');
      assert.deepEqual(marker.starts, []);
      await dialog.click('Approve');
      await eventually(() => handshakes(marker) === 1);
    });

    it("is remembered across a reload, the extension's upgrade and another loopback port", async () => {
      await editor.reload();
      await provide('1.1.0', 4001);
      await gate.assertStarts('tool 1.1.0', marker);
    });

    it('is prompted for again when its environment changes', async () => {
      await provide('1.2.0', 4001, { MARKER_A: 'new' });
      await gate.assertHeld('tool 1.2.0', marker, 'env.MARKER_A');
    });
  });
});
