import assert from 'node:assert/strict';
import { existsSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { Approvers } from '../../../src/approval/approvers/approvers';
import { CommandLineIdentity } from '../../../src/approval/approvers/identity';
import { newPrivateKey, Signer } from '../../../src/approval/approvers/keys';
import { Decisions } from '../../../src/decisions/decisions';
import { defaultProtection } from '../../../src/approval/protection';
import { Store } from '../../../src/approval/store';
import { Scanner } from '../../../src/scan/scanner';
import { approversOf } from '../../support/pairing';
import { badRecords, listApprover, serverNamed, stranger } from '../../support/records';
import { Scratch } from '../../support/scratch';

/** An identity that keeps its own copy of the keys, as an editor does. The real one is in test/real/approvers. */
function editorOn(scratch: Scratch) {
  const memory = { pem: undefined, own: undefined, accepted: undefined };
  const accepted = {
    get: (listed) => (memory.accepted ??= listed),
    set: async (keys) => void (memory.accepted = keys),
  };
  const store = new Store(scratch.machine, { accepted });
  const approvers = new Approvers(store, {
    label: 'Editor',
    kind: 'editor',
    pairingAdvice: () => '',
    key: () => memory.own,
    signer: async () => {
      const signer = new Signer((memory.pem ??= newPrivateKey()));
      memory.own = signer.key;
      return signer;
    },
  });
  const scanner = new Scanner(scratch.machine, store);
  const server = (name) =>
    scanner.scan({ workspace: scratch.workspace }).servers.find(({ declaration }) => declaration.name === name);
  const decisions = () => new Decisions(scanner, 'Editor', approvers);
  return {
    memory,
    approvers,
    server,
    decisions,
    status: (name) => server(name).verdict.status,
    approve: (name) => decisions().approve([server(name)]),
    pairCommandLine: async () => approvers.trust(await approvers.introduce(new CommandLineIdentity(scratch.machine))),
  };
}

describe('pairing', () => {
  let scratch: Scratch;
  const status = (name) => serverNamed(scratch, name).verdict.status;
  const filesOfStore = () =>
    readdirSync(scratch.path('~/.mcp-latch'), { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map(({ parentPath, name }) => [name, readFileSync(join(parentPath, name), 'utf8')]);
  beforeEach(() => {
    scratch = new Scratch();
    scratch.write('.mcp.json', { mcpServers: { a: { command: 'one' }, b: { command: 'two' } } });
  });

  it('pins the first approver with no extra step, and not before', () => {
    assert.equal(approversOf(scratch).commandLine.pairing, 'first');
    assert.equal(existsSync(scratch.path('~/.mcp-latch')), false);
    scratch.approve('a');
    const { approvers, commandLine } = approversOf(scratch);
    assert.deepEqual(
      approvers.map(({ keys }) => keys),
      [[commandLine.key]],
    );
    if (process.platform !== 'win32')
      assert.equal(statSync(scratch.path('~/.mcp-latch/command-line.key')).mode & 0o077, 0);
  });

  it('pins only one of two identities that approve at the same moment', async () => {
    const results = await Promise.allSettled([editorOn(scratch).approve('a'), editorOn(scratch).approve('b')]);
    assert.deepEqual(results.map(({ status }) => status).sort(), ['fulfilled', 'rejected']);
  });

  it('lets an unpaired command line enforce, but neither decide nor write', async () => {
    await editorOn(scratch).approve('a');
    const before = filesOfStore();
    assert.match(scratch.cli(['check']).stdout, /1 of 2 servers approved/);
    assert.match(scratch.cli(['protect', 'a', '--show']).stdout, /"a" is not protected/);
    for (const args of [
      ['approve', 'b', '--fingerprint', serverNamed(scratch, 'b').fingerprint],
      ['deny', 'a'],
      ['reset', '--all'],
      ['approvals', 'export'],
      ['approvers', 'trust'],
      ['approvers', 'trust', stranger.key],
      ['approvers', 'remove', 'Editor'],
      ['approvers', 'reset'],
    ]) {
      const run = scratch.cli(args);
      assert.equal(run.status, 2, args.join(' '));
      assert.match(run.stderr, /Manage Approvers/);
    }
    assert.deepEqual(filesOfStore(), before);
  });

  it('pairs a command line that lost its key again by its code, and keeps its approvals', () => {
    scratch.approve('a');
    rmSync(scratch.path('~/.mcp-latch/command-line.key'));
    assert.throws(() => scratch.approve('b'), /approvers trust/);
    const [, code] = /--code (\S+)/.exec(scratch.cli(['approvers', 'trust']).stderr);
    assert.equal(scratch.cli(['approvers', 'trust', '--code', '0000-0000-0000-0000']).status, 2);
    assert.equal(scratch.cli(['approvers', 'trust', '--code', code]).status, 0);
    scratch.approve('b');
    assert.deepEqual([status('a'), status('b')], ['approved', 'approved']);
  });

  it('has an editor honour those listed at its first start, and no key listed later', async () => {
    scratch.approve('a');
    const editor = editorOn(scratch);
    assert.equal(editor.status('a'), 'approved');
    await assert.rejects(editor.approve('b'), /not an approver/);
    listApprover(scratch, stranger.key);
    badRecords.foreign(scratch, 'b');
    assert.equal(editor.status('b'), 'new');
    assert.deepEqual(
      editor.approvers.strangers().map(({ keys }) => keys),
      [[stranger.key]],
    );
  });

  it('accepts at pairing only the approvers that were shown', async () => {
    scratch.approve('a');
    const editor = editorOn(scratch);
    const shown = editor.approvers.listed();
    listApprover(scratch, stranger.key);
    await editor.approvers.pair(shown);
    assert.equal(editor.approvers.pairing(), 'paired');
    assert.equal(editor.approvers.strangers().length, 1);
  });

  it('does not treat an emptied store as a first contact', async () => {
    const editor = editorOn(scratch);
    await editor.approve('a');
    rmSync(scratch.path('~/.mcp-latch'), { recursive: true });
    assert.equal(editor.approvers.pairing(), 'unpaired');
    scratch.approve('b');
    assert.equal(editor.status('b'), 'new');
  });

  it('keeps what an editor signed with a key that it then lost', async () => {
    const editor = editorOn(scratch);
    await editor.approve('a');
    editor.memory.pem = undefined;
    await editor.approve('b');
    assert.deepEqual([editor.status('a'), editor.status('b')], ['approved', 'approved']);
    assert.deepEqual(
      editor.approvers.listed().map(({ keys }) => keys.length),
      [2],
    );
  });

  it('returns a removed approver’s servers to pending, whoever signed last, and keeps their protection', async () => {
    const editor = editorOn(scratch);
    await editor.approve('a');
    await editor.pairCommandLine();
    scratch.approve('b');
    await editor.decisions().configure(editor.server('b'), () => ({ protection: defaultProtection }), 'on');
    await editor.approvers.remove(editor.approvers.listed()[1]);
    assert.deepEqual([status('a'), status('b')], ['approved', 'new']);
    assert.deepEqual(scratch.scan().problems, []);
    await editor.approve('b');
    assert.deepEqual(editor.server('b').record.protection, defaultProtection);
  });

  it('does not bring back the approvals of an identity that removed itself and is pinned again', () => {
    scratch.approve('a');
    scratch.cli(['approvers', 'remove', approversOf(scratch).commandLine.code]);
    assert.equal(scratch.cli(['check']).status, 1);
    scratch.approve('b');
    assert.deepEqual([status('a'), status('b')], ['new', 'approved']);
  });

  it('removes and resets from a paired command line', async () => {
    const editor = editorOn(scratch);
    await editor.approve('a');
    await editor.pairCommandLine();
    scratch.approve('b');
    assert.equal(scratch.cli(['approvers', 'remove', approversOf(scratch).approvers[0].code]).status, 0);
    assert.deepEqual(
      [editor.status('a'), editor.status('b'), editor.approvers.pairing()],
      ['new', 'approved', 'unpaired'],
    );
    assert.equal(scratch.cli(['approvers', 'reset']).status, 0);
    assert.deepEqual([status('b'), approversOf(scratch).commandLine.pairing], ['new', 'first']);
  });
});
