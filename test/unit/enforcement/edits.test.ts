import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { Store } from '../../../src/approval/store';
import { Surveyor } from '../../../src/approval/survey';
import { isDisabledInConfig, setDisabledInConfig } from '../../../src/enforcement/disable';
import { addToShells, shellProfiles } from '../../../src/enforcement/shell';
import { EnforcementStatus } from '../../../src/enforcement/status';
import { noteInstallation, uninstall } from '../../../src/enforcement/uninstall';
import { Scratch } from '../../support/scratch';

const read = (file) => fs.readFileSync(file, 'utf8');
const surveyorOf = ({ machine }: Scratch) => new Surveyor(machine, new Store(machine));
const surveyOf = (scratch: Scratch) => surveyorOf(scratch).survey({ workspace: scratch.workspace });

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
      const declaration = () => surveyOf(scratch).declarations[0];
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
    const survey = surveyOf(scratch);
    const all = new EnforcementStatus(survey, surveyorOf(scratch), editor).of(survey.assessAll()[0]);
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

describe('uninstalling', () => {
  it('takes everything back with the last copy of the extension, and nothing before', async () => {
    const scratch = new Scratch();
    const { machine } = scratch;
    const copies = ['stable', 'insiders'].map((editor) => scratch.folder(`${editor}/mcp-latch.mcp-latch-0.1.0`));
    for (const copy of copies) await noteInstallation(machine, copy);
    scratch.write('~/.bashrc', 'alias a=b');
    scratch.write('~/.bash_profile', '');
    const profiles = shellProfiles(surveyOf(scratch).places);
    const shellFile = profiles[0].file;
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
