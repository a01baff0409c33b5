import assert from 'node:assert/strict';
import { appendFileSync, readFileSync } from 'node:fs';
import { Command } from '@commander-js/extra-typings';
import { CommandLineIdentity } from '../../../src/approval/approvers/identity';
import { readRoster, rosterFile, writeRoster } from '../../../src/approval/approvers/roster';
import { historyFile, readHistory } from '../../../src/approval/history';
import { defaultProtection } from '../../../src/approval/protection';
import { readExport } from '../../../src/approval/team/export-file';
import { changeIn, settingFlags } from '../../../src/cli/setting-flags';
import { Reader } from '../../../src/config/reader';
import { protectionMessage } from '../../../src/editor/protection/messages';
import { changed } from '../../../src/protection/settings';
import { readRecord, serverNamed, stranger, writeRecord } from '../../support/records';
import { Scratch } from '../../support/scratch';

describe('stored data', () => {
  const scratch = new Scratch();
  let signer, genuine;
  const storing = (content) => {
    writeRecord(scratch, 'a', signer.sign('record', content));
    return serverNamed(scratch, 'a');
  };
  before(async () => {
    scratch.write('.mcp.json', { mcpServers: { a: { command: 'node' } } });
    scratch.approve('a');
    genuine = readRecord(scratch, 'a').content;
    signer = await new CommandLineIdentity(scratch.machine).signer();
  });

  it('gets defaults for what a record leaves out, once its signature holds', () => {
    const { id, subject, approvals } = genuine;
    const { verdict, record } = storing({ id, subject, approvals, protection: { memoryMb: 64 } });
    assert.equal(verdict.status, 'approved');
    assert.deepEqual([record.dismissals, record.protection], [[], { ...defaultProtection, memoryMb: 64 }]);
  });

  it('holds a server whose signed record is malformed, and names the field', () => {
    const { verdict } = storing({ ...genuine, protection: { mode: 'stricter' } });
    assert.equal(verdict.status, 'invalid');
    assert.match(verdict.reason, /"protection.mode" is missing or not valid/);
  });

  it("keeps a later version's fields in a record through a decision", () => {
    const protection = { ...defaultProtection, later: 3, code: { ...defaultProtection.code, later: 4 } };
    const later = { ...genuine, later: 1, approvals: [{ ...genuine.approvals[0], later: 2 }], protection };
    assert.deepEqual(changed(storing(later).record.protection, {}, scratch.machine, scratch.project), protection);
    assert.equal(scratch.cli(['pin', 'a', '--off']).status, 0);
    assert.deepEqual(readRecord(scratch, 'a').content, { ...later, holdScripts: false });
  });

  it("keeps a later version's fields in the approver list, the history and an export", () => {
    const { machine } = scratch;
    const roster = { version: 1, later: 1, approvers: [{ ...readRoster(machine)[0], later: 2 }] };
    scratch.write(rosterFile(machine), roster);
    writeRoster(machine, readRoster(machine));
    assert.deepEqual(JSON.parse(readFileSync(rosterFile(machine), 'utf8')), roster);

    const event = { ...readHistory(machine)[0], kind: 'later', later: [1] };
    appendFileSync(historyFile(machine), `\n${JSON.stringify(event)}\n{"time":1}`);
    assert.deepEqual(readHistory(machine).at(-1), event);

    const shared = { place: 'user', name: 'a', nameDigest: 'd', decision: 'approved', fingerprint: 'f', later: 1 };
    const signed = stranger.sign('export', { exportedAt: '2030-01-01', servers: [shared] });
    const file = scratch.write('export.json', { format: 'mcp-latch approvals', version: 1, ...signed });
    const { byNameDigest } = readExport(file, new Reader(), new Set([stranger.key]), '');
    assert.deepEqual(byNameDigest.get('d'), [{ ...shared, pins: [] }]);
  });

  it('lets the flags of "protect" and the panel change each setting', () => {
    const line = `--allow-host a.example --read . --write . --allow-localhost --memory 17 --timeout 2 --allow-progress
      --read-project --write-project
      --max-calls 3 --offer --code-timeout 4 --code-memory 18 --code-max-calls 5 --code-fetch --limits-only`;
    const changeBy = (text) => {
      const command = settingFlags.reduce((so, flag) => so.addOption(flag), new Command());
      return changeIn(command.parse(text.split(/\s+/), { from: 'user' }).opts());
    };
    const apply = (change, to = defaultProtection) => changed(to, change, scratch.machine, scratch.project);
    const all = apply(changeBy(line));
    for (const [name, usual] of Object.entries(defaultProtection))
      if (name !== 'pinned') assert.notDeepEqual(all[name], usual, name);
    assert.deepEqual(all.code, { timeoutSeconds: 4, memoryMb: 18, maxCalls: 5, fetch: true });
    assert.deepEqual(apply(changeBy('--no-offer --remove a.example'), all), { ...all, offer: false, allowedHosts: [] });
    assert.throws(
      () => apply(changeBy('--code-memory 15')),
      /program's memory limit in MB must be a whole number from 16/,
    );

    const { mode, ...change } = changeBy(line);
    assert.deepEqual({ ...apply(protectionMessage.parse({ type: 'change', change }).change), mode }, all);
    for (const change of [{ mode }, { pinned: { tools: [] } }, { allowedHosts: ['*'] }])
      assert.equal(protectionMessage.safeParse({ type: 'change', change }).success, false);
  });
});
