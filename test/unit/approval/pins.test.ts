import assert from 'node:assert/strict';
import { readFileSync, rmSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { Decisions } from '../../../src/decisions/decisions';
import { EnvText } from '../../../src/config/formats/env';
import { Store } from '../../../src/approval/store';
import { Scanner } from '../../../src/scan/scanner';
import { Scratch } from '../../support/scratch';

type Files = Record<string, unknown>;

class Project extends Scratch {
  readonly scanner = new Scanner(this.machine, new Store(this.machine));
  readonly decisions = new Decisions(this.scanner, 'test');

  /** Writes each file, or removes it for `undefined`. */
  save(files: Files) {
    for (const [file, content] of Object.entries(files)) {
      if (content === undefined) rmSync(this.path(file));
      else this.write(file, content);
    }
    return this;
  }

  server(folder = this.project) {
    const servers = this.scanner.scan({ workspace: { folders: [folder] } }).servers;
    assert.equal(servers.length, 1);
    return servers[0];
  }

  status(folder?: string) {
    return this.server(folder).verdict.status;
  }

  async approved(folder?: string) {
    await this.decisions.approve([this.server(folder)]);
    assert.equal(this.status(folder), 'approved');
    return this;
  }
}

const vscode = (entry: object, rest = {}) => ({
  '.vscode/mcp.json': { servers: { a: { command: 'x', ...entry } }, ...rest },
});
const inFile = (file: string, entry: object) => ({ [file]: { mcpServers: { a: { command: 'x', ...entry } } } });
const withEnvFile = (entry = {}) => vscode({ envFile: '${workspaceFolder}/.env', ...entry });
const gemini = (entry: object) => inFile('.gemini/settings.json', entry);
const npx = vscode({ command: 'npx', args: ['-y', 'pkg@1.0.0'] });
const uvx = vscode({ command: 'uvx', args: ['pkg==1.0'] });
const scripts = (scripts: object) => ({
  'package.json': { scripts: { mcp: 'npm run inner', inner: 'a', ...scripts } },
});
const npmRun = { ...vscode({ command: 'npm', args: ['run', 'mcp'] }), ...scripts({}) };
const codex = { '~/.codex/config.toml': '[mcp_servers.a]\ncommand = "x"\n' };
const codexLayer = (line: string) => ({ '.codex/config.toml': `[mcp_servers.a]\n${line}\n` });
const sandboxed = (network: object) => vscode({ sandboxEnabled: true }, { sandbox: { network } });
const [secret, rotated] = ['Zq8vK2mXw9Lp4Rt7Yb3N', 'Hd5sJ1cFg6Vn0Ue2Wa8M'];

/** The files at approval, what is then saved, and the name of the pin that holds the server. */
const held: [string, Files, Files, string][] = [
  [
    'a loader added to an env file',
    { ...withEnvFile(), '.env': 'A=1' },
    { '.env': 'A=1\nNODE_OPTIONS=-r x' },
    'NODE_OPTIONS in .env',
  ],
  ['an env file that appears', withEnvFile(), { '.env': 'export LD_PRELOAD:x.so' }, 'LD_PRELOAD in .env'],
  ['a loader that is removed', { ...withEnvFile(), '.env': 'PATH=/safe' }, { '.env': undefined }, 'PATH in .env'],
  [
    'a loader inside a quoted value of several lines',
    withEnvFile(),
    { '.env': 'A="\nNODE_OPTIONS=x\n"' },
    'NODE_OPTIONS in .env',
  ],
  ['a loader that only dotenv sees', withEnvFile(), { '.env': 'NODE_OPTIONS\n=x' }, 'NODE_OPTIONS in .env'],
  [
    'a value that feeds an argument',
    { ...withEnvFile({ args: ['${env:P}'] }), '.env': 'P=1' },
    { '.env': 'P=2' },
    'P in .env',
  ],
  [
    'a setting that feeds the command',
    vscode({ command: '${config:my.tool}' }),
    { '.vscode/settings.json': { my: { tool: 'y' } } },
    'my.tool in settings.json',
  ],
  [
    'a setting behind another',
    { ...vscode({ args: ['${config:a}'] }), '.vscode/settings.json': { a: '${config:b}' } },
    { '.vscode/settings.json': { a: '${config:b}', b: 1 } },
    'b in settings.json',
  ],
  [
    "Claude Code's project env",
    inFile('.mcp.json', {}),
    { '.claude/settings.local.json': { env: { A: '1' } } },
    'A in settings.local.json',
  ],
  ["Gemini CLI's .env", gemini({ args: ['$P'] }), { '.env': 'P=1' }, 'P in .env'],
  [
    "a fallback's variable in a .env further up",
    gemini({ args: ['${X:-${Y}}'] }),
    { '../.gemini/.env': 'Y=1' },
    'Y in .env',
  ],
  ['a variable whose name is a digit', gemini({ args: ['$1'] }), { '.env': '1=x' }, '1 in .env'],
  ["Codex's project layer", codex, codexLayer('env = { A = "1" }'), 'env.A in config.toml'],
  [
    "OpenCode's project layer",
    { '~/.config/opencode/opencode.json': { mcp: { a: { command: ['x'] } } } },
    { 'opencode.json': { mcp: { a: { cwd: 'y' } } } },
    'cwd in opencode.json',
  ],
  [
    'a file that is pasted into the command',
    { 'opencode.json': { mcp: { a: { command: ['{file:./cmd}'] } } }, cmd: 'a' },
    { cmd: 'b' },
    'content in cmd',
  ],
  ['a registry in .npmrc', npx, { '.npmrc': '@s:registry=https://example.com' }, '@s:registry in .npmrc'],
  [
    'a registry behind a shell',
    vscode({ command: 'cmd', args: ['/c', 'npx', 'pkg'] }),
    { '.npmrc': 'registry=x' },
    'registry in .npmrc',
  ],
  ['an index in uv.toml', uvx, { 'uv.toml': '[[index]]\nurl = "https://example.com"' }, 'index.0.url in uv.toml'],
  [
    'an index in the folder that uv is sent to',
    vscode({ command: 'uv', args: ['--directory', 'sub', 'run', 'x'] }),
    { 'sub/pyproject.toml': '[tool.uv]\nindex-url = "x"' },
    'index-url in pyproject.toml',
  ],
  ['the package script', npmRun, scripts({ mcp: 'npm run inner && b' }), 'script "mcp" in package.json'],
  ['a hook of a script that it runs', npmRun, scripts({ preinner: 'b' }), 'script "preinner" in package.json'],
  ['a sandbox that is removed', vscode({ sandboxEnabled: true }), vscode({}), 'sandboxEnabled in mcp.json'],
  [
    'a sandbox that allows more',
    sandboxed({ allowedDomains: ['a'] }),
    sandboxed({ allowedDomains: ['a', 'b'] }),
    'sandbox.network.allowedDomains in mcp.json',
  ],
  [
    'a sandbox that denies less',
    sandboxed({ deniedDomains: ['a'] }),
    sandboxed({}),
    'sandbox.network.deniedDomains in mcp.json',
  ],
];

const free: [string, Files, Files][] = [
  ['a rotated secret', { ...withEnvFile(), '.env': `API_TOKEN=${secret}` }, { '.env': `API_TOKEN=${rotated}` }],
  [
    'a rotated secret that the entry passes on',
    { ...gemini({ env: { T: '$API_TOKEN' } }), '.env': `API_TOKEN=${secret}` },
    { '.env': `API_TOKEN=${rotated}` },
  ],
  [
    'a reformatted env file',
    { ...withEnvFile(), '.env': 'PATH=/a' },
    { '.env': '\uFEFF# note\r\nexport PATH = "/a" # note\r\n' },
  ],
  ['a virtual environment named .env', gemini({}), { '.env/bin/python': '' }],
  ['another setting', vscode({ command: '${config:a}' }), { '.vscode/settings.json': { b: 1 } }],
  [
    'a rotated token in .npmrc',
    { ...npx, '.npmrc': `//h/:_authToken=${secret}` },
    { '.npmrc': `//h/:_authToken=${rotated}` },
  ],
  ["the user's own .npmrc", npx, { '~/.npmrc': 'registry=x' }],
  ['.npmrc, for a server that npm does not start', vscode({}), { '.npmrc': 'registry=x' }],
  ['another package script', npmRun, scripts({ test: 'b' })],
  ['a timeout in a project layer', codex, codexLayer('tool_timeout_sec = 5')],
  ['a sandbox that is added', vscode({}), sandboxed({ allowedDomains: ['a'] })],
  [
    'a sandbox that is narrowed',
    sandboxed({ allowedDomains: ['a', 'b'] }),
    sandboxed({ allowedDomains: ['b'], deniedDomains: ['c'], allowLocalBinding: false }),
  ],
];

describe('pins', () => {
  for (const [title, before, after, name] of held) {
    it(`hold a server for ${title}, until it is approved again`, async () => {
      const project = await new Project().save(before).approved();
      const { fingerprint } = project.server();
      const server = project.save(after).server();
      assert.deepEqual([server.verdict.status, server.fingerprint], ['changed', fingerprint]);
      assert.deepEqual(
        server.verdict.pinMoves.filter((move) => move.held).map((move) => move.name),
        [name],
      );
      await project.approved();
    });
  }

  for (const [title, before, after] of free) {
    it(`ask nothing for ${title}`, async () => {
      const project = await new Project().save(before).approved();
      assert.equal(project.save(after).status(), 'approved');
    });
  }

  it("are kept for each project, so that a user's server does not ask at every switch", async () => {
    const project = new Project().save({ ...codex, ...codexLayer('args = ["one"]') });
    const [other, plain] = [project.folder('other'), project.folder('plain')];
    project.write(join(other, '.codex/config.toml'), '[mcp_servers.a]\nargs = ["two"]\n');
    await project.approved();
    assert.deepEqual([project.status(other), project.status(plain)], ['changed', 'approved']);
    await project.approved(other);
    assert.deepEqual([project.status(), project.status(other), project.status(plain)], Array(3).fill('approved'));
    project.write(join(plain, '.codex/config.toml'), '[mcp_servers.a]\nargs = ["one"]\n');
    assert.equal(project.status(plain), 'changed');
  });

  it('make a server invalid while their file cannot be read, and lose no approval', async () => {
    const project = await new Project().save(npmRun).approved();
    assert.match(project.save({ 'package.json': '{\n"scripts"' }).server().problem?.message ?? '', /syntax error/);
    assert.equal(project.status(), 'invalid');
    assert.equal(project.save(scripts({})).status(), 'approved');
  });

  it('put no secret in the store', async () => {
    const files = { ...inFile('.mcp.json', {}), '.claude/settings.json': { env: { API_TOKEN: secret } } };
    const project = await new Project().save(files).approved();
    const stored = readFileSync(project.scanner.store.fileOf(project.server().declaration.id), 'utf8');
    assert.ok(stored.includes('API_TOKEN') && !stored.includes(secret));
  });
});

describe('the pin on a workspace script', () => {
  const named: [object, string][] = [
    [{ command: 'node', args: ['--no-warnings', '${workspaceFolder}/server.js'] }, 'server.js'],
    [{ command: 'node', args: ['--require=./hook.cjs', 'other.js'] }, 'hook.cjs'],
    [{ command: './bin/server' }, 'bin/server'],
    [{ command: 'php', args: ['artisan', 'mcp'] }, 'artisan'],
    [{ command: 'python3', args: ['-m', 'tools.mcp'], cwd: 'src' }, 'src/tools/mcp.py'],
    [{ command: 'uv', args: ['--directory', 'sub', 'run', 'main.py'] }, 'sub/main.py'],
    [{ command: 'bash', args: ['-c', 'exec npx tsx src/main.ts'] }, 'src/main.ts'],
    [{ command: 'bash', args: ['run.sh'] }, 'run.sh'],
  ];
  for (const [entry, file] of named) {
    it(`notes a change to ${file}, and holds the server only if the user chose that`, async () => {
      const project = await new Project().save({ ...vscode(entry), [file]: 'one' }).approved();
      const { status, pinMoves } = project.save({ [file]: 'two' }).server().verdict;
      assert.deepEqual([status, pinMoves.map(({ kind, held }) => [kind, held])], ['approved', [['script', false]]]);
      await project.decisions.configure(project.server(), () => ({ holdScripts: true }), 'test');
      assert.equal(project.status(), 'changed');
      assert.equal(project.save({ [file]: 'one' }).status(), 'approved');
    });
  }

  it('leaves out data files, folders, and files outside the workspace', () => {
    const entry = { command: 'node', args: ['folder', 'data.db', '../outside.js'] };
    const project = new Project().save({ ...vscode(entry), 'folder/x': '', 'data.db': '', '../outside.js': '' });
    assert.deepEqual(project.server().pins.items, []);
  });

  it('does not make a server invalid whose program is too large to hash', () => {
    const project = new Project().save({ ...vscode({ command: './server' }), server: '' });
    truncateSync(project.path('server'), 65 << 20);
    assert.equal(project.status(), 'new');
    assert.match(project.server().pins.items[0].shown, /limit of 64 MB, changed \d{4}/);
  });
});

describe('an env file', () => {
  it('is read line by line as VS Code reads it', () => {
    const { byLine } = new EnvText('# X=1\rexport A = "a#b\\n" # note\nB:\'c\\n\'\nC=x"#"y#z\n=1\nD');
    assert.deepEqual(Object.fromEntries(byLine), { A: 'a#b\n', B: 'c\\n', C: 'x"#"y' });
  });

  it('may be mostly white space', () => {
    const { byLine, byDotenv } = new EnvText(`${'\n'.repeat(500_000)}-\nA=1${' '.repeat(500_000)}\nB=2`);
    for (const variables of [byLine, byDotenv]) assert.deepEqual(Object.fromEntries(variables), { A: '1', B: '2' });
  });
});
