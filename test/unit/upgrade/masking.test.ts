import assert from 'node:assert/strict';
import { readFileSync, rmSync } from 'node:fs';
import { CommandLineIdentity } from '../../../src/approval/approvers/identity';
import { Signer } from '../../../src/approval/approvers/keys';
import { Store } from '../../../src/approval/store';
import { maskEarlierData } from '../../../src/reconcile/earlier-data';
import { uninstall } from '../../../src/reconcile/uninstall';
import { readRecord } from '../../support/records';
import { itWithRelease, passwords, type Release } from '../../support/release';
import type { Scratch } from '../../support/scratch';
import { contentsOf } from '../faults/support';

/** The passwords in files other than the configs that declare them. */
function leaked(scratch: Scratch) {
  const ours = Object.entries(contentsOf(scratch.root)).filter(([name]) => !/mcp\.json$|\.env$/.test(name));
  const text = ours.map(([, content]) => content).join();
  return Object.keys(passwords).filter((name) => text.includes(passwords[name]));
}

const decisionsIn = ({ servers }) =>
  servers.map(({ id, name, fingerprint, pins, status, dismissed = [] }) => ({
    ...{ id, name, fingerprint, pins, status },
    dismissed: dismissed.map(({ rule }) => rule),
  }));

function startEditor({ machine }: Scratch, { editorKey }: Release) {
  const signer = new Signer(editorKey);
  const editor = { label: 'Editor', kind: 'editor', key: () => signer.key, signer: async () => signer };
  return maskEarlierData(new Store(machine), [editor, new CommandLineIdentity(machine)]);
}

const deniedInClaude = (scratch: Scratch) =>
  JSON.parse(readFileSync(scratch.path('~/.claude/settings.json'), 'utf8')).deniedMcpServers;

describe('what 0.1.0 stored', () => {
  itWithRelease('holds passwords', (scratch) => assert.deepEqual(leaked(scratch), Object.keys(passwords)));

  itWithRelease('is masked by the first command, in any folder, but for an editor’s records', (scratch, release) => {
    const { status, stderr } = scratch.cli(['log'], { cwd: scratch.folder('elsewhere') });
    assert.deepEqual([status, stderr], [0, '']);
    // The export is the user's file, and signed.
    rmSync(scratch.path('approvals.json'));
    assert.deepEqual(leaked(scratch), ['editor']);
    assert.deepEqual(decisionsIn(scratch.scan()), decisionsIn(release.scan));
  });

  itWithRelease('is masked whole by the editor, each record under the key that signed it', async (scratch, release) => {
    const signers = () => ['shop', 'reports'].map((name) => readRecord(scratch, name).approver);
    const before = signers();
    await startEditor(scratch, release);
    rmSync(scratch.path('approvals.json'));
    assert.deepEqual(leaked(scratch), []);
    assert.deepEqual(signers(), before);
    assert.notEqual(before[0], before[1]);

    const masked = contentsOf(scratch.home);
    await startEditor(scratch, release);
    assert.deepEqual(contentsOf(scratch.home), masked);
    assert.deepEqual(decisionsIn(scratch.scan()), decisionsIn(release.scan));
  });

  itWithRelease('is masked in an editor’s record by any decision about it', (scratch) => {
    scratch.cli(['deny', 'reports']);
    assert(!leaked(scratch).includes('editor'));
  });

  itWithRelease('keeps a denied server on the list, by its name, and the next sync agrees', (scratch) => {
    scratch.cli(['log']);
    const listed = deniedInClaude(scratch);
    assert.deepEqual(listed, [
      { serverName: 'my-own' },
      { serverCommand: ['npx', '-y', 'weather-mcp@1.0.0'] },
      { serverName: 'denied' },
    ]);
    scratch.cli(['sync']);
    assert.deepEqual(deniedInClaude(scratch), listed);
  });

  itWithRelease('is masked on a list once a syntax error in it is mended', (scratch, { after }) => {
    scratch.write('~/.claude/settings.json', `${after['home/.claude/settings.json']}}`);
    assert.match(scratch.cli(['log']).stderr, /not all masked yet/);
    scratch.write('~/.claude/settings.json', after['home/.claude/settings.json']);
    assert.equal(scratch.cli(['log']).stderr, '');
    assert(!leaked(scratch).includes('denied'));
  });

  itWithRelease('still offers a pinned tool that repeats a password', (scratch) => {
    const request = (id: number, method: string) => `${JSON.stringify({ jsonrpc: '2.0', id, method, params: {} })}\n`;
    const { stdout } = scratch.cli(['run', 'notes'], { input: request(1, 'initialize') + request(2, 'tools/list') });
    assert.match(stdout, /"tools":\[\{"name":"find"/);
    assert.doesNotMatch(JSON.stringify(readRecord(scratch, 'notes')), new RegExp(passwords.tool));
  });

  itWithRelease('is undone to the byte after it was masked', async (scratch, release) => {
    await startEditor(scratch, release);
    assert.deepEqual(await uninstall(scratch.machine, scratch.folder('extension')), []);
    const left = Object.entries(contentsOf(scratch.root)).filter(([name]) => !/\.mcp-latch|approvals\.json/.test(name));
    assert.deepEqual(Object.fromEntries(left), release.before);
  });

  itWithRelease('decides by its export as before', (scratch) => {
    const { approver } = JSON.parse(readFileSync(scratch.path('approvals.json'), 'utf8'));
    const { servers } = scratch.scan('--workspace-only', '--approvals', 'approvals.json', '--approver', approver);
    assert.deepEqual(
      servers
        .filter(({ status }) => status === 'approved')
        .map(({ name }) => name)
        .sort(),
      ['helped', 'local', 'orders', 'pinned', 'reports', 'shop'],
    );
  });
});
