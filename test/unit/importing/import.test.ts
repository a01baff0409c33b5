import assert from 'node:assert/strict';
import { existsSync, readFileSync, symlinkSync } from 'node:fs';
import { parse } from 'jsonc-parser';
import { Store } from '../../../src/approval/store';
import { Scanner } from '../../../src/scan/scanner';
import { ImportPlan, isImportable } from '../../../src/importing/plan';
import { Scratch } from '../../support/scratch';
import { itOnPosix } from '../discovery/look';

const token = 'ghp_' + 'Zq8Lr3Vx7Tn1Bc5Md9Kf2Hw6Js4Py0Ga8Eu3';

describe('importing into VS Code', () => {
  let scratch: Scratch;
  beforeEach(() => (scratch = new Scratch()));

  function plan(where: 'workspace' | 'user' = 'workspace', copied: string[] = []) {
    const { discovery } = new Scanner(scratch.machine, new Store(scratch.machine)).scan({
      workspace: scratch.workspace,
    });
    const declarations = discovery.declarations.filter(isImportable);
    const target =
      where === 'user'
        ? { file: scratch.path('~/.config/Code/User/mcp.json') }
        : { file: scratch.path('.vscode/mcp.json'), folder: scratch.project };
    return new ImportPlan(target, declarations, new Set(declarations.map(({ id }) => id)), discovery, new Set(copied));
  }
  const fromClaude = (entry: object) => scratch.write('~/.claude.json', { mcpServers: { a: entry } });
  const converted = (where?: 'workspace' | 'user') => plan(where).conversions[0];
  const written = () => readFileSync(scratch.path('.vscode/mcp.json'), 'utf8');

  it('converts the variables that the source client expands, and no others', () => {
    fromClaude({ command: 'tool', args: ['${ROOT}/x', '$PLAIN', '${CLAUDE_PROJECT_DIR}/y'] });
    assert.deepEqual(converted().entry, {
      type: 'stdio',
      command: 'tool',
      args: ['${env:ROOT}/x', '$PLAIN', '${workspaceFolder}/y'],
    });
  });

  it('converts Gemini’s keys, and leaves an escaped URL alone', () => {
    const entry = { httpUrl: 'https://example.com/caf%C3%A9', headers: { 'X-Team': '$TEAM' }, trust: true };
    scratch.write('~/.gemini/settings.json', { mcpServers: { a: entry } });
    assert.deepEqual(converted().entry, { type: 'http', url: entry.httpUrl, headers: { 'X-Team': '${env:TEAM}' } });
    assert.match(converted().notes.join(), /Left out.*trust/);
  });

  it('turns Codex’s named variables into headers', () => {
    scratch.write(
      '~/.codex/config.toml',
      '[mcp_servers.a]\nurl = "https://example.com"\nbearer_token_env_var = "T"\nenv_http_headers = { X-Org = "ORG" }\n',
    );
    assert.deepEqual(converted().entry.headers, { 'X-Org': '${env:ORG}', Authorization: 'Bearer ${env:T}' });
  });

  it('turns a fallback into an input with that default', () => {
    fromClaude({ command: 'tool', env: { PORT: '${PORT:-8080}' } });
    assert.deepEqual(converted().entry.env, { PORT: '${input:a-port}' });
    assert.equal(converted().inputs[0].default, '8080');
  });

  const hidingPlaces = {
    'a variable': { command: 'tool', env: { ANYTHING: token } },
    'a variable named as a password': { command: 'tool', env: { DB_PASSWORD: 'hunter2secret' } },
    'a flag’s value': { command: 'tool', args: ['--api-key', 'hunter2secret'] },
    'a shell command': { command: 'sh', args: ['-c', `TOKEN=${token} tool`] },
    'a connection string': { command: 'tool', args: ['postgres://app:hunter2secret@db.example.com/app'] },
    'a fallback': { command: 'tool', env: { TOKEN: '${TOKEN:-hunter2secret}' } },
    'a fallback after a scheme': { url: 'https://example.com', headers: { Authorization: `Bearer \${T:-${token}}` } },
    'a header': { url: 'https://example.com', headers: { Authorization: `Bearer ${token}` } },
    'a query': { url: 'https://example.com/mcp?api_key=hunter2secret&x=1' },
  };
  for (const [place, entry] of Object.entries(hidingPlaces)) {
    it(`replaces a secret in ${place} with a password input`, () => {
      fromClaude(entry);
      plan().write();
      assert(!written().includes(token) && !written().includes('hunter2secret'), written());
      const { servers, inputs } = parse(written());
      assert.equal(inputs.length, 1);
      assert.equal(inputs[0].password, true);
      assert(JSON.stringify(servers.a).includes(`\${input:${inputs[0].id}}`));
    });
  }

  it('says what to paste, and copies an id that is no secret', () => {
    const env = { AZURE_TENANT_ID: '72f988bf-86f1-41af-91ab-2d7cd011db47', COLOUR: 'teal' };
    fromClaude({ command: 'tool', args: ['postgresql://app:Ab3/xY9+kLm2@db/x', '-x', 'opensesame'], env });
    assert.equal(converted().entry.env.AZURE_TENANT_ID, env.AZURE_TENANT_ID);
    assert.deepEqual(
      converted().inputs.map(({ description }) => description),
      [
        'Paste the hidden part of argument 1 (postgresql://app:••••••@db/x), from "a" in .claude.json',
        'Paste the value of -x, from "a" in .claude.json',
        'Paste the value of COLOUR, from "a" in .claude.json',
      ],
    );
  });

  it('copies a doubtful value when told to, but no recognised secret and no value that has changed since', () => {
    fromClaude({ command: 'tool', env: { COLOUR: 'teal', TOKEN: token } });
    const all = converted().questions.map(({ id }) => id);
    assert.deepEqual(plan('workspace', all).conversions[0].entry.env, { COLOUR: 'teal', TOKEN: '${input:a-token}' });
    fromClaude({ command: 'tool', env: { COLOUR: 'opensesame' } });
    assert.deepEqual(plan('workspace', all).conversions[0].entry.env, { COLOUR: '${input:a-colour}' });
  });

  it('keeps a pinned digest and a commit, which are no secrets', () => {
    const args = [
      `example/tool@sha256:${'3f9a1c7e5b2d8046'.repeat(4)}`,
      `git+https://example.com/tool@${'9fceb02d0ae598e95dc9'.repeat(2)}`,
    ];
    fromClaude({ command: 'tool', args });
    assert.deepEqual(converted().entry.args, args);
  });

  it('ties a project’s server to its folder when it goes into the user’s config', () => {
    scratch.write('.cursor/mcp.json', { mcpServers: { a: { command: './server', args: ['${workspaceFolder}'] } } });
    assert.deepEqual(converted('user').entry, {
      type: 'stdio',
      command: './server',
      args: [scratch.project],
      cwd: scratch.project,
    });
    assert.equal(converted('workspace').entry.cwd, undefined);
  });

  it('refuses what VS Code would read differently or not at all', () => {
    const servers = {
      command: { command: 'tool', args: ['${command:workbench.action.terminal.new}'] },
      socket: { type: 'ws', url: 'wss://example.com' },
      plugin: { command: '${CLAUDE_PLUGIN_ROOT}/tool' },
      [token]: { command: 'tool' },
    };
    scratch.write('~/.claude.json', { mcpServers: servers });
    assert.equal(plan().candidates.filter(({ obstacle }) => obstacle).length, 4);
    assert.deepEqual(plan().conversions, []);
  });

  it('keeps comments, servers and inputs, and takes no name or input id that is in use', () => {
    const before =
      '{\r\n  // Ours.\r\n  "inputs": [{ "id": "a-token" }],\r\n  "servers": { "b": { "command": "mine" }, },\r\n}\r\n';
    scratch.write('.vscode/mcp.json', before);
    scratch.write('~/.claude.json', {
      mcpServers: { a: { command: 'a', env: { TOKEN: token } }, b: { command: 'theirs' } },
    });
    scratch.write('~/.cursor/mcp.json', { mcpServers: { a: { command: 'second' } } });
    plan().write();
    const { servers, inputs } = parse(written());
    assert.match(written(), /\/\/ Ours\.\r\n/);
    assert.deepEqual([servers.a.command, servers.b.command], ['a', 'mine']);
    assert.deepEqual(
      inputs.map(({ id }) => id),
      ['a-token', 'a-token-2'],
    );
  });

  it('leaves a target that does not parse as it is', () => {
    scratch.write('.vscode/mcp.json', '{ "servers": ');
    fromClaude({ command: 'tool' });
    assert.throws(() => plan().write(), /mcp\.json/);
    assert.equal(written(), '{ "servers": ');
  });

  itOnPosix('does not write through a link that leaves the workspace', () => {
    symlinkSync(scratch.folder('outside'), scratch.path('.vscode'));
    fromClaude({ command: 'tool' });
    assert.throws(() => plan().write());
    assert(!existsSync(scratch.path('../outside/mcp.json')));
  });
});
