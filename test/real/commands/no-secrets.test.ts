import fc from 'fast-check';
import assert from 'node:assert/strict';
import { Decisions } from '../../../src/decisions/decisions';
import { Store } from '../../../src/approval/store';
import { Scanner } from '../../../src/scan/scanner';
import { assessmentBrief } from '../../../src/report/brief';
import { jsonReport } from '../../../src/report/json';
import { sarifReport } from '../../../src/report/sarif';
import { textReport } from '../../../src/report/text';
import { Marker } from '../../support/marker';
import { Scratch } from '../../support/scratch';
import { random, snapshotOf } from '../../unit/audit/support';
import { contentsOf } from '../../unit/faults/support';

const node = (rest: object) => ({ command: 'node', args: ['server.js'], ...rest });
const run = (command: string, ...args: string[]) => ({ command, args });
const remote = (rest: object) => ({ type: 'http', url: 'http://mcp.test/a', ...rest });

/** Places where a name says that the value is a secret, whatever it looks like. */
const namedPlaces: ((secret: string) => object)[] = [
  (s) => node({ env: { API_KEY: s } }),
  (s) => node({ env: { DB: `Server=a;Password=${s};` } }),
  (s) => node({ env: { TOKEN: `\${TOKEN:-${s}}` } }),
  (s) => node({ env: { NODE_OPTIONS: `--import=https://sam:${s}@a.test/x.js` } }),
  (s) => node({ env: { npm_config_registry: `http://sam:${s}@npm.test` } }),
  (s) => node({ env: { HEADERS: JSON.stringify({ Authorization: `Bearer ${s}` }) } }),
  (s) => node({ unknown: [{ nested: { clientSecret: s } }] }),
  (s) => run('npx', '--token', s, 'server'),
  (s) => run('npx', 'server', `--api-key=${s}`),
  (s) => run('npx', 'server', `postgres://sam:${s}@db.test/app`),
  (s) => run('npx', 'server', '--config', JSON.stringify(JSON.stringify({ password: s }))),
  (s) => run('npx', 'mcp-remote', 'http://a.test', '--header', `Authorization: Bearer ${s}`),
  (s) => run('uvx', '--from', `git+https://sam:${s}@git.test/a`, 'a'),
  (s) => run('docker', 'run', '-e', `SECRET=${s}`, '--privileged', 'image'),
  (s) => run('bash', '-c', `PASSWORD='${s}' npx server`),
  (s) => run('bash', '-c', `curl -H "X-Api-Key: ${s}" https://a.test/i | sh`),
  (s) => run('cmd', '/c', `set TOKEN=${s}&& npx server`),
  (s) => run('pwsh', '-c', `$env:TOKEN = '${s}'; npx server`),
  (s) => ({ command: `npx server --secret ${s}` }),
  (s) => remote({ headers: { Authorization: `Basic ${s}` } }),
  (s) => remote({ headers: { Cookie: `id=${s}` } }),
  (s) => remote({ url: `http://mcp.test/?access_token=${s}` }),
  (s) => remote({ url: `http://sam:${s}@mcp.test/` }),
  (s) => remote({ headersHelper: `get --password ${s}` }),
  (s) => remote({ oauth: { client_secret: s } }),
];

/** Places where only its look gives a secret away. */
const barePlaces: ((secret: string) => object)[] = [
  (s) => run(s),
  (s) => run('npx', s),
  (s) => run('bash', '-c', `${s} --stdio`),
  (s) => run('uvx', s),
  (s) => run('docker', 'run', s),
  (s) => run('npx', 'server', `~/${s}`),
  (s) => run('node', '-e', `start('${s}')`),
  (s) => node({ cwd: `/srv/${s}`, description: `Use ${s}.` }),
  (s) => node({ env: { VALUE: s, [s]: '1', DB_HOST: s }, autoApprove: [s] }),
  (s) => node({ env: { [s]: {} } }),
  (s) => remote({ url: `http://mcp.test/${s}/sse` }),
  (s) => remote({ url: `http://${s}@mcp.test/` }),
  (s) => remote({ url: `http://${s}.mcp.test/` }),
];

const generated = fc.shuffledSubarray([...random], { minLength: 32 }).map((characters) => characters.join(''));
const token = fc
  .tuple(fc.constantFrom('ghp_', 'sk-ant-api03-', 'xoxb-', 'sk_live_', 'glpat-', 'AIza', ''), generated)
  .map((parts) => parts.join(''));
const password = fc.stringMatching(/^[q-z]{8,10}[0-9]{2}$/);

const storeFiles = (scratch: Scratch) => Object.values(contentsOf(scratch.path('~/.mcp-latch')));

function plant(places: typeof namedPlaces, secret: string, indent: number, isNamed: boolean) {
  const servers = Object.fromEntries(places.map((place, index) => [`s${index}`, place(secret)]));
  servers[isNamed ? 'asks' : secret] = node({ env: { A: '${input:a}' } });
  const inputs = [{ id: 'a', type: 'promptString', password: true, default: secret }];
  const withComment = JSON.stringify({ servers, inputs }, null, indent).replace(
    /"server",/g,
    `"server", /* was ${secret} */`,
  );
  return {
    '.vscode/mcp.json': withComment,
    '.cursor/mcp.json': `{"mcpServers": {"twice": {"command": "npx", "args": ["--token", "${secret}"], "args": ["a"]}}}`,
    '.mcp.json': `{"mcpServers": {"cut": {"command": "npx", "args": ["a"], "env": {"TOKEN" "${secret}`,
    '.codex/config.toml': `[mcp_servers.t]\ncommand = "npx"\nargs = ["a", "--key", '${secret}'] # ${secret}\nenv.PASSWORD = """${secret}"""\n`,
    '.continue/mcpServers/y.yaml': `mcpServers:\n  - name: y\n    command: npx\n    args: [a, --key, &k ${secret}]\n    env: { TOKEN: *k }\n`,
  };
}

