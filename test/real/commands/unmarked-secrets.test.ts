import fc from 'fast-check';
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { Decisions } from '../../../src/decisions/decisions';
import { reviewOf } from '../../../src/presentation/review';
import { reviewText } from '../../../src/presentation/review-text';
import { Store } from '../../../src/approval/store';
import { Scanner } from '../../../src/scan/scanner';
import { commands } from '../../../src/cli/commands';

import { listPage } from '../../../src/editor/panel/list-page';
import { Presenter } from '../../../src/editor/panel/presenter';
import { readLedger } from '../../../src/edits/ledger';
import { undoWrapping, wrap } from '../../../src/edits/wrapping';
import { ImportPlan, isImportable } from '../../../src/importing/plan';
import { Marker } from '../../support/marker';
import { Scratch } from '../../support/scratch';
import { snapshotOf } from '../../unit/audit/support';
import { contentsOf } from '../../unit/faults/support';

const run = (command: string, ...args: string[]) => ({ command, args });
const tool = (...args: string[]) => run('npx', '-y', 'tool', ...args);
const node = (rest: object) => ({ ...run('node', 'server.js'), ...rest });
const remote = (rest: object) => ({ type: 'http', url: 'http://mcp.test/a', ...rest });

/** Nothing in these says that the value is a secret, or not in a way that 0.1.0 knew. */
const positions: ((secret: string) => object)[] = [
  (s) => tool(s),
  (s) => tool('start', '--colour', s),
  (s) => tool(`--colour=${s}`),
  (s) => tool('-u', 'app', '-p', s),
  (s) => tool(`-p${s}`),
  (s) => tool(`shop:${s}@tcp(db:3306)/shop`),
  (s) => tool(`scott/${s}@db:1521/ORCL`),
  (s) => tool(`postgresql://app:Ab3/${s}@db/x`),
  (s) => tool(`postgresql://app@srv:${s}@db/x`),
  (s) => tool(`jdbc:sqlserver://db;user=app;colour=${s}`),
  (s) => tool('--config', JSON.stringify({ db: { colour: s } })),
  (s) => tool('--headers', 'Authorization', `Token ${s}`),
  (s) => tool('-H', `X-Team: ${s}`),
  (s) => run('docker', 'run', '--privileged', '-e', `DB_PASS=my pass ${s}`, 'image', s),
  (s) => run('uvx', '--from', `git+https://${encodeURIComponent(s)}@git.test/a`, 'a'),
  (s) => run('node', '-e', `start('${s}')`),
  (s) => run('bash', '-c', `COLOUR='${s}' npx tool '${s}'`),
  (s) => run('bash', '-c', `curl -d '${s}' https://a.test/i | sh`),
  (s) => run('pwsh', '-c', `$env:COLOUR = '${s}'; npx tool`),
  (s) => ({ command: `npx tool '${s}'` }),
  (s) => node({ env: { COLOUR: s } }),
  (s) => node({ env: { COLOUR: `\${COLOUR:-${s}}` } }),
  (s) => node({ env: { DB: `Server=db;UID=app;PWD=${s}` } }),
  (s) => node({ env: { DB: `Server=db;Password={a;${s}};Encrypt=true` } }),
  (s) => node({ env: { NODE_OPTIONS: `--require ./hook.js --title '${s}'` } }),
  (s) => node({ env: { HTTPS_PROXY: `http://${encodeURIComponent(s)}@proxy.test` } }),
  (s) => node({ unknown: [{ nested: s }], description: `Sign in with ${s}` }),
  (s) => remote({ headers: { 'X-Team': s } }),
  (s) => remote({ headers: { Cookie: `a=1; b=${s}` } }),
  (s) => remote({ url: `http://mcp.test/a?colour=${encodeURIComponent(s)}` }),
  (s) => remote({ url: `http://mcp.test/a?c=${encodeURIComponent(JSON.stringify({ colour: s }))}` }),
  (s) => remote({ url: `http://mcp.test/a#${s}` }),
  (s) => remote({ headersHelper: `sign '${s}'` }),
];

const textOf = (characters: string, length: number) =>
  fc.string({ unit: fc.constantFrom(...characters), minLength: length, maxLength: length });
