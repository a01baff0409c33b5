import assert from 'node:assert/strict';
import { renameSync } from 'node:fs';
import { join } from 'node:path';
import { decide } from '../../../src/approval/decide';
import { Decisions } from '../../../src/decisions/decisions';
import { defaultProtection } from '../../../src/approval/protection';
import { precedentsFor, settingsByWrapper } from '../../../src/decisions/reuse';
import { Store } from '../../../src/approval/store';
import { Scanner } from '../../../src/scan/scanner';
import { launcherPath } from '../../../src/config/wrapper';
import { reuseOffer, reviewOf } from '../../../src/presentation/review';
import { snapshotOf } from '../../support/looking';
import { Scratch } from '../../support/scratch';

const entry = { command: 'tool', args: ['notes'] };

describe('a decision on the same entry', () => {
  let scratch: Scratch, store: Store, decisions: Decisions, protection;
  const serverIn = (folder = scratch.project) =>
    snapshotOf({ machine: scratch.machine, workspace: { folders: [folder] } }).servers[0];
  const declare = (servers: object, folder = scratch.project) =>
    scratch.write(join(folder, '.cursor/mcp.json'), { mcpServers: servers });

  beforeEach(async () => {
    scratch = new Scratch();
    store = new Store(scratch.machine);
    decisions = new Decisions(new Scanner(scratch.machine, store), 'test');
    declare({ a: entry });
    const readPaths = [scratch.project, `${scratch.project}-beside`, scratch.home];
    protection = { ...defaultProtection, allowedHosts: ['example.com'], readPaths, writePaths: [scratch.path('out')] };
    await decisions.approve([serverIn()]);
    await decisions.configure(serverIn(), () => ({ protection, holdScripts: true, reach: 'everywhere' }), 'test');
  });

  for (const way of ['reuse', 'approval']) {
    it(`brings its protection to a moved project by ${way}, and says so first`, async () => {
      const folder = join(scratch.root, 'moved');
      renameSync(scratch.project, folder);
      const server = serverIn(folder);
      const precedents = precedentsFor([server], store);
      const told =
        way === 'reuse' ? reuseOffer([[server]], precedents).text : reviewOf([server], { precedents }).remarks[0];
      assert.match(told, /takes over the hold on changed scripts and the protection, with its paths moved/);

      await (way === 'reuse' ? decisions.reuse([server], precedents) : decisions.approve([server], { precedents }));
      const { verdict, record } = serverIn(folder);
      // Leave to edit a repository's file was given for the other folder alone.
      assert.deepEqual([verdict.status, record.holdScripts, record.reach], ['approved', true, undefined]);
      assert.deepEqual(record.protection, {
        ...protection,
        readPaths: [folder, ...protection.readPaths.slice(1)],
        writePaths: [join(folder, 'out')],
      });
    });
  }

  it('is taken from a protected clone before an unprotected one', async () => {
    const clones = ['one', 'two', 'three', 'four'].map((name) => scratch.folder(name));
    for (const folder of clones) declare({ a: entry }, folder);
    const server = serverIn(clones.pop());
    await decisions.approve(clones.map(serverIn));
    assert.equal(precedentsFor([server], store).get(server.declaration.id).file, serverIn().declaration.file);
  });

  describe('under another name, in our wrapper', () => {
    const rename = (id: string, ...args: string[]) =>
      declare({ b: { command: launcherPath(scratch.machine), args: ['run', id, '--', entry.command, ...args] } });

    it('hands over its protection and reach at the approval', async () => {
      rename(serverIn().declaration.id, ...entry.args);
      await decisions.approve([serverIn()]);
      assert.equal(serverIn().record.subject.name, 'b');
      assert.deepEqual([serverIn().record.protection, serverIn().record.reach], [protection, 'everywhere']);
    });

    it('hands over nothing to another command, or from a record that does not exist', () => {
      rename(serverIn().declaration.id, 'other');
      assert.equal(settingsByWrapper(serverIn(), store), undefined);
      rename('0123456789abcdef', ...entry.args);
      assert.equal(settingsByWrapper(serverIn(), store), undefined);
    });
  });

  describe('in another spelling', () => {
    function respelled(known: string) {
      declare({ a: { ...entry, transportType: 'stdio' } });
      const candidate = { ...serverIn(), equivalents: [known] };
      return { ...candidate, verdict: decide(candidate, store.read(candidate.declaration.id)) };
    }

    it('stays approved, with no change to show', () => {
      const server = respelled(serverIn().fingerprint);
      assert.deepEqual([serverIn().verdict.status, server.verdict.status], ['changed', 'approved']);
      assert.deepEqual([reviewOf([server]).changes, reviewOf([server]).can.keepBoth], [[], false]);
    });

    it('stays denied', async () => {
      declare({ a: { command: 'other' } });
      const denied = serverIn();
      await decisions.deny(denied);
      assert.deepEqual(respelled(denied.fingerprint).verdict.cause, { code: 'change-denied' });
    });
  });
});
