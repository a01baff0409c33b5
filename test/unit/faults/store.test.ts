import fc from 'fast-check';
import assert from 'node:assert/strict';
import { readFileSync, truncateSync } from 'node:fs';
import { Decisions } from '../../../src/decisions/decisions';
import { readHistory, recordEvent } from '../../../src/approval/history';
import { Store } from '../../../src/approval/store';
import { Scanner } from '../../../src/scan/scanner';
import { UserError } from '../../../src/base/errors';
import { reconcile } from '../../../src/reconcile/reconcile';
import { undoLists } from '../../../src/blocking/deny-lists/sync';
import { assessAll } from '../../support/looking';
import { Marker } from '../../support/marker';
import { recordFile } from '../../support/records';
import { Scratch } from '../../support/scratch';
import { damagedJson, damagedText } from './damage';
import { contentsOf } from './support';

const [roster, ledger] = ['~/.mcp-latch/approvers.json', '~/.mcp-latch/enforcement.json'];
const settings = '~/.claude/settings.json';

/** `a` and `control` are approved, and `pending` is on the deny lists. */
class Case extends Scratch {
  readonly markers = ['a', 'control', 'pending'].map((name) => new Marker(this, name));
  readonly scanner = new Scanner(this.machine, new Store(this.machine));
  readonly decisions = new Decisions(this.scanner, 'test');

  async setUp() {
    const [a, control, pending] = this.markers.map((marker) => marker.entry());
    this.write('.mcp.json', { mcpServers: { a, control, pending } });
    await this.decisions.approve(assessAll(this).slice(0, 2));
    await this.sync();
    return this;
  }

  sync = () => reconcile(this.scanner, { workspace: this.workspace, lists: () => ({ files: 'keep' }) });
  read = (file: string) => readFileSync(this.path(file), 'utf8');
  statuses = () => assessAll(this).map(({ verdict }) => verdict.status);

  /** How often each of these servers has started, after one attempt at each. */
  starts(...names: string[]) {
    for (const name of names) this.cli(['run', name]);
    return this.markers.map((marker) => marker.starts.length);
  }

  /** As a later format might look: another version, and nothing else that we know. */
  upgrade(file: string) {
    this.write(file, { version: 2, entries: ['unknown'] });
    return this.read(file);
  }
}

describe('a damaged store', () => {
  let test: Case;
  beforeEach(async () => (test = await new Case().setUp()));

  it('starts no server from a cut record, writes nothing over it, and recovers by a reset', async () => {
    const file = recordFile(test, 'a');
    truncateSync(file, 100);
    assert.deepEqual(test.starts('a', 'control'), [0, 1, 0]);
    await assert.rejects(test.decisions.deny(assessAll(test)[0]), /damaged.*reset it/);
    assert.equal(test.read(file).length, 100);
    assert.equal(test.cli(['reset', 'a']).status, 0);
    await test.decisions.approve(assessAll(test).slice(0, 1));
    assert.deepEqual(test.statuses(), ['approved', 'approved', 'new']);
  });

  it('costs only its own server when a record is cut, zeroed or anything else', () => {
    const file = recordFile(test, 'a');
    const whole = test.read(file);
    const cut = fc.nat(whole.length - 1).map((length) => whole.slice(0, length));
    const property = fc.property(fc.oneof(cut, fc.constant('\0'.repeat(whole.length)), fc.json()), (text) => {
      test.write(file, text);
      assert.deepEqual(test.statuses(), ['invalid', 'approved', 'new']);
    });
    fc.assert(property, { seed: 1, numRuns: 40 });
  });

  it('approves nothing more, whatever becomes of the list of approvers', () => {
    const property = fc.property(damagedJson(JSON.parse(test.read(roster))), (value) => {
      test.write(roster, JSON.stringify(value));
      const servers = assessAll(test);
      assert.notEqual(servers[2].verdict.status, 'approved');
      for (const { problem } of servers) assert.doesNotMatch(problem?.message ?? '', /could not be checked/);
    });
    fc.assert(property, { seed: 1, numRuns: 40 });
  });

  it('goes on denying, and neither sync nor undo fails, whichever part of the ledger is damaged', async () => {
    const [whole, listed] = [test.read(ledger), test.read(settings)];
    const property = fc.asyncProperty(damagedJson(JSON.parse(whole)), fc.boolean(), async (value, undoesFirst) => {
      fc.pre(!(value?.version > 1));
      test.write(ledger, JSON.stringify(value));
      test.write(settings, listed);
      if (undoesFirst) await undoLists(test.machine);
      await test.sync();
      assert.match(test.read(settings), /pending/);
    });
    await fc.assert(property, { seed: 1, numRuns: 30, endOnFailure: true });
  });

  it('keeps each later event of a damaged history', () => {
    const file = '~/.mcp-latch/history.jsonl';
    const property = fc.property(damagedText(test.read(file)), (text) => {
      test.write(file, text);
      recordEvent(test.machine, { id: 'id', name: 'later', file: '' }, { kind: 'blocked', by: 'test' });
      assert.equal(readHistory(test.machine).at(-1).name, 'later');
    });
    fc.assert(property, { seed: 1 });
  });
});

describe('a store from a newer version', () => {
  let test: Case;
  beforeEach(async () => (test = await new Case().setUp()));
  const isRefusal = (error: unknown) => error instanceof UserError && /newer MCP Latch/.test(error.message);

  it('has its record neither believed, replaced nor reset', async () => {
    const [shown] = assessAll(test);
    const file = recordFile(test, 'a');
    const text = test.upgrade(file);
    assert.deepEqual(test.starts('a', 'control'), [0, 1, 0]);
    assert.equal((await test.decisions.approve([shown])).length, 1);
    await assert.rejects(test.decisions.deny(shown), isRefusal);
    const { status, stderr } = test.cli(['reset', '--all']);
    assert.deepEqual([status, /newer MCP Latch/.test(stderr), test.read(file)], [2, true, text]);
  });

  it('holds every server by its list of approvers, and no decision changes any file', async () => {
    const [a, , pending] = assessAll(test);
    test.upgrade(roster);
    const before = contentsOf(test.home);
    assert.equal((await test.decisions.approve([pending])).length, 1);
    await assert.rejects(test.decisions.deny(a), isRefusal);
    await assert.rejects(test.decisions.reset([a.declaration.id]), isRefusal);
    assert.deepEqual(contentsOf(test.home), before);
    assert.deepEqual(test.starts('a'), [0, 0, 0]);
  });

  it('keeps its ledger and the deny lists through sync and undo, and a decision says so', async () => {
    const text = test.upgrade(ledger);
    const before = contentsOf(test.home);
    await assert.rejects(test.sync(), isRefusal);
    await assert.rejects(undoLists(test.machine), isRefusal);
    assert.deepEqual(contentsOf(test.home), before);
    const { status, stderr } = test.cli(['deny', 'a']);
    assert.deepEqual([status, /not updated.*newer MCP Latch/.test(stderr), test.read(ledger)], [0, true, text]);
  });
});
