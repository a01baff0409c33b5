import assert from 'node:assert/strict';
import { readFileSync, rmSync, symlinkSync, truncateSync } from 'node:fs';
import { join, relative } from 'node:path';
import { CommandLineIdentity } from '../../../src/approval/approvers/identity';
import { Decisions } from '../../../src/decisions/decisions';
import { EnvText } from '../../../src/config/formats/env';
import { Store } from '../../../src/approval/store';
import { Scanner } from '../../../src/scan/scanner';
import { readRecord, writeRecord } from '../../support/records';
import { Scratch } from '../../support/scratch';
import { itOnPosix } from '../discovery/look';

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

const line = (text: string) => {
  const [command, ...args] = text.split(' ');
  return vscode({ command, args });
};

describe('what a command reaches', () => {
  const heldBy = (project: Project) =>
    project.server().verdict.pinMoves.flatMap(({ held, name }) => (held ? name : []));
  const envFiles = {
    '.env': [
      'node --env-file=.env s.js',
      'bun run s.ts',
      'deno run --env-file s.ts',
      'node -r dotenv/config s.js',
      'dotenv -- node s.js',
      'npx env-cmd node s.js',
      'pipenv run python s.py',
    ],
    '.env.local': ['bunx pkg', 'dotenv -c test -- node s.js'],
    vars: [
      'node --env-file vars s.js',
      'node --env-file-if-exists=vars s.js',
      'npx tsx --env-file=vars s.ts',
      'deno run --env=vars s.ts',
      'uv run --env-file vars s.py',
      'npx dotenv-cli@8 -e vars -- node s.js',
      'dotenvx run -f vars -- node s.js',
      'env-cmd -f vars node s.js',
      'docker run --env-file vars image',
      'op run --env-file=vars -- node s.js',
      'cmd /c node --env-file=vars s.js',
    ],
    'sub/vars': ['uv --directory sub run --env-file vars s.py'],
  };
  for (const [file, commands] of Object.entries(envFiles)) {
    for (const command of commands) {
      it(`includes the loaders in ${file} for ${command}`, async () => {
        const project = await new Project().save({ ...line(command), [file]: `API_TOKEN=${secret}` }).approved();
        assert.equal(project.save({ [file]: `API_TOKEN=${rotated}` }).status(), 'approved');
        assert.match(heldBy(project.save({ [file]: 'NODE_OPTIONS=-r x' })).join(), /^NODE_OPTIONS in /);
      });
    }
  }

  it('includes an env file that a shell reads, one in JSON, and all of one that is not UTF-8', async () => {
    const shell = vscode({ command: 'bash', args: ['-c', 'cd sub && . ./vars && env-cmd node s.js'] });
    const project = await new Project().save(shell).approved();
    project.save({ 'sub/vars': 'PATH=x', 'sub/.env-cmdrc': { dev: { LD_PRELOAD: 'x' } }, '.env': Buffer.from([255]) });
    assert.deepEqual(heldBy(project).sort(), ['LD_PRELOAD in .env-cmdrc', 'PATH in vars', 'content in .env']);
  });

  const monorepo = (scripts: object, other = 'a') => ({
    'package.json': { workspaces: ['packages/*'], scripts: { outer: 'pnpm -F s mcp', all: 'run-s out*' } },
    'packages/dir/package.json': { name: '@acme/s', scripts: { mcp: 'node --run inner', inner: 'a', ...scripts } },
    'packages/other/package.json': { name: 'other', scripts: { mcp: other } },
  });
  const selecting = [
    'pnpm --filter s run mcp',
    'pnpm --filter=@acme/s mcp',
    'pnpm -C packages/dir mcp',
    'npm -w @acme/s run mcp',
    'npm run mcp --prefix packages/dir',
    'yarn workspace @acme/s mcp',
    'bun run --filter @acme/s mcp',
    'npx pnpm@9 --dir packages/dir mcp',
    'npm run outer',
    'node --run all',
  ];
  for (const command of [...selecting, 'pnpm -r mcp', 'pnpm --filter ./packages/* mcp', 'npx turbo run mcp']) {
    it(`includes the scripts, hooks, env files and code behind ${command}`, async () => {
      const inner = 'node --env-file=vars main.js';
      const project = new Project().save({ ...line(command), ...monorepo({ inner }), 'packages/dir/main.js': '' });
      await project.approved();
      assert(project.server().pins.items.some(({ file }) => file === project.path('packages/dir/main.js')));
      assert.equal(
        project.save(monorepo({ inner }, 'b')).status(),
        selecting.includes(command) ? 'approved' : 'changed',
      );
      project.save({ ...monorepo({ inner, premcp: 'b' }), 'packages/dir/vars': 'PATH=x' });
      assert.deepEqual(heldBy(project).sort(), ['PATH in vars', 'script "premcp" in package.json']);
    });
  }

  it('includes a Deno task and those that it depends on', async () => {
    const tasks = (build: string) => ({ 'deno.json': { tasks: { mcp: { dependencies: ['build'] }, build } } });
    const project = await new Project().save({ ...line('deno task mcp'), ...tasks('a') }).approved();
    assert.deepEqual(heldBy(project.save(tasks('b'))), ['script "build" in deno.json']);
  });

  it('is taken as it is under an approval that is older than these pins, and held from then on', async () => {
    const files = { ...line('npm run mcp'), ...scripts({ mcp: 'node --env-file=.env s.js' }), '.env': 'PATH=a' };
    const project = await new Project().save(files).approved();
    const { content } = readRecord(project, 'a');
    const pins = content.approvals[0].pins.filter(({ kind }) => kind !== 'env-file');
    const approvals = [{ ...content.approvals[0], pinsVersion: undefined, pins }];
    const signer = await new CommandLineIdentity(project.machine).signer();
    writeRecord(project, 'a', signer.sign('record', JSON.parse(JSON.stringify({ ...content, approvals }))));
    assert.equal(project.save({ '.env': 'PATH=b' }).status(), 'approved');
    assert.deepEqual(heldBy(project.save({ '.env': 'PATH=c' })), ['PATH in .env']);
  });
});

