import assert from 'node:assert/strict';
import { Decisions } from '../../../src/decisions/decisions';
import { sift } from '../../../src/scan/dismissals';
import { Store } from '../../../src/approval/store';
import { Scanner } from '../../../src/scan/scanner';
import { auditServer } from '../../../src/audit/audit';
import { snapshotOf } from '../../support/looking';
import { itWithRelease } from '../../support/release';
import { Scratch } from '../../support/scratch';

/** A server as a later release would sift it, whose rules alter each finding by `change`. */
function sifted(scratch: Scratch, name: string, change = (finding) => finding, server = (found) => found) {
  const snapshot = snapshotOf(scratch);
  const { servers } = snapshot;
  const found = servers.find(({ declaration }) => declaration.name === name);
  return sift(server(found), auditServer(found.declaration, snapshot.discovery).map(change));
}

const reworded = (finding) => ({ ...finding, message: 'Put quite differently.' });

describe('a dismissal', () => {
  let scratch: Scratch;
  const rule = 'broad-file-access';
  const declare = (more = {}) => {
    const args = ['@modelcontextprotocol/server-filesystem@2026.8.31', '~/.ssh', '~/.gnupg'];
    scratch.write('.mcp.json', { mcpServers: { files: { command: 'npx', args, ...more } } });
  };
  const open = (...changes) =>
    sifted(scratch, 'files', ...changes).findings.flatMap((finding) => (finding.rule === rule ? finding.place : []));

  beforeEach(async () => {
    scratch = new Scratch();
    declare();
    const [server] = snapshotOf(scratch).servers;
    const decisions = new Decisions(new Scanner(scratch.machine, new Store(scratch.machine)), 'test');
    assert.deepEqual(open(), ['args.1', 'args.2']);
    await decisions.dismiss(
      server,
      server.findings.findLast((finding) => finding.rule === rule),
      'Only public keys',
    );
  });

  it('covers one place in the entry, whatever the message says', () => {
    assert.deepEqual([open(), open(reworded)], [['args.1'], ['args.1']]);
  });

  it('ends when the finding gets worse or the entry changes, but for a respelling', () => {
    assert.deepEqual(
      open((finding) => ({ ...finding, severity: 'critical' })),
      ['args.1', 'args.2'],
    );
    const { fingerprint } = snapshotOf(scratch).servers[0];
    declare({ transportType: 'stdio' });
    assert.deepEqual(open(), ['args.1', 'args.2']);
    assert.deepEqual(
      open(undefined, (server) => ({ ...server, equivalents: [fingerprint] })),
      ['args.1'],
    );
  });

  it('without a place goes to the closest message, and to none where several are as close', () => {
    const withoutPlace = ({ record, ...server }) => {
      const dismissals = record.dismissals.map((dismissal) => ({ ...dismissal, place: undefined }));
      return { ...server, record: { ...record, dismissals } };
    };
    const quoting = (finding) => ({ ...finding, message: `Reaches ${finding.message.match(/".*?"/g)}.` });
    assert.deepEqual(open(quoting, withoutPlace), ['args.1']);
    assert.deepEqual(open(reworded, withoutPlace), ['args.1', 'args.2']);
  });
});

describe('the dismissals that 0.1.0 stored', () => {
  itWithRelease('hold before and after their messages are masked, and when the rules are reworded', (scratch) => {
    const dismissed = (change?) =>
      ['shop', 'helped', 'reports'].map((name) => sifted(scratch, name, change).dismissed.map(({ rule }) => rule));
    const expected = [['unpinned-package'], ['helper-command'], ['unpinned-package']];
    assert.deepEqual([dismissed(), dismissed(reworded)], [expected, expected]);
    scratch.cli(['log']);
    assert.deepEqual([dismissed(), dismissed(reworded)], [expected, expected]);
  });
});
