import assert from 'node:assert/strict';
import { fixesFor } from '../../../src/audit/fixes';
import { spliced } from '../../../src/config/splice';
import {
  asUser,
  bash,
  file,
  filesOf,
  githubToken,
  inClaude,
  inVsCode,
  random,
  snapshotOf,
  withEnv,
  type Case,
} from './support';

/** The file after each fix that is offered, read again. */
function fixed(given: Case, rule: string) {
  const files = filesOf(given);
  const { servers, discovery } = snapshotOf(files);
  const [{ declaration, findings }] = servers;
  return fixesFor(
    findings.find((finding) => finding.rule === rule)!,
    declaration,
    discovery,
  ).map(({ edits }) => {
    const text = spliced(declaration.document.text, edits);
    const after = snapshotOf({ [Object.keys(files)[0]]: text });
    assert.deepEqual(after.problems, []);
    assert.deepEqual(
      after.servers[0].findings.filter((finding) => [rule, 'unexpanded-variable'].includes(finding.rule)),
      [],
    );
    return { text, ...after.servers[0].declaration };
  });
}

const entries = (given: Case, rule: string) => fixed(given, rule).map(({ entry }) => JSON.parse(JSON.stringify(entry)));

describe('replacing a literal secret', () => {
  const secret = withEnv({ GITHUB_TOKEN: githubToken });

  it('offers VS Code a password input, then its own variable syntax', () => {
    const [input, variable] = fixed(secret, 'literal-secret');
    assert.equal(input.launch.env.get('GITHUB_TOKEN'), '${input:github-token}');
    assert.deepEqual(
      { ...(input.inputs[0] as object) },
      { type: 'promptString', id: 'github-token', description: 'GITHUB_TOKEN', password: true },
    );
    assert.equal(variable.launch.env.get('GITHUB_TOKEN'), '${env:GITHUB_TOKEN}');
  });

  it('adds to existing inputs under an id of its own', () => {
    for (const inputs of [[], [{ id: 'github-token', type: 'promptString' }]]) {
      const [{ text }] = fixed(inVsCode(secret, { inputs }), 'literal-secret');
      assert.deepEqual(
        JSON.parse(text).inputs.map(({ id }) => id),
        inputs.length ? ['github-token', 'github-token-2'] : ['github-token'],
      );
    }
  });

  it('uses the syntax of each other client', () => {
    assert.deepEqual(entries(inClaude(secret), 'literal-secret'), [withEnv({ GITHUB_TOKEN: '${GITHUB_TOKEN}' })]);
    assert.deepEqual(entries(asUser(secret), 'literal-secret'), [withEnv({ GITHUB_TOKEN: '${env:GITHUB_TOKEN}' })]);
    const openCode = file('opencode.json', {
      mcp: { a: { type: 'remote', url: `https://a.test/?apiKey=${random}&b=1` } },
    });
    assert.equal(entries(openCode, 'credential-in-url')[0].url, 'https://a.test/?apiKey={env:A_API_KEY}&b=1');
  });

  it('has Codex pass the variable by name', () => {
    const codex = (body: string) => entries(file('.codex/config.toml', `[mcp_servers.a]\n${body}\n`), 'literal-secret');
    assert.deepEqual(codex(`command = "a"\nenv = { B = "1", MY_TOKEN = "${random}" }`), [
      { command: 'a', env_vars: ['MY_TOKEN'], env: { B: '1' } },
    ]);
    assert.deepEqual(codex(`command = "a"\nenv_vars = ["B"]\n[mcp_servers.a.env]\nMY_TOKEN = "${random}"`), [
      { command: 'a', env_vars: ['B', 'MY_TOKEN'], env: {} },
    ]);
    assert.deepEqual(codex(`url = "https://a.test"\nhttp_headers = { Authorization = "Bearer ${random}" }`), [
      { url: 'https://a.test', bearer_token_env_var: 'A_TOKEN', http_headers: {} },
    ]);
  });

  it('offers nothing for a client that expands no references', () => {
    assert.deepEqual(
      fixed(
        file(
          `~/${process.platform === 'darwin' ? 'Library/Application Support' : process.platform === 'win32' ? 'AppData/Roaming' : '.config'}/Claude/claude_desktop_config.json`,
          { mcpServers: { a: secret } },
        ),
        'literal-secret',
      ),
      [],
    );
  });

  it('changes nothing else in the file', () => {
    const source = (value: string) =>
      `{\r\n\t// ours\r\n\t"mcpServers": { "a": { "url": "https://a.test", "headers": { "Authorization": "Bearer ${value}" }, } }\r\n}`;
    assert.equal(fixed(file('~/.cursor/mcp.json', source(random)), 'literal-secret')[0].text, source('${env:A_TOKEN}'));
  });
});

describe('turning a shell string into an argument array', () => {
  const converted: [Case, string[]][] = [
    [bash(`exec node "my server.js" --name 'a b'`), ['node', 'my server.js', '--name', 'a b']],
    [bash('node ${workspaceFolder}/a.js'), ['node', '${workspaceFolder}/a.js']],
    [{ command: 'uv run a.py' }, ['uv', 'run', 'a.py']],
    [
      ['cmd', '/c', 'npx -y a@1.0.0'],
      ['cmd', '/c', 'npx', '-y', 'a@1.0.0'],
    ],
    [file('.codex/config.toml', '[mcp_servers.a]\ncommand = "uv run a.py" # ours\n'), ['uv', 'run', 'a.py']],
    [file('opencode.json', { mcp: { a: { type: 'local', command: bash('node a.js') } } }), ['node', 'a.js']],
  ];
  for (const [given, argv] of converted) {
    it(`gives ${argv.join(' ')}`, () => {
      assert.deepEqual(
        fixed(given, 'shell-command').map(({ launch }) => [launch.command, ...launch.args]),
        [argv],
      );
    });
  }

  for (const argv of [
    bash('cd a && node b.js'),
    bash('node $SERVER'),
    bash('node *.js'),
    bash('node ~/a.js'),
    bash('A=1 node a.js'),
    bash('node a.js 2>log'),
    bash('node a.js &'),
    ['bash', '-lc', 'node a.js'],
  ]) {
    it(`leaves ${argv.join(' ')}, which needs its shell`, () => assert.deepEqual(fixed(argv, 'shell-command'), []));
  }
});
