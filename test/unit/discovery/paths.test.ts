import assert from 'node:assert/strict';
import { clients, clientWithId } from '../../../src/clients';
import { Places } from '../../../src/config/places';
import { Reader } from '../../../src/config/reader';

const homes = { linux: '/nowhere/home/u', darwin: '/nowhere/Users/u', win32: 'Q:\\Users\\u' };
type Platform = keyof typeof homes;

function filesOf(client: string, platform: Platform, env = {}) {
  const machine = { platform, home: homes[platform], env, name: 'test' };
  const places = new Places(machine, { folders: [] }, new Reader(), { searches: false });
  return clientWithId(client)!
    .sources(places)
    .map(({ file }) => file.replace(machine.home, '~'));
}

const backslashed = (file: string) => file.replaceAll('/', '\\');
const everywhere = (file: string) => [file, file, backslashed(file)];
const inAppData = (file: string) => [
  `~/.config/${file}`,
  `~/Library/Application Support/${file}`,
  backslashed(`~/AppData/Roaming/${file}`),
];

/** For each client, files on Linux, macOS and Windows. */
const expected: Record<string, string[][]> = {
  vscode: [
    inAppData('Code/User/mcp.json'),
    inAppData('Code - Insiders/User/settings.json'),
    everywhere('~/.vscode-server/data/User/mcp.json'),
    everywhere('~/.vscode-server/data/Machine/settings.json'),
  ],
  'claude-code': [
    everywhere('~/.claude.json'),
    everywhere('~/.claude/.config.json'),
    [
      '/etc/claude-code/managed-mcp.json',
      '/Library/Application Support/ClaudeCode/managed-mcp.json',
      'C:\\Program Files\\ClaudeCode\\managed-mcp.json',
    ],
  ],
  'copilot-cli': [everywhere('~/.copilot/mcp-config.json')],
  cursor: [everywhere('~/.cursor/mcp.json')],
  'claude-desktop': [inAppData('Claude/claude_desktop_config.json')],
  'gemini-cli': [
    everywhere('~/.gemini/settings.json'),
    [
      '/etc/gemini-cli/system-defaults.json',
      '/Library/Application Support/GeminiCli/system-defaults.json',
      'C:\\ProgramData\\gemini-cli\\system-defaults.json',
    ],
  ],
  codex: [
    everywhere('~/.codex/config.toml'),
    ['/etc/codex/config.toml', '/etc/codex/config.toml', 'C:\\ProgramData\\OpenAI\\Codex\\config.toml'],
  ],
  windsurf: [
    everywhere('~/.codeium/windsurf/mcp_config.json'),
    [
      '~/.config/devin/mcp_config.json',
      '~/.config/devin/mcp_config.json',
      '~\\AppData\\Roaming\\devin\\mcp_config.json',
    ],
  ],
  zed: [['~/.config/zed/settings.json', '~/.config/zed/settings.json', '~\\AppData\\Roaming\\Zed\\settings.json']],
  cline: [
    everywhere('~/.cline/data/settings/cline_mcp_settings.json'),
    inAppData('Code/User/globalStorage/saoudrizwan.claude-dev/settings/cline_mcp_settings.json'),
  ],
  'roo-code': [inAppData('Cursor/User/globalStorage/rooveterinaryinc.roo-cline/settings/mcp_settings.json')],
  continue: [everywhere('~/.continue/config.yaml')],
  kiro: [everywhere('~/.kiro/settings/mcp.json')],
  'amazon-q': [everywhere('~/.aws/amazonq/mcp.json'), everywhere('~/.aws/amazonq/default.json')],
  opencode: [
    everywhere('~/.config/opencode/opencode.jsonc'),
    [
      '/etc/opencode/opencode.json',
      '/Library/Application Support/opencode/opencode.json',
      'C:\\ProgramData\\opencode\\opencode.json',
    ],
  ],
  jetbrains: [
    everywhere('~/.junie/mcp/mcp.json'),
    [
      '~/.config/github-copilot/intellij/mcp.json',
      '~/.config/github-copilot/intellij/mcp.json',
      '~\\AppData\\Local\\github-copilot\\intellij\\mcp.json',
    ],
  ],
  'visual-studio': [['', '', '~\\.mcp.json']],
};

const moved: [client: string, Platform, variable: string, value: string, file: string][] = [
  ['vscode', 'linux', 'XDG_CONFIG_HOME', '/moved', '/moved/Code/User/mcp.json'],
  ['vscode', 'win32', 'APPDATA', 'R:\\moved', 'R:\\moved\\Code\\User\\mcp.json'],
  ['vscode', 'darwin', 'VSCODE_PORTABLE', '/moved', '/moved/user-data/User/mcp.json'],
  ['claude-code', 'linux', 'CLAUDE_CONFIG_DIR', '/moved', '/moved/.claude.json'],
  ['copilot-cli', 'linux', 'COPILOT_HOME', '/moved', '/moved/mcp-config.json'],
  ['copilot-cli', 'linux', 'XDG_CONFIG_HOME', '/moved', '~/.copilot/mcp-config.json'],
  ['gemini-cli', 'linux', 'GEMINI_CLI_HOME', '/moved', '/moved/.gemini/settings.json'],
  ['gemini-cli', 'linux', 'GEMINI_CLI_SYSTEM_SETTINGS_PATH', '/moved/s.json', '/moved/s.json'],
  ['codex', 'linux', 'CODEX_HOME', '/moved', '/moved/config.toml'],
  ['cline', 'linux', 'CLINE_DIR', '/moved', '/moved/data/settings/cline_mcp_settings.json'],
  ['continue', 'linux', 'CONTINUE_GLOBAL_DIR', '/moved', '/moved/config.yaml'],
  ['opencode', 'linux', 'OPENCODE_CONFIG', '/moved/o.json', '/moved/o.json'],
  [
    'claude-desktop',
    'win32',
    'LOCALAPPDATA',
    'R:\\moved',
    'R:\\moved\\Packages\\Claude_pzs8sxrjxfjjc\\LocalCache\\Roaming\\Claude\\claude_desktop_config.json',
  ],
];

describe('where clients keep their files', () => {
  for (const { id, label } of clients) {
    it(`knows ${label} on Linux, macOS and Windows`, () => {
      (['linux', 'darwin', 'win32'] as const).forEach((platform, column) => {
        const files = filesOf(id, platform);
        for (const file of expected[id].map((row) => row[column]).filter(Boolean)) {
          assert.ok(files.includes(file), `${file} is not among ${files.join(', ')}`);
        }
        assert.deepEqual(
          files.filter((file) => file.includes(platform === 'win32' ? '/' : '\\')),
          [],
        );
      });
    });
  }

  it('follows the variables that move them, and no others', () => {
    for (const [client, platform, variable, value, file] of moved) {
      assert.ok(filesOf(client, platform, { [variable]: value }).includes(file), `${variable} for ${client}`);
    }
  });
});
