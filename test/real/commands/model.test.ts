import fc from 'fast-check';
import assert from 'node:assert/strict';
import { existsSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { launcherPath } from '../../../src/config/wrapper';
import { snapshotOf } from '../../support/looking';
import { isWindows } from '../../support/scratch';
import { claudeSettings, claudeState, cursor, Home } from './home';

const actions = ['edit', 'approve', 'protect', 'unprotect', 'rename', 'move', 'worktree', 'deleteStore', 'sync'];
const step = fc.record({
  action: fc.constantFrom(...actions, 'approve', 'protect', 'protect'),
  ofUser: fc.boolean(),
  killAt: fc.option(fc.integer({ min: 1, max: 24 }), { nil: undefined, freq: 2 }),
});
const seeds = Number(process.env.MCP_LATCH_MODEL_RUNS ?? 3);

/** One server of the user's for Cursor, and one of a repository for Claude Code. */
class World extends Home {
  private main = this.project;
  private counter = 0;
  /** The user's files as they would be without MCP Latch. */
  readonly own = {
    [cursor]: `{\n  // mine\n  "mcpServers": { "user-0": ${JSON.stringify(this.marker.entry('v0'))} }\n}\n`,
    [claudeSettings]: '{\n\t"model": "x"\n}\n',
  };

  begin() {
    for (const [file, text] of Object.entries(this.own)) this.write(file, text);
    this.write('.mcp.json', { mcpServers: { 'repo-0': this.marker.entry('v0') } });
    for (const args of [['init'], ['add', '.'], ['commit', '-m', 'one']]) this.git(...args);
    this.run('sync');
  }

  take({ action, ofUser, killAt }) {
    const { id, fingerprint, status } = this.servers().find(({ scope }) => (scope === 'user') === ofUser);
    const run = (...args) => (killAt ? this.killed(killAt, ...args) : this.run(...args));
    const rewrite = (from: RegExp, to: string) => {
      const file = ofUser ? cursor : join(this.here, '.mcp.json');
      this.write(file, this.text(file).replace(from, to));
      if (ofUser) this.own[cursor] = this.own[cursor].replace(from, to);
    };
    const next = ++this.counter;
    const approve = ['approve', id, '--fingerprint', fingerprint];
    if (action === 'edit') rewrite(/"v\d+"/, `"v${next}"`);
    if (action === 'rename') rewrite(/"(user|repo)-\d+"/, `"$1-${next}"`);
    if (action === 'approve') run(...approve);
    if (action === 'protect' && status !== 'approved') this.run(...approve);
    if (action === 'protect') run('protect', id, '--limits-only');
    if (action === 'unprotect') run('protect', id, '--off');
    if (action === 'sync') run('sync');
    if (action === 'deleteStore') rmSync(this.path('~/.mcp-latch'), { recursive: true, force: true });
    if (action === 'worktree') {
      this.git('commit', '--all', '--allow-empty', '-m', 'more');
      this.git('worktree', 'add', join(this.root, `tree-${next}`));
      this.here = join(this.root, `tree-${next}`);
    }
    if (action === 'move') {
      renameSync(this.main, join(this.root, `moved-${next}`));
      this.here = this.main = join(this.root, `moved-${next}`);
    }
  }

  /** Reads the clients' files as they would, with none of the product's code but that which finds a server's record. */
  faults() {
    const faults = [];
    const snapshot = snapshotOf({ machine: this.machine, workspace: { folders: [this.here] } });
    for (const { id, name, status, scope } of this.servers()) {
      const isProtected = snapshot.server(id).record?.protection !== undefined;
      const file =
        scope === 'user' ? this.text(cursor).replace('// mine', '') : this.text(join(this.here, '.mcp.json'));
      const override = this.json(claudeState).projects?.[this.main]?.mcpServers?.[name];
      const { command, args } = override ?? JSON.parse(file).mcpServers[name];
      const isLaunched = command === launcherPath(this.machine);
      const isListed = (this.json(claudeSettings).deniedMcpServers ?? []).some(
        ({ serverName, serverCommand }) => serverName === name || String(serverCommand) === String([command, ...args]),
      );
      if (isLaunched && !existsSync(command)) faults.push(`${name} has no launcher`);
      if (status === 'approved' && isProtected && !isLaunched) faults.push(`${name} is unprotected`);
      if (status === 'approved' && isLaunched && !this.starts({ args })) faults.push(`${name} does not start`);
      if (status !== 'approved' && isLaunched) assert(!this.starts({ args }), `${name} starts unapproved`);
      if (status === 'approved' && scope === 'user' && isLaunched && !isProtected)
        faults.push(`${name} is still wrapped`);
      if (status === 'approved' && scope !== 'user' && isListed) faults.push(`${name} is stopped`);
      if (status !== 'approved' && scope !== 'user' && !isListed && !isLaunched) faults.push(`${name} is not blocked`);
    }
    return faults;
  }
}

// Wine has no git.
(isWindows ? describe.skip : describe)('the disk, after each of a random series of acts', () => {
  for (let seed = 1; seed <= seeds; seed++) {
    it(`is right, or doctor says what is wrong, and all can be undone (seed ${seed})`, function () {
      this.timeout(600_000);
      const world = new World();
      world.begin();
      const steps = fc.sample(step, { seed, numRuns: 20, unbiased: true });
      for (const [index, next] of steps.entries()) {
        world.take(next);

        const faults = world.faults();
        if (faults.length === 0) continue;
        const { status, stdout } = world.run('doctor');
        const story = `${faults} after ${JSON.stringify(steps.slice(0, index + 1))}\n${stdout}`;
        // A namesake elsewhere is a choice that doctor names without failing.
        assert(status === 1 || /also stops the approved/.test(stdout), story);
        assert.match(stdout, /warning:|not enforced:|deny lists are off/, story);
        if (faults.some((fault) => /stopped|does not start/.test(fault)))
          assert.match(world.run('check').stdout, /^stopped/m, story);
      }

      world.run('sync');
      for (const { id } of world.servers()) assert.equal(world.run('protect', id, '--off').status, 0);
      assert.equal(world.run('sync', '--undo').status, 0);
      for (const [file, text] of Object.entries(world.own)) assert.equal(world.text(file), text);
    });
  }
});

(isWindows ? describe.skip : describe)('protect, killed at each of its writes in turn', () => {
  it('is finished or forgotten by the next sync, and undone to the byte', function () {
    this.timeout(600_000);
    const world = new World();
    world.begin();
    world.take({ action: 'protect', ofUser: true, killAt: undefined });
    let calls = 0;
    do {
      world.run('sync');
      assert.deepEqual(world.faults(), [], `after a kill at write ${calls}`);
      assert.equal(world.run('protect', 'user-0', '--off').status, 0);
      assert.equal(world.text(cursor), world.own[cursor], `after a kill at write ${calls}`);
    } while (world.killed(++calls, 'protect', 'user-0', '--limits-only'));
    assert(calls > 10);
  });
});