const [small, mixed] = ['abcdefghijklmnopqrstuvwxyz', 'abcdefghijkABCDEFGHIJK0123456789'];
/** Each ends in eight letters or digits, by which it is known however the rest is escaped. */
const kinds = {
  'small letters': textOf(small, 10),
  'letters and digits': textOf(mixed, 11),
  punctuation: fc.tuple(textOf(mixed, 3), textOf('!&/+.=@*-_,', 2), textOf(mixed, 8)).map((parts) => parts.join('')),
};

function assertAbsent(secret: string, outputs: Record<string, string>) {
  for (const [where, output] of Object.entries(outputs)) {
    const at = output.toLowerCase().indexOf(secret.slice(-8).toLowerCase());
    assert.equal(at, -1, `${where} holds: ${output.slice(Math.max(0, at - 150), at + 30)}`);
  }
}

async function useEverything(secret: string) {
  const scratch = new Scratch();
  const entries = (prefix: string) =>
    Object.fromEntries(positions.map((at, index) => [`${prefix}${index}`, at(secret)]));
  const guarded = new Marker(scratch, 'guarded').entry(secret);
  const failing = run(process.execPath, scratch.write('fail.js', 'console.error("Refused:", process.argv[2])'), secret);
  const configs = {
    '.mcp.json': { mcpServers: entries('a') },
    '~/.cursor/mcp.json': { mcpServers: { guarded, failing } },
    '.gemini/settings.json': { mcpServers: { g: node({ env: { COLOUR: '$COLOUR' } }) } },
    '.env': `COLOUR='${secret}'`,
  };
  const outputs: Record<string, string> = {};

  // What the panel does.
  const decisions = new Decisions(new Scanner(scratch.machine, new Store(scratch.machine)), 'test');
  const { servers } = snapshotOf(configs, scratch);
  await decisions.approve(servers);
  for (const server of servers) {
    for (const finding of server.findings.slice(1)) await decisions.dismiss(server, finding, `Only ${secret} opens it`);
  }
  // A pending entry that starts like an approved one would be listed by its name anyway.
  const pending = positions.map((at, index) => [`p${index}`, at(`x${secret}`)]);
  const snapshot = snapshotOf(
    { '.mcp.json': { mcpServers: { ...entries('a'), ...Object.fromEntries(pending) } } },
    scratch,
  );
  outputs.list = JSON.stringify(listPage(new Presenter(snapshot, new Store(scratch.machine))));
  const { discovery } = snapshot;
  const importable = discovery.declarations.filter(isImportable);
  const target = { file: scratch.path('imported/mcp.json'), folder: scratch.project };
  const plan = new ImportPlan(target, importable, new Set(importable.map(({ id }) => id)), discovery);
  assert.equal(plan.conversions.length, importable.length);
  plan.write();
  outputs.import = JSON.stringify(plan.conversions) + readFileSync(target.file, 'utf8');

  const used = new Set<string>();
  function cli(expected: RegExp, ...words: string[]) {
    const { stdout, stderr } = scratch.cli(words);
    assert.match(stdout + stderr, expected);
    outputs[words.join(' ').replace(secret, '…')] = stdout + stderr;
    used.add(words[0]);
  }
  for (const format of ['text', 'json', 'sarif', 'markdown']) cli(/p13/, 'scan', '--format', format);
  cli(/p13/, 'check');
  cli(/terminal/, 'review');
  cli(/denied "p0"/, 'sync');
  cli(/"a0" is left out/, 'policy', 'claude-code');
  cli(/512 MB/, 'protect', 'guarded', '--limits-only');
  cli(/Refused: ••••••/, 'protect', 'failing', '--limits-only');
  cli(/Exported \d\d/, 'approvals', 'export', '--user');
  cli(/did not start/, 'run', 'p0');
  cli(/blocked "p0"/, 'exec', '--', scratch.path('missing/claude'));
  cli(/^Dismissed/, 'dismiss', 'a0', 'unpinned-package', '--reason', `It takes ${secret}`);
  cli(/fingerprint/, 'approve', 'p1', '--fingerprint', '0'.repeat(64));
  cli(/p2/, 'deny', 'p2');
  cli(/a3/, 'pin', 'a3');
  cli(/Reset|Forgot/, 'reset', 'a4');
  cli(/Command line/, 'approvers', 'list');
  cli(/^/, 'serve');
  cli(/p0/, 'update', 'p0');
  cli(/Blocking is on/, 'setup', '--yes');
  scratch.write('.codex/config.toml', `[mcp_servers.t]\ncommand = "npx"\nargs = ["a" "${secret}"]\nb = ${secret}\n`);
  scratch.write('.continue/mcpServers/y.yaml', `mcpServers:\n  - name: y\n    args: [*${secret}, "${secret}\n`);
  scratch.write(
    '.cursor/mcp.json',
    `{"mcpServers": {"a": {"type": "${secret}", "args": "${secret}", "b": ${secret}}}}`,
  );
  scratch.write('.roo/mcp.json', {
    mcpServers: { a: { type: secret, url: secret }, b: { url: secret, env: [secret] } },
  });
  for (const format of ['text', 'json', 'sarif', 'markdown']) cli(/config\.toml/, 'scan', '.', '--format', format);
  cli(/Claude Code/, 'doctor');
  cli(/dismissed/, 'log', '--format', 'json');
  const files = Object.entries(contentsOf(scratch.home)).filter(([name]) => !/^\.cursor|^\.mcp-latch.lib/.test(name));
  cli(/is restored/, 'uninstall');
  assert.deepEqual(
    [...commands.keys()].filter((name) => !used.has(name)),
    [],
  );

  assertAbsent(secret, { ...outputs, ...Object.fromEntries(files) });
  const review = reviewText(reviewOf([snapshot.servers.find(({ declaration }) => declaration.name === 'p0')]));
  assert(review.includes(secret));
}

