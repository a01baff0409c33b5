import assert from 'node:assert/strict';
import { fork } from 'node:child_process';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { Store } from '../../../src/approval/store';
import { Scanner } from '../../../src/scan/scanner';
import { noteEditor } from '../../../src/scan/editor-notes';
import { helperSetting, ownHelper } from '../../../src/blocking/agent-host/registration';
import { isDisabledInConfig, setDisabledInConfig } from '../../../src/edits/disable';
import { withLedger } from '../../../src/edits/ledger';
import { addToShells, shellProfiles } from '../../../src/edits/shell';
import { EnforcementStatus } from '../../../src/blocking/status';
import { noteInstallation, uninstall } from '../../../src/reconcile/uninstall';
import { installLauncher } from '../../../src/protection/installation';
import { eventually } from '../../support/eventually';
import { cliPath, Scratch } from '../../support/scratch';

const read = (file) => fs.readFileSync(file, 'utf8');
const scannerOf = ({ machine }: Scratch) => new Scanner(machine, new Store(machine));
const snapshotOf = (scratch: Scratch) => scannerOf(scratch).scan({ workspace: scratch.workspace });

describe('disabling a server in its config', () => {
  for (const [name, text, disabled] of [
    [
      '.cursor/mcp.json',
      '{"mcpServers": {"a": {"command": "n\\u006fde" /* c */}}}',
      /"disabled-by-mcp-latch:n\\u006fde"/,
    ],
    [
      '.codex/config.toml',
      "[mcp_servers.a]\nurl = 'https://example.com'\nhttp_headers_helper = 'sign'\n",
      /'exit 1; sign'/,
    ],
    ['opencode.json', '{"mcp": {"a": {"command": ["node", "a.js"]}}}', /\["disabled-by-mcp-latch:node", "a.js"\]/],
    [
      '.continue/mcpServers/a.yaml',
      'mcpServers:\n  - name: a\n    command: node # c\n',
      /command: disabled-by-mcp-latch:node # c/,
    ],
  ] as const) {
    it(`is exactly reversible in ${name}`, () => {
      const scratch = new Scratch();
      const file = scratch.write(name, text);
      const declaration = () => snapshotOf(scratch).declarations[0];
      setDisabledInConfig(declaration(), [scratch.project], true);
      assert.match(read(file), disabled);
      assert.ok(isDisabledInConfig(declaration()));
      setDisabledInConfig(declaration(), [scratch.project], false);
      assert.equal(read(file), text);
    });
  }
});

describe('the status of a server', () => {
  const traits = { hasAgentHost: true, bypassesGate: false };
  function rows(file, content, editor?) {
    const scratch = new Scratch();
    scratch.write(file, content);
    const snapshot = snapshotOf(scratch);
    const all = new EnforcementStatus(snapshot, scannerOf(scratch), editor).of(snapshot.servers[0]);
    return Object.fromEntries(all.map(({ client, how }) => [client, how]));
  }

  it('says "at launch" only for a gate that is known to work and can see the launch', () => {
    const declared = (entry) => ['.vscode/mcp.json', { servers: { a: { command: 'node', ...entry } } }] as const;
    const blocking = { gate: { mode: 'blocking', detail: '' }, traits };
    const withHost = (mode) => ({ ...blocking, agentHost: { mode, detail: '' } });
    assert.equal(rows(...declared({}), blocking).vscode, 'at launch');
    assert.equal(rows(...declared({ dev: {} }), blocking).vscode, 'at launch');
    assert.equal(rows(...declared({}), blocking)['agent-host'], undefined);
    assert.equal(rows(...declared({}), withHost('blocking'))['agent-host'], 'when a chat starts');
    for (const editor of [withHost('testing'), withHost('watching'), undefined])
      assert.equal(rows(...declared({}), editor)['agent-host'], 'watching only');
    assert.equal(rows(...declared({})).vscode, 'watching only');
    assert.equal(rows(...declared({}), { gate: { mode: 'testing', detail: '' }, traits }).vscode, 'watching only');
    assert.equal(rows(...declared({ args: ['${command:x}'] }), blocking).vscode, 'watching only');
  });

  it('says which clients have no lever', () => {
    assert.equal(rows('.cursor/mcp.json', { mcpServers: { a: { command: 'x' } } }).cursor, 'the client asks itself');
    assert.deepEqual(rows('.codex/config.toml', '[mcp_servers.a]\ncommand = "x"'), { codex: 'watching only' });
  });
});

