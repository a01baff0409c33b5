import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { readRoster } from '../../../src/approval/approvers/roster';
import { readHistory } from '../../../src/approval/history';
import { undoLists } from '../../../src/blocking/deny-lists/sync';
import { assessAll } from '../../support/looking';
import { Scratch } from '../../support/scratch';
import { startWriter } from '../../unit/faults/support';
import type { Job } from '../../unit/faults/writer';

const writers = [...'abcdefgh'];
const rounds = [1, 2, 3, 4, 5];
const declaring = (names: string[]) => ({
  mcpServers: Object.fromEntries(names.map((name) => [name, { command: name }])),
});

describe('eight writers at once', () => {
  let scratch: Scratch;
  beforeEach(() => (scratch = new Scratch()));

  async function together(jobOf: (writer: string) => Job) {
    const started = writers.map(() => startWriter(scratch));
    await Promise.all(started.map(({ ready }) => ready));
    const results = await Promise.all(started.map(({ run }, index) => run(jobOf(writers[index]))));
    return results.map(({ errors }) => errors);
  }
  const withStatus = (status: string) =>
    assessAll(scratch).flatMap(({ declaration, verdict }) => (verdict.status === status ? declaration.name : []));

  it('lose no change to their own records or to one that they share, from an empty store on', async () => {
    const own = writers.flatMap((writer) => rounds.map((round) => writer + round));
    scratch.write('.mcp.json', declaring(['shared', 'undecided', ...own]));
    const errors = await together((writer) => ({
      steps: rounds.flatMap((round) => [
        { action: 'approve', name: writer + round },
        { action: 'dismiss', name: 'shared', text: writer + round },
        { action: 'approve', name: 'shared' },
      ]),
    }));
    assert.equal(errors.join(''), '');
    assert.deepEqual([withStatus('approved'), withStatus('new')], [['shared', ...own], ['undecided']]);
    const dismissed = assessAll(scratch)[0].record.dismissals.map(({ message }) => message);
    assert.deepEqual(dismissed.sort(), own);
    assert.equal(readRoster(scratch.machine).length, 1);
    assert.equal(readHistory(scratch.machine).length, 3 * own.length);
  });

  it('pin one first approver, and the others are told that nothing was stored', async () => {
    scratch.write('.mcp.json', declaring(writers));
    const errors = await together((name) => ({ steps: [{ action: 'approve', name }], asEditor: true }));
    const winners = writers.filter((_, index) => errors[index] === '');
    assert.deepEqual([winners.length, withStatus('approved')], [1, winners]);
    assert.equal(errors.filter((text) => /Nothing was stored: this editor is not an approver/.test(text)).length, 7);
    assert.equal(readRoster(scratch.machine).length, 1);
  });

  it("keep every folder's denials on a shared list, once each, and one undo takes them all back", async () => {
    const own = '{\n\t"deniedMcpServers": [{ "serverName": "mine" }]\n}\n';
    const settings = scratch.write('~/.claude/settings.json', own);
    for (const name of writers) scratch.write(`${scratch.folder(name)}/.mcp.json`, declaring([name]));
    const errors = await together((name) => ({
      steps: Array(2).fill({ action: 'sync', folder: scratch.folder(name) }),
    }));
    assert.equal(errors.join(''), '');
    const [first, ...added] = JSON.parse(readFileSync(settings, 'utf8')).deniedMcpServers;
    assert.deepEqual(first, { serverName: 'mine' });
    assert.deepEqual(added.map(({ serverCommand, serverName }) => serverCommand?.[0] ?? serverName).sort(), writers);
    await undoLists(scratch.machine);
    assert.deepEqual([readFileSync(settings, 'utf8'), existsSync(scratch.path('~/.copilot'))], [own, false]);
  });
});