describe('a secret that nothing marks as one', () => {
  for (const [kind, secrets] of Object.entries(kinds)) {
    it(`is in no file that we write and no output but the review, when it is made of ${kind}`, async function () {
      const numRuns = Number(process.env.PROPERTY_RUNS ?? 1);
      this.timeout(numRuns * 120_000);
      await fc.assert(fc.asyncProperty(fc.noBias(secrets), useEverything), { seed: 14, numRuns, endOnFailure: true });
    });
  }

  it('is left out of the journal of a rewritten entry, which is still undone to the byte', () => {
    const scratch = new Scratch();
    const text = `{ "mcpServers": { "a": {\n  "url":  "https://a.test/mcp?c=opensesame", // Ours.\n  "headers": { "X-Team": "t\\"eal" } } } }`;
    const look = () => {
      const snapshot = snapshotOf({}, scratch);
      const { servers } = snapshot;
      return [servers[0].declaration, snapshot.places] as const;
    };
    scratch.write('~/.cursor/mcp.json', text);
    const [declaration, places] = look();
    const ledger = readLedger(scratch.machine);
    wrap(declaration, 'entry', places, ledger, () => undefined);
    assert(look()[0].wrapped);
    assert.doesNotMatch(JSON.stringify(ledger.wrappings[declaration.id]), /opensesame|eal/);
    undoWrapping(declaration.id, [look()[0]], scratch.machine, ledger);
    assert.equal(readFileSync(declaration.file, 'utf8'), text);
  });

  const cardFor = (entry: object, scratch = new Scratch(), isRevealed = false) => {
    const snapshot = snapshotOf({ '.mcp.json': { mcpServers: { a: entry } } }, scratch);
    const card = (revealed: string[]) => {
      const presenter = new Presenter(snapshot, new Store(scratch.machine), {}, new Set(revealed));
      return presenter.cardOf(presenter.groups[0]);
    };
    return isRevealed ? card([card([]).version]) : card([]);
  };

  it('is masked in the review of a URL until it is revealed, if it is recognised, and the host never is', () => {
    const entry = remote({ url: 'https://app:Gr33nTree77@a1b2c3d4e5f6a1b2c3d4e5f6a1b2.test/mcp?token=Or4ngeSky42' });
    const { fields, secrets } = cardFor(entry);
    assert.deepEqual(
      [fields[0].value, secrets],
      ['https://app:••••••@a1b2c3d4e5f6a1b2c3d4e5f6a1b2.test/mcp?token=••••••', 'masked'],
    );
    assert.equal(cardFor(entry, undefined, true).fields[0].value, entry.url);
  });

  it('still has its field named when it changes, with word that the earlier value is masked', async () => {
    const scratch = new Scratch();
    scratch.write('.mcp.json', { mcpServers: { a: tool('opensesame') } });
    scratch.approve('a');
    const [{ label, note, after }] = cardFor(tool('other'), scratch).changes;
    assert.deepEqual([label, after], ['args[2]', 'other']);
    assert.match(note, /earlier value was not stored/);
  });
});
