import fc from 'fast-check';
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { readHistory } from '../../../src/approval/history';
import { readLedger } from '../../../src/edits/ledger';
import { undoLists } from '../../../src/blocking/deny-lists/sync';
import { assessAll } from '../../support/looking';
import { Scratch } from '../../support/scratch';
import { contentsOf, startWriter } from './support';
import type { Step } from './writer';

// Enough for the store to keep its index as well.
const names = [...'abcdefghij'];
const ownEntry = { serverName: 'mine' };
const userFiles = {
  '~/.claude/settings.json': `${JSON.stringify({ model: 'x', deniedMcpServers: [ownEntry] }, null, '\t')}\n`,
  '~/.gemini/settings.json': '{\r\n  // mine\r\n  "theme": "dark"\r\n}',
};

const step = fc.record({
  action: fc.constantFrom('approve', 'approve', 'edit', 'edit', 'sync', 'sync', 'undo'),
  name: fc.constantFrom(...names),
  text: fc.constantFrom('one', 'two', 'three'),
});
const life = fc.record({
  steps: fc.array(step, { minLength: 60, maxLength: 60 }),
  killAt: fc.integer({ min: 1, max: 60 }),
  undoes: fc.boolean(),
});

/** What each server's entry says, and which version of it was approved last. */
type State = Record<string, { declared: string; approved?: string }>;

function after(state: State, { action, name, text }: Step): State {
  if (action === 'edit') return { ...state, [name]: { ...state[name], declared: text } };
  return action === 'approve' ? { ...state, [name]: { ...state[name], approved: state[name].declared } } : state;
}

/** Kills one writer after another in one home, and checks all that each has left. Returns the steps that were cut. */
export async function killWriters(kills: number, seed: number) {
  const scratch = new Scratch();
  const read = (file: string) => readFileSync(scratch.path(file), 'utf8');
  for (const [file, text] of Object.entries(userFiles)) scratch.write(file, text);
  const mcpServers = Object.fromEntries(names.map((name) => [name, { command: name, args: ['one'] }]));
  scratch.write('.mcp.json', { mine: true, mcpServers });
  let state: State = Object.fromEntries(names.map((name) => [name, { declared: 'one' }]));
  const versions = new Map<string, string>();
  const cut = new Set<string>();

  function observe(): State {
    const servers = assessAll(scratch);
    const entries = servers.map(({ declaration: { name, launch }, fingerprint, record, verdict }) => {
      const [declared] = launch.args;
      versions.set(fingerprint, declared);
      const isApproved = record?.approvals[0]?.fingerprint === fingerprint;
      assert.equal(verdict.status, isApproved ? 'approved' : record ? 'changed' : 'new', verdict.reason);
      return [name, record ? { declared, approved: versions.get(record.approvals[0].fingerprint) } : { declared }];
    });
    return Object.fromEntries(entries);
  }

  // A first look at every version, so that a fingerprint in a record can be named.
  for (const version of ['three', 'two', 'one']) {
    scratch.write('.mcp.json', read('.mcp.json').replace(/"(one|two|three)"/g, `"${version}"`));
    observe();
  }

  for (const [index, { steps, killAt, undoes }] of fc
    .sample(life, { seed, numRuns: kills, unbiased: true })
    .entries()) {
    const { done, isKilled, errors } = await startWriter(scratch).run({ steps, killAt });
    const where = `kill ${index} of seed ${seed}, in ${JSON.stringify(steps[done])}`;
    assert.ok(isKilled, `${where}: ${errors}`);
    cut.add(steps[done].action);

    // Each finished step holds, and the one that was cut is there in whole or not at all.
    const finished = steps.slice(0, done).reduce(after, state);
    state = observe();
    const wentThrough = JSON.stringify(state) !== JSON.stringify(finished);
    assert.deepEqual(state, wentThrough ? after(finished, steps[done]) : finished, where);
    assert.equal(JSON.parse(read('.mcp.json')).mine, true, where);
    assert.deepEqual(JSON.parse(read('~/.claude/settings.json')).deniedMcpServers[0], ownEntry, where);
    assert.equal(readLedger(scratch.machine).isDamaged, undefined, where);
    if (!undoes) continue;
    await undoLists(scratch.machine);
    for (const [file, text] of Object.entries(userFiles)) assert.equal(read(file), text, where);
  }

  const everything = [
    ...names.map((name) => ({ action: 'approve', name })),
    { action: 'edit', name: 'a', text: 'last' },
  ];
  const { errors } = await startWriter(scratch).run({ steps: [...everything, { action: 'sync' }, { action: 'undo' }] });
  assert.equal(errors, '');
  assert.deepEqual(
    readHistory(scratch.machine)
      .slice(-names.length)
      .map(({ name }) => name),
    names,
  );
  const leftOver = Object.keys(contentsOf(scratch.root)).filter(
    (file) => !/\.(jsonl?|key|index)$|^masked$/.test(basename(file)),
  );
  return { cut: [...cut].sort(), leftOver };
}