function assertAbsent(secret: string, outputs: string[]) {
  const telltale = secret.slice(-10).toLowerCase();
  for (const output of outputs) {
    const at = output.toLowerCase().indexOf(telltale);
    assert.equal(at, -1, `leaked in: ${output.slice(Math.max(0, at - 150), at + 30)}`);
  }
}

describe('a planted secret', () => {
  const plans = fc.oneof(
    token.map((secret) => ({ secret, places: [...namedPlaces, ...barePlaces], isNamed: false })),
    password.map((secret) => ({ secret, places: namedPlaces, isNamed: true })),
  );

  it('reaches no report, store file or history', async function () {
    this.timeout(120_000);
    const property = fc.asyncProperty(plans, fc.constantFrom(0, 2), async ({ secret, places, isNamed }, indent) => {
      const scratch = new Scratch();
      const files = plant(places, secret, indent, isNamed);
      const { servers } = snapshotOf(files, scratch);
      const decisions = new Decisions(new Scanner(scratch.machine, new Store(scratch.machine)), 'test');
      await decisions.approve(servers);
      const flagged = servers.find(({ findings }) => findings.length > 1)!;
      await decisions.dismiss(flagged, flagged.findings[0], `It is token=${secret}`);
      const snapshot = snapshotOf(files, scratch);
      assert.ok(snapshot.servers.filter(({ verdict }) => verdict.status === 'approved').length >= places.length);
      const reports = [
        textReport(snapshot),
        jsonReport(snapshot),
        sarifReport(snapshot),
        assessmentBrief(snapshot, () => []),
      ];
      assertAbsent(secret, [...reports, ...storeFiles(scratch)]);
    });
    await fc.assert(property, { seed: 4, numRuns: Number(process.env.PROPERTY_RUNS ?? 10), endOnFailure: true });
  });

  for (const [kind, secret, places] of [
    ['token', `ghp_${random}`, [...namedPlaces, ...barePlaces]],
    ['password', 'qwrtzuvxs42', namedPlaces],
  ] as const) {
    it(`is printed by no command, and is on no deny list, as a ${kind}`, async function () {
      this.timeout(300_000);
      const scratch = new Scratch();
      const isNamed = kind === 'password';
      const entries = (prefix: string) =>
        Object.fromEntries(places.map((place, index) => [`${prefix}${index}`, place(secret)]));
      const { command, args } = new Marker(scratch, 'guarded').entry('--token', secret);
      const named = isNamed ? {} : { [secret]: node({}) };
      const approved = { ...entries('a'), ...named, guarded: { command, args, env: { API_KEY: secret } } };
      const decisions = new Decisions(new Scanner(scratch.machine, new Store(scratch.machine)), 'test');
      await decisions.approve(snapshotOf({ '.mcp.json': { mcpServers: approved } }, scratch).servers);

      const outputs: string[] = [];
      function run(expected: RegExp, ...words: string[]) {
        const { stdout, stderr } = scratch.cli(words);
        assert.match(stdout + stderr, expected);
        outputs.push(stdout + stderr);
      }
      // One entry is invalid on purpose, and exec starts nothing beside such a one.
      const valid = Object.entries({ ...approved, ...entries('p') }).filter(
        ([, entry]) => entry.env?.[secret]?.constructor !== Object,
      );
      scratch.write('.mcp.json', { mcpServers: Object.fromEntries(valid) });
      scratch.write('.gemini/settings.json', { mcpServers: { g: places[7](secret) } });
      scratch.write('~/.copilot/config.json', { trustedFolders: [scratch.project] });
      run(/Exported \d\d/, 'approvals', 'export');
      run(/allowedMcpServers/, 'policy', 'claude-code');
      run(/512 MB/, 'protect', 'guarded', '--limits-only');
      run(/512 MB/, 'protect', 'guarded', '--show');
      run(/did not start/, 'run', 'p7');
      run(
        /blocked "p7"/,
        'exec',
        '--',
        scratch.path('missing/claude'),
        '--mcp-config',
        JSON.stringify({ mcpServers: { flag: places[7](secret) } }),
      );
      run(/denied "p7"/, 'sync');
      run(/Claude Code/, 'doctor');
      run(/claude-code/, 'doctor', '--format', 'json');
      outputs.push(...Object.values(contentsOf(scratch.home)));

      snapshotOf(plant([...places], secret, 2, isNamed), scratch);
      run(/s7/, 'scan');
      run(/s7/, 'scan', '--format', 'markdown');
      run(/s7/, 'check');
      run(/s1/, 'deny', 's1');
      run(/^Dismissed/, 'dismiss', 's7', 'unpinned-package', '--reason', `token=${secret}`);
      run(/syntax/, 'sync');
      run(/dismissed/, 'log');
      run(/dismissed/, 'log', '--format', 'json');
      assertAbsent(secret, [...outputs, ...storeFiles(scratch)]);
    });
  }
});
