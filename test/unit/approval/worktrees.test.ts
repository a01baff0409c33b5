import assert from 'node:assert/strict';
import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { digestOfTree, readLock, writeLock, writeTree } from '../../../src/approval/locks';
import { defaultProtection } from '../../../src/approval/protection';
import { Store } from '../../../src/approval/store';
import { Decisions } from '../../../src/decisions/decisions';
import { lockTerms } from '../../../src/scan/locking';
import { withWorktrees } from '../../../src/scan/lookup';
import { Scanner } from '../../../src/scan/scanner';
import { Clone } from '../../support/clone';
import { isUnderWine, Scratch } from '../../support/scratch';

// Wine has no git.
(isUnderWine ? describe.skip : describe)('a worktree', () => {
  let scratch: Scratch, scanner: Scanner, decisions: Decisions, mine: Clone, theirs: Clone, linked: Clone;
  const config = (...args: string[]) => ({ '.mcp.json': { mcpServers: { a: { command: 'node', args } } } });
  const snapshotIn = ({ folder }: { folder: string }) => scanner.scan({ workspace: { folders: [folder] } });
  const serverIn = (clone: { folder: string }) => snapshotIn(clone).servers[0];
  const statusIn = (clone: { folder: string }) => serverIn(clone).verdict.status;

  function begin(files: object, place = '../linked') {
    ({ mine, theirs } = Clone.pair(scratch, { 'server.js': '// one', ...files }));
    linked = new Clone(scratch, scratch.path(place));
    mine.git('worktree', 'add', '-b', 'topic', linked.folder);
    return decisions.approve([serverIn(mine)]);
  }
  function pullInto(clone: Clone) {
    theirs.commit('Theirs', { 'server.js': '// two' });
    clone.git('pull', 'origin', 'main');
  }

  beforeEach(() => {
    scratch = new Scratch();
    scanner = new Scanner(scratch.machine, new Store(scratch.machine));
    decisions = new Decisions(scanner, 'test');
  });

  for (const place of ['../linked', '.claude/worktrees/linked']) {
    it(`in ${place} inherits an approval until a pull changes its script`, async () => {
      await begin(config('server.js'), place);
      const statuses = () => [...new Set(snapshotIn(linked).servers.map(({ verdict }) => verdict.status))];
      assert.deepEqual(statuses(), ['approved']);
      pullInto(linked);
      assert.deepEqual([statuses(), statusIn(mine)], [['changed'], 'approved']);
    });
  }

  it("inherits the pins of a user's own server", async () => {
    scratch.write('~/.claude.json', config('server.js')['.mcp.json']);
    await begin({ '.claude/settings.json': { env: { NODE_OPTIONS: '--no-warnings' } } });
    assert.equal(statusIn(linked), 'approved');
    linked.save({ '.claude/settings.json': { env: { NODE_OPTIONS: '--require ./x.js' } } });
    assert.equal(statusIn(linked), 'changed');
  });

  it("does not start the main checkout's script after a pull there", async () => {
    await begin(config(scratch.path('server.js')));
    assert.equal(statusIn(linked), 'approved');
    pullInto(mine);
    assert.deepEqual([statusIn(mine), statusIn(linked)], ['changed', 'new']);
  });

  it('is not made by a forged .git file, or by a copy of a true one', async () => {
    await begin(config('server.js'));
    const link = readFileSync(join(linked.folder, '.git'), 'utf8');
    for (const [index, text] of [link, `gitdir: ${scratch.path('.git')}`, `${link.trim()}-other`].entries()) {
      const folder = scratch.folder(`forged-${index}`);
      for (const file of ['.mcp.json', 'server.js']) cpSync(scratch.path(file), join(folder, file));
      scratch.write(join(folder, '.git'), text);
      assert.equal(statusIn({ folder }), 'new');
    }
  });

  it('inherits a denial, and loses an approval that is reset from either side', async () => {
    await begin(config('server.js'));
    await decisions.reset(withWorktrees(snapshotIn(linked), [serverIn(linked).declaration.id]));
    assert.deepEqual([statusIn(mine), statusIn(linked)], ['new', 'new']);
    await decisions.deny(serverIn(mine));
    assert.equal(statusIn(linked), 'denied');
    await decisions.approve([serverIn(linked)]);
    assert.deepEqual([statusIn(mine), statusIn(linked)], ['denied', 'approved']);
  });

  it('has the protection with its own paths, and keeps it when a change is approved there', async () => {
    await begin(config('server.js'));
    const protection = { ...defaultProtection, writePaths: [scratch.path('out'), scratch.path('~/notes')] };
    await decisions.configure(serverIn(mine), () => ({ protection }), 'test');
    const moved = { ...protection, writePaths: [join(linked.folder, 'out'), scratch.path('~/notes')] };
    assert.deepEqual(serverIn(linked).record.protection, moved);
    linked.save(config('server.js', '--more'));
    assert.equal(statusIn(linked), 'changed');
    await decisions.approve([serverIn(linked)]);
    assert.deepEqual([statusIn(linked), serverIn(linked).record.protection], ['approved', moved]);
  });

  it('runs the release that the main checkout does, also after an update there', async () => {
    await begin({ '.mcp.json': { mcpServers: { a: { command: 'npx', args: ['-y', 'notes'] } } } });
    const { declaration, locking } = serverIn(mine);
    for (const version of ['1.0.0', '1.1.0']) {
      const tree = { files: { lock: version }, packages: [], scripted: [] };
      const current = { version, digest: digestOfTree(tree) };
      writeTree(scratch.machine, declaration.id, tree);
      writeLock(scratch.machine, declaration.id, { request: locking.request.key, current, lookedAt: '' });
      const server = serverIn(linked);
      assert.deepEqual(server.locking.lock.current, current);
      const { request } = lockTerms(server, snapshotIn(linked).places);
      assert.deepEqual(readLock(scratch.machine, server.declaration.id, request).current, current);
    }
  });
});
