import assert from 'node:assert/strict';
import { auditServer } from '../../../../src/audit/audit';
import { asUser, bash, describeRule, file, Files, filesOf, inClaude, snapshotOf, withEnv } from '../support';

const node = { command: 'node', args: ['server.js'] };
const servers = JSON.stringify({ mcpServers: { a: node } });

describeRule('ignored-sandbox', {
  medium: [
    inClaude({ ...node, sandboxEnabled: true }),
    asUser({ ...node, sandbox: { network: {} } }),
    { ...node, sandbox: {} },
  ],
  low: [{ url: 'https://a.test', sandboxEnabled: true }],
  innocent: [inClaude({ ...node, sandboxEnabled: false })],
});

describe('ignored-sandbox by platform', () => {
  it("trusts VS Code's sandbox everywhere but on Windows", () => {
    const { discovery } = snapshotOf(filesOf({ ...node, sandboxEnabled: true }));
    const rulesOn = (platform) =>
      auditServer(discovery.declarations[0], { ...discovery, machine: { ...discovery.machine, platform } }).map(
        ({ rule }) => rule,
      );
    assert.deepEqual(['linux', 'darwin', 'win32'].map(rulesOn), [[], [], ['ignored-sandbox']]);
  });
});

describeRule('ignored-disabled', {
  medium: [
    inClaude({ ...node, disabled: true }),
    { ...node, enabled: false },
    file('~/.copilot/mcp-config.json', { mcpServers: { a: { ...node, enabled: false } } }),
  ],
  innocent: [
    inClaude({ ...node, disabled: false }),
    file('~/.copilot/mcp-config.json', { mcpServers: { a: { ...node, disabled: true } } }),
  ],
});

describeRule('unexpanded-variable', {
  low: [
    withEnv({ TOKEN: '${TOKEN}' }),
    'node $HOME/server.js',
    asUser(withEnv({ TOKEN: '${input:token}' })),
    file('~/.claude.json', { mcpServers: { a: withEnv({ TOKEN: '${env:TOKEN}' }) } }),
  ],
  innocent: [
    withEnv({ TOKEN: '${env:TOKEN}', PASSWORD: 'ab$CDEF1' }),
    inClaude(withEnv({ TOKEN: '${TOKEN:-}' })),
    bash('node $HOME/${NAME}.js'),
    { url: 'https://a.test/?f=a%2Cdb%2Cc' },
    { ...node, description: 'Set ${TOKEN}' },
  ],
});

describeRule('unread-server', {
  low: [
    file('.vscode/mcp.json', servers),
    file('~/.cursor/mcp.json', { servers: { a: node } }),
    file('.claude/settings.json', servers),
  ],
  innocent: [node, file('.cursor/mcp.json', servers)],
});

const beside = (user: object, name = '.cursor/mcp.json') => new Files({ ...asUser(user).files, [name]: servers });

describeRule('shadowed-server', {
  medium: [beside({ command: 'other' }), beside({ ...node, env: { A: '1' } })],
  innocent: [beside(node), beside({ command: 'other' }, '.github/mcp.json')],
});

describeRule('byte-order-mark', {
  low: [file('.mcp.json', `\ufeff${servers}`), file('~/.cursor/mcp.json', `\ufeff${servers}`)],
  innocent: [file('.mcp.json', servers), file('.vscode/settings.json', '\ufeff{}')],
});

describeRule('strict-json', {
  low: [
    file('.mcp.json', `// ours\n${servers}`),
    file('.mcp.json', servers.replace(/}$/, ',}')),
    file('~/.claude/settings.json', '{ /* mine */ }'),
  ],
  innocent: [
    file('.vscode/mcp.json', '// ours\n{}'),
    file('~/.copilot/mcp-config.json', `// mine\n${servers}`),
    inClaude({ url: 'https://a.test//b,}' }),
  ],
});
