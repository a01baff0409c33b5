import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { rules } from '../../../src/audit/rules';
import { programsOf } from '../../../src/launch/unwrap';
import { readLaunch } from '../../../src/config/launch';
import { wrapEntry } from '../../../src/config/wrapper';
import { allFindings } from '../../../src/report/summary';
import { Scratch } from '../../support/scratch';
import { asUser, bash, filesOf, findingsOf, githubToken, inClaude, snapshotOf } from './support';

function marked(files: Record<string, unknown>, scratch?: Scratch) {
  return snapshotOf(files, scratch).servers.flatMap(({ declaration, findings }) =>
    findings.map(({ span }) => declaration.document.text.slice(span.start, span.end)),
  );
}

describe('the audit', () => {
  it('says nothing above low about reasonable servers', () => {
    const mcpServers = {
      npm: { command: 'npx', args: ['-y', '@modelcontextprotocol/server-memory@2026.8.31'] },
      python: { command: 'uvx', args: ['mcp-server-fetch==2026.1.1'] },
      script: { command: 'node', args: ['./tools/server.js'] },
      windows: { command: 'cmd', args: ['/c', 'npx', '-y', 'server'] },
      remote: { type: 'http', url: 'https://mcp.example.test', headers: { Authorization: 'Bearer ${API_TOKEN}' } },
      image: { command: 'docker', args: ['run', '-i', '--rm', `mcp/git@sha256:${'0a1b2c3d'.repeat(8)}`] },
    };
    const found = allFindings(snapshotOf({ '.mcp.json': { mcpServers } })).map(
      ({ rule, severity }) => `${severity} ${rule}`,
    );
    assert.deepEqual(found, ['low unpinned-package', 'low secret-forwarding']);
  });

  it('points at the exact text, inside a shell string too', () => {
    assert.deepEqual(marked(filesOf(bash(`TOKEN=${githubToken} npx -y server`))).slice(0, 1), [githubToken]);
    assert.deepEqual(marked(filesOf(bash('npx -y server'))), ['npx -y server', 'server']);
  });

  it('points into the original of a wrapped entry, local or remote', () => {
    const scratch = new Scratch();
    const wrapped = (entry) => {
      const [{ declaration }] = snapshotOf(asUser(entry).files, scratch).servers;
      return asUser(wrapEntry(scratch.machine, declaration.id, entry)!).files;
    };
    assert.deepEqual(marked(wrapped({ command: 'sudo', args: ['npx', 'server'] }), scratch), ['sudo', 'server']);
    const remote = { url: 'http://a.test/mcp', headers: { Authorization: `Bearer ${githubToken}` } };
    assert.deepEqual(marked(wrapped(remote), scratch), [remote.url, githubToken]);
  });

  it('audits a server that is turned off', () => {
    assert.ok(
      findingsOf(inClaude({ command: 'sudo', args: ['node'], disabled: true })).some(
        ({ rule }) => rule === 'elevated-launcher',
      ),
    );
  });

  it('does not let a flood of lesser findings hide a worse one', () => {
    const findings = findingsOf(['docker', 'run', ...Array(500).fill('--ipc=host'), '--privileged', 'a:1.0']);
    assert.equal(findings[0].severity, 'high');
    assert.equal(findings.length, 22);
  });

  it('has an entry in docs/rules.md for each rule', () => {
    const documented = [...readFileSync('docs/rules.md', 'utf8').matchAll(/^### `(.+)`$/gm)].map(([, id]) => id);
    assert.deepEqual(
      documented,
      rules.map(({ id }) => id),
    );
  });
});

describe('unwrapping', () => {
  const cases: [argv: string[], programs: string[]][] = [
    [['C:\\Tools\\NPX.CMD', '-y', 'a'], ['npx -y a']],
    [
      ['sudo', '-u', 'me', 'env', '-i', 'A=1', 'bash', '-lc', 'cd "my app" && exec node a.js'],
      ['cd my app', 'node a.js'],
    ],
    [
      ['cmd', '/d', '/c', 'cd app && node a.js'],
      ['cd app', 'node a.js'],
    ],
    [['wsl.exe', '-d', 'Ubuntu', '--', 'uvx', 'a'], ['uvx a']],
    [['op', 'run', '--env-file', '.env', '--', 'node', 'a.js'], ['node a.js']],
    [
      ['uv', 'run', '--with', 'mcp', 'python', 'a.py'],
      ['uv run --with mcp python a.py', 'python a.py'],
    ],
    [['docker', 'run', 'image', 'node', 'a.js'], ['docker run image node a.js']],
    [bash('for a in b; do node a.js; done'), ['node a.js']],
  ];
  for (const [[command, ...args], expected] of cases) {
    it(`finds the programs of ${[command, ...args].join(' ')}`, () => {
      assert.deepEqual(
        programsOf(readLaunch({ command, args })).map(({ name, argv }) => [name, ...argv.slice(1)].join(' ')),
        expected,
      );
    });
  }
});
