import assert from 'node:assert/strict';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { cline } from '../../../src/clients/cline';
import { Places } from '../../../src/config/places';
import { Reader } from '../../../src/config/reader';
import { Scratch } from '../../support/scratch';
import { itOnPosix, listed, look, server } from './look';

const a = { a: server };
const mcpServers = { mcpServers: a };
const agent = (key: string, indent = '  ') =>
  `---\nname: x\n${key}:\n${indent}a:\n      command: node\n      args: [server.js]\n---\nBody\n`;
const toml = '[mcp_servers.a]\ncommand = "node"\nargs = ["server.js"]\n';
const yamlList = 'mcpServers:\n  - name: a\n    command: node\n    args: [server.js]\n';

/** A file, its content, and how the one server in it is listed. */
const samples: [string, unknown, string][] = [
  ['.vscode/mcp.json', { servers: a }, 'workspace vscode'],
  ['.vscode/mcp.json', mcpServers, 'workspace unread'],
  ['.vscode/settings.json', { mcp: { servers: a } }, 'workspace vscode'],
  ['.vscode/settings.json', { 'mcp.servers': a }, 'workspace vscode'],
  ['x.code-workspace', { settings: { mcp: { servers: a } } }, 'workspace vscode'],
  ['.devcontainer/py/devcontainer.json', { customizations: { vscode: { mcp: { servers: a } } } }, 'workspace vscode'],
  ['.devcontainer.json', { customizations: { mcp: { servers: a } } }, 'workspace unread'],
  ['~/.vscode-server/data/User/profiles/1f/mcp.json', { servers: a }, 'user vscode'],
  ['.mcp.json', mcpServers, 'workspace vscode+claude-code+copilot-cli'],
  ['../.mcp.json', mcpServers, 'workspace claude-code'],
  ['.mcp.json', a, 'workspace vscode+copilot-cli'],
  ['.mcp.json', { ...a, servers: {} }, 'workspace vscode+copilot-cli'],
  ['.github/mcp.json', mcpServers, 'workspace copilot-cli'],
  ['~/.claude.json', mcpServers, 'user claude-code'],
  ['.claude/settings.json', mcpServers, 'workspace unread'],
  ['.claude/agents/team/x.md', agent('mcpServers', '  - other\n  - '), 'workspace claude-code agent'],
  ['.claude/agents/x.md', agent('"mcp\\x53ervers"'), 'workspace claude-code agent'],
  ['~/.claude/agents/x.md', agent('mcpServers').replaceAll('\n', '\r\n'), 'user claude-code agent'],
  ['.github/agents/x.agent.md', agent('mcp-servers'), 'workspace copilot-cli agent'],
  ['~/.copilot/installed-plugins/market/p/.mcp.json', a, 'user copilot-cli plugin'],
  ['.cursor/mcp.json', mcpServers, 'workspace cursor'],
  ['~/.cursor/plugins/local/p/mcp.json', mcpServers, 'user cursor plugin'],
  ['.gemini/settings.json', mcpServers, 'workspace gemini-cli'],
  ['.gemini/agents/x.md', agent('mcp_servers'), 'workspace gemini-cli agent'],
  ['~/.gemini/extensions/e/gemini-extension.json', mcpServers, 'user gemini-cli plugin'],
  ['.codex/config.toml', toml, 'workspace codex'],
  ['.codex/agents/x.toml', toml, 'workspace codex agent'],
  ['~/.codex/work.config.toml', toml, 'user codex'],
  ['~/.codex/plugins/cache/market/p/1.0/.mcp.json', mcpServers, 'user codex plugin'],
  ['.devin/config.json', mcpServers, 'workspace windsurf'],
  ['.zed/settings.json', { context_servers: a }, 'workspace zed'],
  ['.zed/settings.json', { linux: { context_servers: a } }, 'workspace zed'],
  [
    '.zed/settings.json',
    { context_servers: { a: { command: { path: 'node', args: ['server.js'] } } } },
    'workspace zed',
  ],
  ['~/.cline/data/settings/cline_mcp_settings.json', { mcpServers: { a: { transport: server } } }, 'user cline'],
  ['.roo/mcp.json', mcpServers, 'workspace roo-code'],
  ['.continue/mcpServers/deep/a.json', server, 'workspace continue'],
  ['.continue/mcpServers/x.json', { projects: { '/p': mcpServers } }, 'workspace continue'],
  ['.continue/mcpServers/x.yaml', yamlList, 'workspace continue'],
  ['~/.continue/config.yaml', yamlList, 'user continue'],
  ['.kiro/settings/mcp.json', mcpServers, 'workspace kiro'],
  ['.kiro/agents/x.json', mcpServers, 'workspace kiro agent'],
  ['.amazonq/cli-agents/x.json', mcpServers, 'workspace amazon-q agent'],
  ['opencode.json', { mcp: { a: { type: 'local', command: ['node', 'server.js'] } } }, 'workspace opencode'],
  ['.opencode/opencode.jsonc', { mcp: { servers: { a: { command: ['node', 'server.js'] } } } }, 'workspace opencode'],
  ['.junie/mcp/mcp.json', mcpServers, 'workspace jetbrains'],
  ['.vs/mcp.json', { servers: a }, 'workspace visual-studio'],
  ['~/.claude/mcp.jsonc', mcpServers, 'user unread'],
  ['~/.cursor/mcp.jsonc', { servers: a }, 'user unread'],
  ['~/.github/copilot/mcp.jsonc', a, 'user unread'],
  ['~/.config/Claude Code/User/globalStorage/mcp.jsonc', mcpServers, 'user unread'],
  ['~/.config/Cursor/User/globalStorage/mcp.jsonc', mcpServers, 'user unread'],
  ['~/.config/Code/User/globalStorage/github.copilot/mcp.jsonc', mcpServers, 'user unread'],
  [
    '~/.config/Claude/Claude Extensions/e/manifest.json',
    { name: 'a', server: { mcp_config: server } },
    'user claude-desktop plugin',
  ],
];

