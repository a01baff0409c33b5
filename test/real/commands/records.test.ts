import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import fc from 'fast-check';
import { Decisions } from '../../../src/decisions/decisions';
import { defaultProtection } from '../../../src/approval/protection';
import { Store } from '../../../src/approval/store';
import { Scanner } from '../../../src/scan/scanner';
import { assessAll, reviewsIn } from '../../support/looking';
import { Marker } from '../../support/marker';
import { badRecords, readRecord, recordFile, serverNamed, writeRecord } from '../../support/records';
import { Scratch } from '../../support/scratch';

describe('signed records', () => {
  let scratch: Scratch;
  let marker: Marker;
  const decisions = () => new Decisions(new Scanner(scratch.machine, new Store(scratch.machine)), 'test');
  const status = (name) => serverNamed(scratch, name).verdict.status;
  const declare = (...names) =>
    scratch.write('.mcp.json', { mcpServers: Object.fromEntries(names.map((name) => [name, marker.entry()])) });
  beforeEach(async () => {
    scratch = new Scratch();
    marker = new Marker(scratch, 'server');
    declare('genuine');
    await decisions().approve([serverNamed(scratch, 'genuine')]);
  });

  describe('on every path of the command line', () => {
    const kinds = Object.keys(badRecords);
    const plantAll = () => {
      declare('genuine', ...kinds);
      for (const kind of kinds) badRecords[kind](scratch, kind, 'genuine');
    };

    it('check and scan refuse and report a forged, an edited, a transplanted and a foreign-key record', () => {
      assert.equal(scratch.cli(['check']).status, 0);
      plantAll();
      assert.match(scratch.cli(['check']).stdout, /1 of 5 servers approved/);
      const { servers, problems } = scratch.scan();
      assert.deepEqual(
        servers.map(({ status }) => status),
        ['approved', 'invalid', 'invalid', 'invalid', 'new'],
      );
      const causes = [/signature/, /signature/, /another server/, /not trusted/];
      causes.forEach((cause, index) => assert.match(problems[index].message, cause));
    });

    it('the launcher starts none of them', () => {
      plantAll();
      for (const kind of kinds) assert.equal(scratch.cli(['run', kind], { input: '' }).status, 1);
      assert.equal(marker.starts.length, 0);
      scratch.cli(['run', 'genuine'], { input: '' });
      assert.equal(marker.starts.length, 1);
    });

    it('exec starts no client with any of them', () => {
      const exec = () => scratch.cli(['exec', '--', marker.entry().command, ...marker.entry().args], { input: '' });
      for (const kind of kinds) {
        declare('genuine', kind);
        badRecords[kind](scratch, kind, 'genuine');
        assert.notEqual(exec().status, 0);
      }
      assert.equal(marker.starts.length, 0);
      declare('genuine');
      assert.equal(exec().status, 0);
      assert.equal(marker.starts.length, 1);
    });

    it('sync puts each of them on the deny list', () => {
      scratch.write('~/.claude/settings.json', {});
      plantAll();
      scratch.cli(['sync']);
      const { deniedMcpServers } = JSON.parse(readFileSync(scratch.path('~/.claude/settings.json'), 'utf8'));
      assert.deepEqual(deniedMcpServers.flatMap(({ serverName }) => serverName ?? []).sort(), [...kinds].sort());
    });
  });

  it('holds a server when any part of its record is deleted, protection included', async () => {
    const settings = { protection: defaultProtection, holdScripts: true };
    await decisions().configure(serverNamed(scratch, 'genuine'), () => settings, 'on');
    const signed = readRecord(scratch, 'genuine');
    for (const part of Object.keys(signed.content)) {
      writeRecord(scratch, 'genuine', { ...signed, content: { ...signed.content, [part]: undefined } });
      assert.equal(status('genuine'), 'invalid', part);
    }
    for (const part of ['approver', 'signature', 'content']) {
      writeRecord(scratch, 'genuine', { ...signed, [part]: undefined });
      assert.equal(status('genuine'), 'invalid', part);
    }
    assert.throws(() => scratch.approve('genuine'), /reset it/);
    writeRecord(scratch, 'genuine', signed);
    assert.deepEqual(serverNamed(scratch, 'genuine').record.protection, defaultProtection);
  });

  it('believes no changed character, even in a process that has verified the record before', () => {
    const [file, store] = [recordFile(scratch, 'genuine'), new Store(scratch.machine)];
    const [text, { id }] = [readFileSync(file, 'utf8'), serverNamed(scratch, 'genuine').declaration];
    assert.ok(store.read(id).record);
    const position = fc.integer({ min: text.indexOf('"content"'), max: text.length - 1 });
    const property = fc.property(position, (at) => {
      scratch.write(file, text.slice(0, at) + (text[at] === '7' ? '8' : '7') + text.slice(at + 1));
      assert.equal(store.read(id).record, undefined);
    });
    fc.assert(property, { seed: 1, numRuns: 100 });
  });

  it('removes the index that 0.1.0 kept', async () => {
    declare('a');
    const index = scratch.write('~/.mcp-latch/decisions.index', {});
    await decisions().approve(assessAll(scratch));
    assert.equal(existsSync(index), false);
  });

  it('stores and exports no name that is itself a secret', () => {
    const token = `ghp_${'aB3dE5gH7jK9mN1pQ2sT4vW6yZ8cF0iL1oR3'}`;
    declare(token);
    scratch.approve(serverNamed(scratch, token).declaration.id);
    assert.equal(status(token), 'approved');
    const { stdout } = scratch.cli(['approvals', 'export']);
    assert.equal(JSON.parse(stdout).content.servers.length, 1);
    assert.ok(!(stdout + readFileSync(recordFile(scratch, token), 'utf8')).includes(token));
  });

  it('says before and after that replacing a foreign record drops its protection', () => {
    badRecords.foreign(scratch, 'genuine');
    const server = serverNamed(scratch, 'genuine');
    assert.match(reviewsIn(scratch).join(), /protection that it set is off/);
    const run = scratch.cli(['approve', 'genuine', '--fingerprint', server.fingerprint]);
    assert.match(run.stderr, /protection that it set is off/);
    assert.equal(status('genuine'), 'approved');
  });

  it('holds every server while the list of approvers is damaged', () => {
    scratch.write('~/.mcp-latch/approvers.json', '{"version":1,"approvers":[{}]}');
    assert.equal(status('genuine'), 'invalid');
    assert.match(scratch.cli(['check']).stderr, /approvers\.json:1: the list of approvers is damaged/);
    assert.equal(scratch.cli(['deny', 'genuine']).status, 2);
  });
});