describe("doctor, on VS Code's agent host", () => {
  it('claims a block only while a local editor has the helper', () => {
    const scratch = new Scratch();
    const { machine } = scratch;
    scratch.write('.vscode/mcp.json', { servers: { a: { command: 'x' } } });
    scratch.cli(['sync']);
    const doctor = () => {
      const { status, stdout } = scratch.cli(['doctor', '--format', 'json']);
      return [JSON.parse(stdout).clients.find(({ client }) => client === 'agent-host').how, status];
    };
    const settingsFile = scratch.write('~/editor/settings.json', { [helperSetting]: ownHelper(machine) });
    const editor = {
      workspace: { folders: [] },
      settingsFile,
      extensionsFolder: '',
      appRoot: '',
      env: {},
      clients: [],
    };

    noteEditor(machine, { ...editor, isLocal: false });
    assert.deepEqual(doctor(), ['watching only', 0]);
    noteEditor(machine, { ...editor, isLocal: true });
    scratch.cli(['sync']);
    assert.deepEqual(doctor(), ['when a chat starts', 0]);
    scratch.write(settingsFile, {});
    assert.deepEqual(doctor(), ['watching only', 1]);
  });
});

describe('uninstalling', () => {
  it('finishes after the editor has ended the script and deleted the extension', async () => {
    const scratch = new Scratch();
    const extension = scratch.folder('extensions/mcp-latch.mcp-latch-0.1.0');
    fs.cpSync(dirname(cliPath), join(extension, 'dist'), { recursive: true });
    scratch.write('.mcp.json', { mcpServers: { a: { command: 'x' } } });
    scratch.write('~/.claude/settings.json', '{ "model": "m" }');
    scratch.cli(['sync']);
    const temporary = scratch.folder('temporary');
    const env = { ...scratch.env, TMPDIR: temporary, TEMP: temporary };
    const settings = scratch.write('~/.vscode-server/data/User/settings.json', {
      [helperSetting]: ownHelper(scratch.machine),
    });

    // The lock keeps the work from ending in time.
    await withLedger(scratch.machine, async () => {
      const script = fork(join(extension, 'dist/uninstall.js'), ['--type=extension-post-uninstall'], {
        env,
        execArgv: [],
        silent: true,
      });
      await eventually(() => !read(settings).includes(helperSetting));
      script.kill('SIGKILL');
      await once(script, 'exit');
      fs.rmSync(extension, { recursive: true });
      assert.match(read(scratch.path('~/.claude/settings.json')), /deniedMcpServers/);
    });
    await eventually(() => fs.readdirSync(temporary).length === 0);
    assert.equal(read(scratch.path('~/.claude/settings.json')), '{ "model": "m" }');
  });

  it('takes everything back with the last copy of the extension, and nothing before', async () => {
    const scratch = new Scratch();
    const { machine } = scratch;
    const copies = ['stable', 'insiders'].map((editor) => scratch.folder(`${editor}/mcp-latch.mcp-latch-0.1.0`));
    for (const copy of copies) await noteInstallation(machine, copy);
    scratch.write('~/.bashrc', 'alias a=b');
    scratch.write('~/.bash_profile', '');
    installLauncher(machine, dirname(cliPath));
    const profiles = shellProfiles(snapshotOf(scratch).places);
    const shellFile = profiles[0];
    const before = read(shellFile);
    for (const feature of ['clients', 'path', 'clients'] as const) await addToShells(machine, profiles, feature);
    assert.equal(read(shellFile).match(/>>> mcp-latch/g).length, 2);
    scratch.write('.mcp.json', { mcpServers: { a: { command: 'x' } } });
    scratch.cli(['sync']);

    assert.deepEqual(await uninstall(machine, copies[0]), []);
    assert.ok(fs.existsSync(scratch.path('~/.claude/settings.json')));
    fs.rmSync(copies[0], { recursive: true });
    assert.deepEqual(await uninstall(machine, copies[1]), []);
    assert.ok(!fs.existsSync(scratch.path('~/.claude')));
    assert.equal(read(shellFile), before);
  });
});