const appData = { darwin: '~/Library/Application Support/', win32: '~/AppData/Roaming/' };

describe('discovery', () => {
  let scratch: Scratch;
  beforeEach(() => (scratch = new Scratch()));

  for (const [file, content, expected] of samples) {
    it(`lists ${file} as ${expected}`, () => {
      scratch.write(file.replace(/^~\/\.config\//, appData[process.platform] ?? '$&'), content);
      assert.deepEqual(listed(scratch), [`a ${expected}`]);
      const { declarations, problems } = look(scratch);
      assert.deepEqual([declarations[0].launch.command, ...declarations[0].launch.args], ['node', 'server.js']);
      assert.deepEqual(problems, []);
    });
  }

  it('looks into Documents only where there is a sign of Cline', () => {
    const looksThere = () =>
      cline
        .sources(new Places(scratch.machine, scratch.workspace, new Reader()))
        .some(({ file }) => file.includes('Documents'));
    assert.equal(looksThere(), false);
    scratch.write('~/.cline/data/state.json', {});
    assert.equal(looksThere(), true);
  });

  it("lists Gemini CLI's serverCommand as a server named mcp", () => {
    scratch.write('.gemini/settings.json', { mcp: { excluded: [], serverCommand: 'node x.js' } });
    const [{ name, launch, line }] = look(scratch).declarations;
    assert.deepEqual([name, launch.command, line], ['mcp', 'node x.js', 4]);
  });

  it('lists servers that their client starts without a command', () => {
    scratch.write('.zed/settings.json', { context_servers: { extension: { settings: {} } } });
    scratch.write('~/.continue/config.yaml', 'mcpServers:\n  - uses: owner/block\n');
    assert.deepEqual(listed(scratch), ['extension workspace zed', 'owner/block user continue']);
  });

  it("follows a Claude Code plugin's manifest, and names servers as the client does", () => {
    const manifest = { name: 'p', mcpServers: ['./conf/more.json', { inline: server }, './packed.mcpb'] };
    scratch.write('.claude/skills/folder/.claude-plugin/plugin.json', manifest);
    scratch.write('.claude/skills/folder/.mcp.json', { beside: server });
    scratch.write('.claude/skills/folder/conf/more.json', { mcpServers: { named: server } });
    scratch.write('.claude/skills/plain-skill/.mcp.json', { ignored: server });
    const names = look(scratch).declarations.map(({ qualifiedName }) => qualifiedName);
    assert.deepEqual(
      names.sort(),
      ['beside', 'inline', 'named', 'packed'].map((name) => `plugin:p:${name}`),
    );
  });

  it('lists only the installed version of a Claude Code plugin', () => {
    const folder = (version: string) => scratch.path(`~/.claude/plugins/cache/market/p/${version}`);
    for (const version of ['1', '2']) scratch.write(join(folder(version), '.mcp.json'), { [`v${version}`]: server });
    scratch.write('~/.claude/plugins/installed_plugins.json', {
      plugins: { 'p@market': [{ installPath: folder('2') }] },
    });
    const found = look(scratch).declarations.map(({ qualifiedName, pluginRoot }) => [qualifiedName, pluginRoot]);
    assert.deepEqual(found, [['plugin:p:v2', folder('2')]]);
  });

  it('lists the plugins of a marketplace that the repository adds, under ids that their order does not alter', () => {
    const plugins = [
      { name: 'p', source: './p' },
      { name: 'q', mcpServers: { inCatalogue: server } },
    ];
    const source = { source: 'directory', path: './market' };
    scratch.write('.claude/settings.json', { extraKnownMarketplaces: { m: { source } } });
    scratch.write('market/p/.mcp.json', { inPlugin: server });
    const [first, second] = [plugins, plugins.toReversed()].map((ordered) => {
      scratch.write('market/.claude-plugin/marketplace.json', { plugins: ordered });
      return look(scratch)
        .declarations.map(({ id }) => id)
        .sort();
    });
    assert.deepEqual(first, second);
    assert.deepEqual(
      listed(scratch),
      ['inCatalogue', 'inPlugin'].map((name) => `${name} workspace claude-code+copilot-cli plugin`),
    );
  });

  it('lists only the enabled plugins of a downloaded marketplace', () => {
    const installLocation = scratch.path('~/.claude/plugins/marketplaces/m');
    const plugins = ['on', 'off'].map((name) => ({ name, mcpServers: { [name]: server } }));
    scratch.write(join(installLocation, '.claude-plugin/marketplace.json'), { plugins });
    scratch.write('~/.claude/plugins/known_marketplaces.json', { m: { installLocation } });
    scratch.write('.claude/settings.json', { enabledPlugins: { 'on@m': true } });
    assert.deepEqual(listed(scratch), ['on user claude-code plugin']);
  });

  it('searches on past a .git folder that is no repository', () => {
    for (const file of ['.git/x', '../.git/HEAD', '../.git/objects/x', '../.git/refs/x']) scratch.write(file, '');
    scratch.write('../.codex/config.toml', toml);
    assert.deepEqual(listed(scratch), ['a workspace codex']);
  });

  it("leaves alone an agent's frontmatter that is not valid YAML but declares no server", () => {
    scratch.write(
      '.claude/agents/x.md',
      '---\ndescription: Use when: asked. Example: user: "hi"\\n\n---\nmcpServers: x',
    );
    assert.deepEqual(look(scratch).problems, []);
  });

  itOnPosix('ends its search in a folder of agents that links to itself', () => {
    scratch.write('.claude/agents/x.md', agent('mcpServers'));
    for (const name of ['left', 'right']) symlinkSync('.', scratch.path(`.claude/agents/${name}`));
    assert.deepEqual(listed(scratch), ['a workspace claude-code agent']);
  });

  it("takes a user's file as the user's when the home folder is open", () => {
    scratch.write('~/.cursor/mcp.json', mcpServers);
    scratch.write('~/.codex/config.toml', toml);
    scratch.write('~/.claude/agents/x.md', agent('mcpServers'));
    const { declarations } = look(scratch, {}, { ...scratch, workspace: { folders: [scratch.home] } } as Scratch);
    assert.deepEqual(
      declarations.map(({ scope }) => scope),
      ['user', 'user', 'user'],
    );
  });

  it("reads only one client's files on request, and still names the others that share them", () => {
    scratch.write('.mcp.json', mcpServers);
    scratch.write('~/.claude.json', '{ broken');
    scratch.write('~/.claude/plugins/installed_plugins.json', '{ broken');
    const { declarations, problems } = look(scratch, { readBy: ['vscode'] });
    assert.deepEqual(declarations[0].clients, look(scratch).declarations[0].clients);
    assert.deepEqual(problems, []);
    assert.deepEqual(look(scratch, { workspaceOnly: true }).problems, []);
    assert.equal(look(scratch).problems.length, 2);
  });

  describe("of Claude Code's per-project entries", () => {
    const declareFor = (...projects: string[]) =>
      scratch.write('~/.claude.json', {
        projects: Object.fromEntries(
          projects.map((project, index) => [project, { mcpServers: { [`s${index}`]: server } }]),
        ),
      });

    it('reads every spelling of the repository root, and no other project', () => {
      scratch.write('../.git/HEAD', '');
      declareFor(scratch.root, `${scratch.root}/`, scratch.folder('other'));
      assert.deepEqual(listed(scratch), ['s0 local claude-code', 's1 local claude-code']);
    });

    it('believes that a folder is a worktree only if the main repository says so too', () => {
      const record = scratch.folder('main/.git/worktrees/w');
      declareFor(join(scratch.root, 'main'));
      scratch.write('.git', `gitdir: ${record}\n`);
      scratch.write(join(record, 'gitdir'), `${join(scratch.root, 'elsewhere/.git')}\n`);
      assert.deepEqual(listed(scratch), []);
      scratch.write(join(record, 'gitdir'), `${scratch.path('.git')}\n`);
      assert.deepEqual(listed(scratch), ['s0 local claude-code']);
    });
  });

  describe("of Codex's layers", () => {
    beforeEach(() => scratch.write('~/.codex/config.toml', `${toml}env = { A = "1", B = "1" }\n`));

    it("merges the user's fields into a project's server of the same name", () => {
      scratch.write('.codex/config.toml', '[mcp_servers.a]\ncommand = "other"\nenv = { B = "2" }\n');
      const { entry } = look(scratch).declarations.find(({ scope }) => scope === 'workspace')!;
      assert.deepEqual(entry, { command: 'other', args: ['server.js'], env: { A: '1', B: '2' } });
    });

    it('lists a table that only alters a server apart, unless that server is left out', () => {
      scratch.write('.codex/config.toml', '[mcp_servers.a]\nargs = ["other.js"]\n');
      assert.deepEqual(listed(scratch), ['a user codex']);
      assert.deepEqual(look(scratch).alterations?.[0].launch.args, ['other.js']);
      assert.deepEqual(listed(scratch, { workspaceOnly: true }), ['a workspace codex']);
    });
  });

  (process.platform === 'linux' ? describe : describe.skip)('under WSL', () => {
    function lookFromWsl(env: object) {
      const windows = scratch.folder('mnt/c/Users/Win User');
      scratch.write(join(windows, 'AppData/Roaming/Code/User/mcp.json'), { servers: { windows: server } });
      scratch.write('~/.cursor/mcp.json', { mcpServers: { linux: server } });
      const PATH = `/usr/bin:${windows}/AppData/Local/Microsoft/WindowsApps`;
      const machine = { ...scratch.machine, env: { PATH, ...env } };
      return look(scratch, {}, { ...scratch, machine } as Scratch).declarations.map((it) => [it.name, it.elsewhere]);
    }

    it("also lists the Windows user's servers, as being elsewhere", () => {
      assert.deepEqual(lookFromWsl({ WSL_DISTRO_NAME: 'Ubuntu' }), [
        ['linux', undefined],
        ['windows', 'Windows'],
      ]);
    });

    it('does not look for them on plain Linux', () => {
      assert.deepEqual(lookFromWsl({}), [['linux', undefined]]);
    });
  });
});