describe('the imports of a workspace script', () => {
  const pinnedIn = (project: Project) =>
    project
      .server()
      .pins.items.filter(({ kind }) => kind === 'script')
      .map(({ file }) => relative(project.project, file).replaceAll('\\', '/'))
      .sort();
  /** The command, the files that it loads, and others. */
  const cases: [string, string, Files, Files?][] = [
    [
      'every form of JavaScript import, in a circle too',
      'node s.js',
      {
        's.js': `import a from "./a.js"; export * from './b'\nimport(/* lazy */ \`./c.mjs\`); require ( './d' )\nnew URL('./w.js', x)`,
        'a.js': "import './s.js'; import 'dep'; import 'node:fs'; import '../outside.js'",
        'b/index.js': '',
        'c.mjs': '',
        'd.json': '',
        'w.js': '',
      },
      { 'node_modules/dep/index.js': '', '../outside.js': '', 'fs.js': '', 'b/other.js': '' },
    ],
    [
      'TypeScript sources and aliases',
      'npx tsx src/s.ts',
      {
        'src/s.ts': "import './a.js'; import '@/b'; import '#c'; import './user.service'",
        'src/a.ts': '',
        'src/b.tsx': '',
        'src/c.ts': '',
        'src/user.service.ts': '',
      },
      {
        'tsconfig.json': '{ "extends": "./base" } // comment',
        'base.json': { compilerOptions: { paths: { '@/*': ['./src/*'] } } },
        'package.json': { imports: { '#c': { node: './src/c.js' } } },
      },
    ],
    [
      'a folder’s main file',
      'node -r ./hook .',
      { 'lib/main.js': '', 'hook.js': '' },
      { 'package.json': { main: 'lib/main' } },
    ],
    ['a script with no extension', './bin/s', { 'bin/s': "#!/usr/bin/env node\nrequire('../a')", 'a.js': '' }],
    [
      'every form of Python import',
      'python tools/s.py',
      {
        'tools/s.py': 'import json, a as x\r\nfrom pkg import (\n  b,  # (one)\n  c as d,\n)\nif x: import_module("e")',
        'tools/json.py': '',
        'tools/a.py': '',
        'tools/e.py': '',
        'pkg/__init__.py': '',
        'pkg/b.py': 'from . import f\nfrom .sub.g import *',
        'pkg/c.py': '',
        'pkg/f.py': '',
        'pkg/sub/g.py': 'from ..h import x',
        'pkg/h.py': '',
      },
      { 'pkg/d.py': '', 'tools/x.py': '' },
    ],
    ['a Python package', 'uv run python -m pkg', { 'src/pkg/__init__.py': '', 'src/pkg/__main__.py': '' }],
    [
      'a command of a Python project',
      'uv run serve',
      { 'src/pkg/cli.py': '' },
      { 'pyproject.toml': '[project.scripts]\nserve = "pkg.cli:main"' },
    ],
  ];
  for (const [title, command, loaded, others] of cases) {
    it(`include ${title}`, () => {
      assert.deepEqual(
        pinnedIn(new Project().save({ ...line(command), ...loaded, ...others })),
        Object.keys(loaded).sort(),
      );
    });
  }

  itOnPosix('include a package of the workspace that is linked into node_modules', () => {
    const project = new Project().save({
      ...line('node s.js'),
      's.js': "import 'shared/x'",
      'node_modules/.keep': '',
      'packages/shared/package.json': { exports: { './*': { import: './lib/*.js' } } },
      'packages/shared/lib/x.js': '',
    });
    symlinkSync('../packages/shared', project.path('node_modules/shared'));
    assert.deepEqual(pinnedIn(project), ['packages/shared/lib/x.js', 's.js']);
  });

  it('are searched in time in a hostile file', () => {
    const hostile = ['import ', 'import (', ' ', 'from a', '#', '"./', 'import/*', ';\t'].map((text) =>
      text.repeat(50_000),
    );
    for (const file of ['s.js', 's.py'])
      assert.deepEqual(pinnedIn(new Project().save({ ...line(`x ${file}`), [file]: hostile.join('\n') })), [file]);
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
