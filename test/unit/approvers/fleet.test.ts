import assert from 'node:assert/strict';
import { chmodSync, chownSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { mock } from 'node:test';
import { Decisions } from '../../../src/decisions/decisions';
import { Store } from '../../../src/approval/store';
import { Scanner } from '../../../src/scan/scanner';
import { fleetLocation, type FleetLocation } from '../../../src/approval/team/fleet-file';
import { approversOf } from '../../support/pairing';
import { stranger } from '../../support/records';
import { Scratch } from '../../support/scratch';
import { itOnPosix } from '../discovery/look';

/** Security descriptors in the form that Windows gives to what is in Program Files, and to a drive. */
const programFiles =
  'O:BAG:SYD:AI(A;ID;FA;;;SY)(A;ID;FA;;;BA)(A;OICIIOID;GA;;;CO)(A;ID;0x1200a9;;;BU)(A;ID;0x1200a9;;;AC)';
const drive = 'O:SYG:SYD:PAI(A;OICIIO;SDGXGWGR;;;AU)(A;;LC;;;AU)(A;OICI;FA;;;SY)(A;OICI;FA;;;BA)(A;OICI;0x1200a9;;;BU)';

describe('the machine-wide file', () => {
  let scratch: Scratch;
  let scanner: Scanner;
  let file: string;
  let exported: string;
  let key: string;
  const entry = { command: 'node', args: ['./server.js'] };
  const declare = (a: object, where = scratch) => where.write('.mcp.json', { mcpServers: { a } });
  const server = () => scanner.scan({ workspace: scratch.workspace }).servers[0];
  const status = () => server().verdict.status;
  const decisions = () => new Decisions(scanner, 'test');
  const install = (content: unknown, path = file) => chmodSync(scratch.write(path, content), 0o644);
  const look = (
    administrator: FleetLocation['administrator'] = process.getuid?.() ?? ((paths) => paths.map(() => programFiles)),
  ) => (scanner = new Scanner(scratch.machine, new Store(scratch.machine, { fleetLocation: { file, administrator } })));
  const grant = (folders = ['*'], approvers = [key]) => {
    install(exported, join(dirname(file), 'team.json'));
    install({ approvers, exports: [{ file: 'team.json', folders }] });
  };

  before(() => {
    const admin = new Scratch();
    declare(entry, admin);
    admin.approve('a');
    exported = admin.cli(['approvals', 'export', '--expires', '1d']).stdout;
    ({ key } = approversOf(admin).commandLine);
  });
  beforeEach(() => {
    scratch = new Scratch();
    file = join(scratch.folder('etc'), 'fleet.json');
    chmodSync(dirname(file), 0o755);
    look();
    declare(entry);
  });
  afterEach(() => mock.timers.reset());

  it('is at a path that no variable moves', () => {
    const env = new Proxy({}, { get: () => '/moved' });
    const on = (platform) => fleetLocation({ ...scratch.machine, platform, env }).file;
    assert.deepEqual(['linux', 'darwin', 'win32'].map(on), [
      '/etc/mcp-latch/fleet.json',
      '/Library/Application Support/MCP Latch/fleet.json',
      'C:\\Program Files\\MCP Latch\\fleet.json',
    ]);
  });

  it('applies an export with no import, in the listed folders, until it expires', () => {
    grant([`${scratch.project}-other`, '~/work']);
    assert.equal(status(), 'new');
    grant([scratch.root]);
    assert.equal(status(), 'approved');
    mock.timers.enable({ apis: ['Date'], now: Date.now() + 25 * 3600_000 });
    assert.deepEqual([status(), server().verdict.reason], ['new', 'its shared approval has expired']);
  });

  it('leaves the user free to deny what an export approves', async () => {
    grant();
    await decisions().deny(server());
    assert.equal(status(), 'denied');
  });

  it('keeps a change denied when an export approves it later', async () => {
    declare({ command: 'earlier' });
    await decisions().approve([server()]);
    declare(entry);
    assert.equal(await decisions().deny(server()), 'change');
    grant();
    assert.equal(status(), 'denied');
  });

  it('refuses an export that none of its approvers signed', () => {
    grant(['*'], [stranger.key]);
    assert.match(server().problem.message, /not by one of the "approvers"/);
    assert.equal(status(), 'invalid');
  });

  it('is refused on Windows unless administrators own it and nobody else can change it', () => {
    grant();
    const user = 'S-1-5-21-1-2-3-1001';
    const statusWith = (odd: string, descriptor: string) => {
      look((paths) => paths.map((path) => (path === odd ? descriptor : programFiles)));
      return status();
    };
    const above = dirname(dirname(file));
    assert.equal(statusWith(above, drive), 'approved');
    assert.equal(statusWith(file, `${programFiles}(D;;FA;;;${user})`), 'approved');
    for (const [path, descriptor] of [
      [file, programFiles.replace('O:BA', `O:${user}`)],
      [file, `${programFiles}(A;;0x1301bf;;;BU)`],
      [file, `${programFiles}(A;;KA;;;BU)`],
      [file, 'O:BAG:SYD:NO_ACCESS_CONTROL'],
      [dirname(file), drive],
      [above, `${programFiles}(A;;FA;;;${user})`],
      [join(dirname(file), 'team.json'), `${programFiles}(A;;FW;;;WD)`],
    ]) {
      assert.equal(statusWith(path, descriptor), 'invalid', descriptor);
      assert.match(server().verdict.reason, /must be owned by Administrators/);
    }
    look(() => []);
    assert.match(server().verdict.reason, /did not tell who owns it/);
  });

  itOnPosix('is refused unless only the administrator can write it', () => {
    grant();
    for (const [path, mode] of [
      [file, 0o666],
      [file, 0o664],
      [dirname(file), 0o1777],
      [join(dirname(file), 'team.json'), 0o646],
    ] as const) {
      chmodSync(path, mode);
      assert.match(server().verdict.reason, /must be owned by root/);
      chmodSync(path, 0o755);
      assert.equal(status(), 'approved');
    }
    if (process.getuid() === 0) chownSync(file, 12345, 12345);
    look(0);
    assert.equal(status(), 'invalid');
  });

  it('holds every server, and names the cause, when it is malformed', async () => {
    await decisions().approve([server()]);
    for (const [content, cause] of [
      [{ denny: {} }, /unknown key "denny"/],
      [{ deny: { hosts: ['https://example.com'] } }, /must be like "example.com"/],
      [{ exports: [{ file: 'team.json' }] }, /"folders"/],
      [{ exports: [{ file: 'gone.json', folders: [] }] }, /no such file/],
      ['{"deny": {}, "deny": {}}', /deny/],
      ['{"deny":', /./],
    ] as const) {
      install(content);
      assert.equal(status(), 'invalid');
      assert.match(server().problem.message, cause);
    }
    for (const content of ['', '\uFEFF// Ours\r\n{ "approvers": [], }']) {
      install(content);
      assert.equal(status(), 'approved');
    }
  });

  it('denies by fingerprint over the user’s approval, and refuses a new one', async () => {
    await decisions().approve([server()]);
    install({ deny: { fingerprints: [server().fingerprint] } });
    assert.equal(status(), 'denied');
    await assert.rejects(decisions().approve([server()]), /an administrator denies this configuration/);
  });

  it('denies a package or a host however the entry spells it', () => {
    const packages = ['@acme/bad', 'mcp_bad', 'old@1.0.0', 'acme/image'];
    install({ deny: { packages, hosts: ['bad.example', '*.worse.example'] } });
    const run = (line) => ({ command: line.split(' ')[0], args: line.split(' ').slice(1) });
    const denied = [
      ...[
        'npx -y @acme/bad@2',
        'cmd /c npx @acme/bad',
        'npx alias@npm:@acme/bad',
        'uvx MCP-Bad==1.0',
        'npx old',
        'npx old@1.0.0',
      ].map(run),
      ...['docker run -i registry.example/acme/image:latest', 'npx mcp-remote https://bad.example/mcp'].map(run),
      { command: 'bash', args: ['-lc', 'cd /tmp && npx @acme/bad'] },
      ...['https://BAD.example.:8443/mcp', 'https://ok.example@a.b.worse.example/'].map((url) => ({
        type: 'http',
        url,
      })),
    ];
    const allowed = [
      ...['npx @acme/badge', 'npx old@1.0.1'].map(run),
      { type: 'http', url: 'https://notbad.example/bad.example' },
    ];
    for (const candidate of [...denied, ...allowed]) {
      declare(candidate);
      assert.equal(status(), denied.includes(candidate) ? 'denied' : 'new', JSON.stringify(candidate));
    }
  });
});
