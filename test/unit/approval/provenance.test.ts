import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { chmodSync, existsSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { Store } from '../../../src/approval/store';
import { Decisions } from '../../../src/decisions/decisions';
import { precedentsFor } from '../../../src/decisions/reuse';
import { Scanner } from '../../../src/scan/scanner';
import { Clone, type Files } from '../../support/clone';
import { reviewsIn } from '../../support/looking';
import { itWithRelease } from '../../support/release';
import { Scratch } from '../../support/scratch';
import { itOnPosix } from '../discovery/look';

const describeWithGit = spawnSync('git', ['--version']).status === 0 ? describe : describe.skip;

/** Far enough apart for git to merge a change to each. */
const lib = (top = 'top', bottom = 'bottom') => `// ${top}\n${'//\n'.repeat(8)}// ${bottom}\n`;
const files = {
  '.mcp.json': { mcpServers: { a: { command: 'node', args: ['server.js'] } } },
  'server.js': "require('./lib');\n",
  'lib.js': lib(),
  'unused.js': '',
};
const [pulled, edited] = [{ 'lib.js': lib('pulled') }, { 'lib.js': lib('top', 'edited') }];

class World {
  readonly scratch = new Scratch();
  readonly scanner = new Scanner(this.scratch.machine, new Store(this.scratch.machine));
  readonly decisions = new Decisions(this.scanner, 'test');
  readonly mine: Clone;
  readonly theirs: Clone;

  constructor(more: Files = {}) {
    ({ mine: this.mine, theirs: this.theirs } = Clone.pair(this.scratch, { ...files, ...more }));
  }

  server(folder = this.scratch.project) {
    return this.scanner.scan({ workspace: { folders: [folder] } }).servers[0];
  }

  async approve() {
    assert.deepEqual(await this.decisions.approve([this.server()]), []);
    return this;
  }

  /** The status, and where each change came from. */
  state() {
    const { status, pinMoves } = this.server().verdict;
    return [status, ...new Set(pinMoves.map(({ provenance }) => provenance?.from))].join(' ');
  }

  fetch(changes: Files = pulled) {
    const commit = this.theirs.commit('Their change', changes);
    this.mine.git('fetch');
    return commit;
  }

  pull(changes: Files = pulled, ...options: string[]) {
    const commit = this.fetch(changes);
    this.mine.git('pull', ...options);
    return commit;
  }

  conflict(...command: string[]) {
    this.mine.commit('Mine', { 'lib.js': lib('mine') });
    this.fetch();
    assert.throws(() => this.mine.git(...command));
  }
}

type Story = (world: World, mine: Clone) => unknown;

const fromElsewhere: Record<string, Story> = {
  'a pull of the script': (world) => world.pull({ 'server.js': "require('./lib'); //\n" }),
  'a pull of an import': (world) => world.pull(),
  'a pull that removes an import': (world) => world.pull({ 'lib.js': undefined }),
  'a pull of a file that shadows an import': (world) => world.pull({ 'lib/index.js': '' }),
  'a pull that sends an import to an old file': (world) => world.pull({ 'lib/package.json': { main: '../unused' } }),
  'an edit on top of a pull': (world, mine) => [world.pull(), mine.save({ 'lib.js': lib('pulled', 'edited') })],
  'a commit on top of a pull': (world, mine) => [world.pull(), mine.commit('Mine', { 'lib.js': lib('pulled', 'x') })],
  'a pulled commit that was then amended': (world, mine) => {
    world.pull();
    mine.save({ 'lib.js': lib('pulled', 'edited') });
    mine.git('commit', '--all', '--amend', '--reset-author', '--message=Mine');
  },
  'a merge with my commit': (world, mine) => [mine.commit('Mine', edited), world.pull()],
  'a rebase of my commit': (world, mine) => [mine.commit('Mine', edited), world.pull(pulled, '--rebase')],
  'a pull around a stash': (world, mine) => [mine.save(edited), world.pull(pulled, '--rebase', '--autostash')],
  'a merge that stopped at a conflict': (world) => world.conflict('merge', 'origin/main'),
  'a cherry-pick that stopped at a conflict': (world) => world.conflict('cherry-pick', 'origin/main'),
  'a squash that stopped at a conflict': (world) => world.conflict('merge', '--squash', 'origin/main'),
  'a conflict that I resolved': (world, mine) => [world.conflict('pull'), mine.commit('Merge', { 'lib.js': 'both' })],
  'a cherry-pick': (world, mine) => [
    mine.commit('Mine', edited),
    world.fetch(),
    mine.git('cherry-pick', 'origin/main'),
  ],
  'their commit, rebased onto mine': (world, mine) => {
    mine.commit('Mine', edited);
    world.fetch();
    mine.git('switch', '--create', 'theirs', 'origin/main');
    mine.git('rebase', 'main');
  },
  'a hard reset': (world, mine) => [world.fetch(), mine.git('reset', '--hard', 'origin/main')],
  'a checkout': (world, mine) => [world.fetch(), mine.git('checkout', 'origin/main')],
  'a checkout of one file': (world, mine) => [world.fetch(), mine.git('checkout', 'origin/main', '--', 'lib.js')],
  'a squash that I committed': (world, mine) => [
    world.fetch(),
    mine.git('merge', '--squash', 'origin/main'),
    mine.commit('Mine'),
  ],
  'a subject that imitates the reflog': ({ theirs }, mine) => [
    theirs.commit('x (pick): Merge made by commit: y', pulled),
    mine.git('pull', '--rebase'),
  ],
  'my commit, once the reflog has forgotten it': (_world, mine) => [
    mine.commit('Mine', edited),
    mine.git('reflog', 'expire', '--expire=all', '--all'),
  ],
};

const fromHere: Record<string, Story> = {
  'an edit': (_world, mine) => mine.save(edited),
  'a removal': (_world, mine) => mine.save({ 'lib.js': undefined }),
  'a commit': (_world, mine) => mine.commit('Mine', edited),
  'a commit that was amended': (_world, mine) => {
    mine.commit('Mine', edited);
    mine.save({ 'lib.js': 'again' });
    mine.git('commit', '--all', '--amend', '--no-edit');
  },
  'an amendment of the approved commit': (_world, mine) => [
    mine.save(edited),
    mine.git('commit', '--all', '--amend', '--no-edit'),
  ],
  'new imports': (_world, mine) => mine.commit('Mine', { 'lib.js': "import './unused'; import './b'", 'b.js': '' }),
  'a commit and a merge of other files': (world, mine) => [
    mine.commit('Mine', edited),
    world.pull({ 'unused.js': 'x' }),
  ],
  'a commit that was rebased': (world, mine) => [
    mine.commit('Mine', edited),
    world.pull({ 'unused.js': 'x' }, '--rebase'),
  ],
  'a cherry-pick of my commit': (_world, mine) => {
    mine.git('switch', '--create', 'topic');
    mine.commit('Mine', edited);
    mine.git('switch', 'main');
    mine.commit('Other', { 'unused.js': 'x' });
    mine.git('cherry-pick', 'topic');
  },
  'my commit, pulled back in their merge': ({ theirs }, mine) => {
    mine.commit('Mine', edited);
    theirs.git('pull', '--no-ff', mine.folder, 'main');
    mine.git('pull');
  },
  'a commit from another worktree': ({ scratch }, mine) => {
    mine.git('worktree', 'add', '-b', 'topic', '../linked');
    new Clone(scratch, scratch.path('../linked')).commit('Mine', edited);
    mine.git('merge', 'topic');
  },
  'a stash that came back': (_world, mine) => [mine.save(edited), mine.git('stash'), mine.git('stash', 'pop')],
  'a stash of staged edits that is still kept': (_world, mine) => {
    mine.save(edited);
    mine.git('add', '--all');
    mine.git('stash');
    mine.git('stash', 'apply');
  },
  'a commit on no branch': (_world, mine) => [mine.git('switch', '--detach'), mine.commit('Mine', edited)],
  'an interactive rebase that squashed my commits': (_world, mine) => {
    mine.commit('Mine', edited);
    mine.commit('fixup! Mine', { 'lib.js': 'again' });
    mine.git('rebase', '--interactive', '--autosquash', 'origin/main');
  },
  'an edit beside a fetch': (world, mine) => [mine.save(edited), world.fetch()],
  'an edit after reverting a pull': (world, mine) => [world.pull(), mine.git('revert', 'HEAD'), mine.save(edited)],
  'a checkout with other line ends': (_world, mine) => [
    mine.save({ 'lib.js': undefined }),
    mine.git('-c', 'core.autocrlf=true', 'checkout', '.'),
  ],
  'an edit with no repository': ({ scratch }, mine) => [
    rmSync(scratch.path('.git'), { recursive: true }),
    mine.save(edited),
  ],
};

describeWithGit('a change to workspace code', function () {
  this.timeout(30_000);

  for (const [title, story] of Object.entries(fromElsewhere)) {
    it(`holds the server after ${title}`, async () => {
      const world = await new World().approve();
      story(world, world.mine);
      assert.equal(world.state(), 'changed elsewhere');
      assert.equal((await world.approve()).state(), 'approved');
    });
  }

  for (const [title, story] of Object.entries(fromHere)) {
    it(`asks nothing after ${title}`, async () => {
      const world = await new World().approve();
      story(world, world.mine);
      assert.equal(world.state(), 'approved here');
    });
  }

  it('asks nothing for a pull of other files, or back at the approved content', async () => {
    const world = await new World().approve();
    world.pull({ 'unused.js': 'x' });
    assert.equal(world.state(), 'approved');
    world.pull();
    world.mine.git('reset', '--hard', 'HEAD~');
    assert.equal(world.state(), 'approved');
  });

  it('holds a version from before the approval, also where a pulled merge brings it back', async () => {
    const world = new World();
    const { mine, theirs } = world;
    world.pull();
    await world.approve();
    mine.git('checkout', 'HEAD~');
    assert.equal(world.state(), 'changed elsewhere');
    mine.git('checkout', 'main');
    theirs.git(
      'reset',
      '--hard',
      theirs.git('commit-tree', 'HEAD~^{tree}', '-p', 'HEAD', '-p', 'HEAD~', '-m', 'Merge'),
    );
    mine.git('pull');
    assert.equal(world.state(), 'changed elsewhere');
  });

  it('asks nothing for my branch that forked before the approval, or for leaving my approved commit', async () => {
    const world = new World();
    const { mine } = world;
    mine.git('switch', '--create', 'topic');
    mine.commit('Mine', edited);
    await world.approve();
    mine.git('switch', 'main');
    assert.equal(world.state(), 'approved here');
    world.pull();
    await world.approve();
    mine.git('merge', 'topic');
    assert.equal(world.state(), 'approved here');
  });

  it('follows a pull into a submodule', async () => {
    const world = new World({ 'server.js': "require('./vendor/lib');" });
    const vendor = new Clone(world.scratch, world.scratch.folder('vendor'));
    vendor.git('init');
    vendor.commit('Begin', { 'lib.js': lib() });
    world.mine.git('submodule', 'add', vendor.folder, 'vendor');
    await world.approve();
    new Clone(world.scratch, world.scratch.path('vendor')).commit('Mine', edited);
    assert.equal(world.state(), 'approved here');
    vendor.commit('Their change', pulled);
    world.mine.git('submodule', 'update', '--remote');
    assert.equal(world.state(), 'changed elsewhere');
  });

  itOnPosix('holds for a pull of a link’s target, and of the link', async () => {
    const world = new World({ 'one/lib.js': '1', 'two/lib.js': '2', 'server.js': "require('./current/lib');" });
    const link = (target: string) => symlinkSync(target, join(world.theirs.folder, 'current'));
    link('one');
    world.pull({});
    await world.approve();
    world.pull({ 'one/lib.js': '3' });
    assert.equal(world.state(), 'changed elsewhere');
    await world.approve();
    world.theirs.save({ current: undefined });
    link('two');
    world.pull({});
    assert.equal(world.state(), 'changed elsewhere');
  });

  it('counts all of the repository’s code past the limit of imports', async () => {
    const chain = Array.from({ length: 205 }, (_, index) => [`m/${index}.js`, `import './${index + 1}.js';`]);
    const world = await new World({ ...Object.fromEntries(chain), 'server.js': "import './m/0.js';" }).approve();
    world.mine.commit('Mine', { 'm/203.js': "import './204.js'; //" });
    world.pull({ 'README.md': 'text' });
    assert.equal(world.state(), 'approved here');
    world.pull({ 'm/204.js': '//' });
    assert.equal(world.state(), 'changed elsewhere');
    assert.match(reviewsIn(world.scratch)[0], /all code in this repository counts[^]*Their change/);
  });

  it('needs git only once a file has moved, and holds the server without it', async () => {
    const world = await new World().approve();
    world.scratch.env.PATH = world.scratch.folder('empty');
    assert.equal(world.state(), 'approved');
    world.mine.save(edited);
    assert.equal(world.state(), 'changed unknown');
  });

  itOnPosix('runs no program that the repository’s config names', async () => {
    const world = await new World({ '.gitattributes': '* diff=x filter=x\n' }).approve();
    const { scratch, mine } = world;
    const trap = scratch.write('../trap.sh', `#!/bin/sh\ntouch '${scratch.path('../ran')}'\nexit 1\n`);
    chmodSync(trap, 0o755);
    world.pull();
    const keys = 'core.fsmonitor core.pager pager.log diff.external diff.x.textconv filter.x.clean gpg.program';
    for (const key of keys.split(' ')) mine.git('config', key, trap);
    mine.git('config', 'log.showSignature', 'true');
    assert.match(reviewsIn(scratch)[0], /\+ \/\/ pulled/);
    assert(!existsSync(scratch.path('../ran')));
    assert.throws(() => mine.git('log', '--patch'));
    assert(existsSync(scratch.path('../ran')), 'an ordinary git command does run it');
  });

  it('ends a snapshot that was taken before the pull had moved the branch', async () => {
    const world = await new World().approve();
    world.mine.save(pulled);
    const snapshot = world.scanner.scan({ workspace: world.scratch.workspace });
    assert.deepEqual([snapshot.servers[0].verdict.status, snapshot.isCurrent()], ['approved', true]);
    world.fetch();
    world.mine.git('reset', '--soft', 'origin/main');
    assert.deepEqual([world.state(), snapshot.isCurrent()], ['changed elsewhere', false]);
  });

  it('shows the commit and the diff as text, and stores neither', async () => {
    const world = await new World().approve();
    const commit = world.theirs.commit('Tidy \x1b[2J', { 'lib.js': lib('pulled\u202e') });
    world.mine.git('pull');
    const [review] = reviewsIn(world.scratch);
    assert.match(review, new RegExp(`Commit ${commit.slice(0, 7)} by Dana on .*: Tidy ⟨U\\+001B⟩\\[2J\\n`));
    assert.match(review, /│- \/\/ top\n {2}│\+ \/\/ pulled⟨U\+202E⟩\n/);
    await world.approve();
    assert.doesNotMatch(readFileSync(world.scanner.store.fileOf(world.server().declaration.id), 'utf8'), /pulled|Tidy/);
    world.pull({ 'lib.js': 'x\n'.repeat(500) });
    assert.match(reviewsIn(world.scratch)[0], new RegExp(`not shown here: see "git diff ${commit.slice(0, 7)}"`));
  });

  it('is mentioned by scan, check and review', async () => {
    const { scratch, mine } = await new World().approve();
    mine.commit('Mine', edited);
    for (const command of ['scan', 'check', 'review'])
      assert.match(scratch.cli([command]).stdout, /Edited here since its approval: lib\.js\./);
    const script = { file: scratch.path('lib.js'), held: false, from: 'here', commits: [] };
    assert.deepEqual(scratch.scan().servers[0].changedScripts, [script]);
  });

  it('remembers a denied pull, and asks about the next', async () => {
    const world = await new World().approve();
    world.pull();
    await world.decisions.deny(world.server());
    assert.equal(world.state(), 'denied elsewhere');
    world.pull({ 'lib.js': 'next' });
    assert.equal(world.state(), 'changed elsewhere');
  });

  it('is not approved by a fingerprint alone once it was pulled', async () => {
    const world = await new World().approve();
    world.pull();
    const { fingerprint, pins } = world.server();
    const approve = (...more: string[]) => world.scratch.cli(['approve', 'a', '--fingerprint', fingerprint, ...more]);
    assert.match(approve().stderr, /was not approved[^]*lib\.js[^]*--pins/);
    assert.equal(approve('--pins', pins.digest).status, 0);
  });

  it('asks nothing once the repository is trusted, which a reuse and an export carry along', async () => {
    const world = await new World().approve();
    const { scratch, theirs } = world;
    assert.equal(scratch.cli(['pin', 'a', '--trust-repository']).status, 0);
    const exported = scratch.write('../export.json', scratch.cli(['approvals', 'export']).stdout);
    const { approver } = JSON.parse(readFileSync(exported, 'utf8'));
    world.pull();
    assert.equal(world.state(), 'approved elsewhere');
    assert.match(scratch.cli(['check']).stdout, /a repository that you trust: lib\.js/);
    assert.equal(scratch.cli(['check', '--approvals', exported, '--approver', approver]).status, 0);
    const other = [world.server(theirs.folder)];
    await world.decisions.reuse(other, precedentsFor(other, world.scanner.store));
    assert.equal(world.server(theirs.folder).record.trustRepository, true);
    scratch.cli(['pin', 'a', '--off']);
    assert.equal(world.state(), 'changed elsewhere');
  });

  it('holds under an export for a pull, but not for an edit of what was exported', async () => {
    const admin = await new World().approve();
    const exported = admin.scratch.write('../export.json', admin.scratch.cli(['approvals', 'export']).stdout);
    const { approver } = JSON.parse(readFileSync(exported, 'utf8'));
    const member = new World();
    const check = () => member.scratch.cli(['check', '--approvals', exported, '--approver', approver]).status;
    member.mine.commit('Mine', edited);
    assert.equal(check(), 0);
    member.pull();
    assert.equal(check(), 1);
  });

  it('passes an approval on to a worktree with my edits, but not to one with their commit', async () => {
    const world = await new World().approve();
    const linked = new Clone(world.scratch, world.scratch.path('../linked'));
    const status = () => world.scanner.scan({ workspace: { folders: [linked.folder] } }).servers[0].verdict.status;
    world.mine.git('worktree', 'add', '-b', 'topic', linked.folder);
    linked.commit('Mine', edited);
    assert.equal(status(), 'approved');
    world.fetch();
    linked.git('merge', 'origin/main');
    assert.equal(status(), 'changed');
  });

  describe('under an approval by 0.1.0', () => {
    const local = (scratch: Scratch) => scratch.scan().servers.find(({ name }) => name === 'local');
    const withImport = (scratch: Scratch) =>
      Clone.pair(scratch, {
        'notes.js': `${readFileSync(scratch.path('notes.js'))}require('./lib');`,
        'lib.js': lib(),
      });

    itWithRelease('is taken as it is at the upgrade, and held for a later pull', (scratch) => {
      const { mine, theirs } = withImport(scratch);
      assert.equal(local(scratch).status, 'approved');
      mine.save(edited);
      assert.equal(local(scratch).status, 'approved');
      theirs.commit('Their change', pulled);
      mine.git('pull', '--autostash');
      assert.equal(local(scratch).status, 'changed');
      scratch.approve('local');
      assert.deepEqual([local(scratch).status, local(scratch).changedScripts], ['approved', undefined]);
    });

    itWithRelease('is held for a pull between the upgrade and the first look at the folder', async (scratch) => {
      const { mine, theirs } = withImport(scratch);
      scratch.cli(['log'], { cwd: scratch.folder('elsewhere') });
      // The reflog counts in seconds.
      await new Promise((resolve) => setTimeout(resolve, 1100));
      theirs.commit('Their change', pulled);
      mine.git('pull');
      assert.equal(local(scratch).status, 'changed');
    });
  });
});
