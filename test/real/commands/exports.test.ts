import assert from 'node:assert/strict';
import { readFileSync, rmSync } from 'node:fs';
import { mock } from 'node:test';
import { shortCode } from '../../../src/approval/approvers/keys';
import { Decisions } from '../../../src/decisions/decisions';
import { defaultProtection } from '../../../src/approval/protection';
import { Store } from '../../../src/approval/store';
import { Scanner } from '../../../src/scan/scanner';
import { assessAll } from '../../support/looking';
import { approversOf } from '../../support/pairing';
import { serverNamed, stranger } from '../../support/records';
import { Scratch } from '../../support/scratch';

describe('sharing approvals', () => {
  const token = `ghp_${'aB3dE5gH7jK9mN1pQ2sT4vW6yZ8cF0iL1oR3'}`;
  const admin = new Scratch();
  let member: Scratch;
  let key: string;
  let text: string;

  function checkOut(scratch: Scratch, argument = 'one', folder = '.') {
    const tool = { command: 'node', args: ['./server.js', argument], envFile: '.env', env: { GITHUB_TOKEN: token } };
    scratch.write(`${folder}/.mcp.json`, { mcpServers: { tool, unwanted: { command: 'other' } } });
    scratch.write(`${folder}/.env`, 'NODE_OPTIONS=--no-warnings');
    scratch.write(`${folder}/server.js`, '// one');
  }
  const status = () => serverNamed(member, 'tool').verdict.status;
  const trust = () => member.cli(['approvers', 'trust', key, '--label', 'Admin', '--code', shortCode([key])]);
  const importHere = () => member.cli(['approvals', 'import', 'shared.json', '.']);
  const checkInCi = (approver = key) =>
    member.cli(['check', '--allow-denied', '--approvals', 'shared.json', '--approver', approver]);

  before(async () => {
    checkOut(admin);
    admin.write('~/.cursor/mcp.json', { mcpServers: { personal: { command: admin.path('~/bin/mine') } } });
    const decisions = new Decisions(new Scanner(admin.machine, new Store(admin.machine)), 'test');
    await decisions.approve(assessAll(admin));
    await decisions.deny(serverNamed(admin, 'unwanted'));
    const protection = {
      ...defaultProtection,
      readPaths: [admin.path('~/notes'), admin.path('docs')],
      offer: true,
      pinned: { tools: [{ name: 't', description: `Uses ${token} in ${admin.home}` }] },
    };
    await decisions.configure(serverNamed(admin, 'tool'), () => ({ protection, holdScripts: true }), 'on');
    text = admin.cli(['approvals', 'export', '--expires', '30d']).stdout;
    ({ key } = approversOf(admin).commandLine);
  });
  beforeEach(() => {
    member = new Scratch();
    checkOut(member);
    member.write('shared.json', text);
  });
  afterEach(() => mock.timers.reset());

  it('exports no secret and no path of this machine, and the user’s own servers only on request', () => {
    admin.cli(['approvals', 'export', '--user', '--output', 'all.json']);
    const all = readFileSync(admin.path('all.json'), 'utf8');
    assert.deepEqual([text.includes('personal'), all.includes('personal')], [false, true]);
    for (const unwanted of [token, admin.root, 'Command line on']) assert.ok(!all.includes(unwanted), unwanted);
  });

  it('imports only from an approver who is trusted already, and never by itself', () => {
    const run = importHere();
    assert.equal(run.status, 2);
    assert.match(run.stderr, /not by an approver whom you trust/);
    trust();
    assert.equal(status(), 'new');
    assert.match(importHere().stdout, /Imported 2 decisions/);
    assert.deepEqual([status(), serverNamed(member, 'unwanted').verdict.status], ['approved', 'denied']);
    const { readPaths, offer } = serverNamed(member, 'tool').record.protection;
    assert.deepEqual([readPaths, offer], [[member.path('~/notes'), member.path('docs')], false]);
    checkOut(member, 'two');
    assert.equal(status(), 'changed');
    assert.match(importHere().stdout, /skipped +"tool": it is not as it was exported/);
  });

  it('binds an import to the folder that is named', () => {
    checkOut(member, 'one', '../other');
    trust();
    member.cli(['approvals', 'import', 'shared.json', '../other']);
    assert.equal(status(), 'new');
    assert.equal(member.cli(['check', '--allow-denied', '../other']).status, 0);
  });

  it('never overrides the user’s own denial', () => {
    member.cli(['deny', 'tool']);
    trust();
    assert.match(importHere().stdout, /skipped +"tool": you denied it/);
    assert.equal(status(), 'denied');
  });

  it('ends an imported approval when it expires or its approver is removed', () => {
    trust();
    importHere();
    mock.timers.enable({ apis: ['Date'], now: Date.now() + 31 * 24 * 3600_000 });
    assert.match(serverNamed(member, 'tool').verdict.reason, /expired/);
    mock.timers.reset();
    assert.equal(status(), 'approved');
    member.cli(['approvers', 'remove', 'Admin']);
    assert.equal(status(), 'new');
  });

  it('checks and scans in CI with no store, until an argument, a pin or a pinned script changes', () => {
    assert.equal(checkInCi().status, 0);
    assert.equal(member.scan('--approvals', 'shared.json', '--approver', key).servers[0].status, 'approved');
    assert.throws(() => rmSync(member.path('~/.mcp-latch'), { recursive: true }), /ENOENT/);
    for (const change of [
      () => checkOut(member, 'two'),
      () => member.write('.env', 'NODE_OPTIONS=--require=./x.js'),
      () => member.write('.env', ''),
      () => member.write('server.js', '// two'),
    ]) {
      checkOut(member);
      change();
      assert.match(checkInCi().stdout, /^changed +"tool"/);
    }
  });

  it('refuses in CI an export that was edited, or signed by another key, whatever the store says', () => {
    member.approve('tool');
    assert.match(checkInCi(stranger.key).stderr, /not by the approver given/);
    const signed = JSON.parse(text);
    member.write('shared.json', { ...signed, content: { ...signed.content, expiresAt: undefined } });
    assert.match(checkInCi().stderr, /edited after it was signed/);
    member.write('shared.json', { ...signed, ...stranger.sign('export', signed.content) });
    assert.equal(checkInCi().status, 2);
    assert.match(member.cli(['check', '--approvals', 'shared.json']).stderr, /go together/);
  });

  it('reads an export that an editor has saved in its own way', () => {
    member.write('shared.json', `\uFEFF${JSON.stringify(JSON.parse(text), null, '\t').replaceAll('\n', '\r\n')}`);
    assert.equal(checkInCi().status, 0);
  });
});

describe('script pins', () => {
  it('points out a changed script, and holds the server once it is pinned', () => {
    const scratch = new Scratch();
    const verdict = () => serverNamed(scratch, 'a').verdict;
    scratch.write('.mcp.json', { mcpServers: { a: { command: 'node', args: ['./server.js'] } } });
    assert.match(scratch.cli(['pin', 'a']).stderr, /nothing to pin/);
    scratch.write('server.js', '// one');
    scratch.approve('a');
    scratch.write('server.js', '// two');
    assert.deepEqual([verdict().status, verdict().pinMoves.map(({ kind }) => kind)], ['approved', ['script']]);
    assert.match(scratch.cli(['pin', 'a']).stdout, /does not start now/);
    assert.equal(scratch.cli(['run', 'a']).status, 1);
    scratch.approve('a');
    assert.equal(scratch.cli(['run', 'a']).status, 0);
    scratch.write('server.js', '// three');
    assert.equal(verdict().status, 'changed');
    scratch.cli(['pin', 'a', '--off']);
    assert.equal(verdict().status, 'approved');
  });
});
