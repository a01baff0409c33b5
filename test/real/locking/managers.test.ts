import assert from 'node:assert/strict';
import { installTimeout } from '../../support/tools';
import { loseDownloads, longAgo, pathWithManagers, publishFirst, publishNext, User, type Ecosystem } from './user';

const runners: [Ecosystem, string[], string[]][] = [
  ['npm', ['npx', '-y', 'srv@latest'], ['npm', 'exec', '--yes', 'srv', '--']],
  ['npm', ['pnpm', 'dlx', 'srv'], ['pnpm', '--package=srv@1', 'dlx', 'srv']],
  ['npm', ['bunx', 'srv'], ['bunx', '--bun', 'srv@1']],
  ['pypi', ['uvx', 'srv@latest'], ['uv', 'tool', 'run', '--from', 'srv>=1', 'srv']],
];

for (const [ecosystem, command, otherSpelling] of runners) {
  describe(`a server that ${command.join(' ')} starts`, () => {
    let user: User;
    before(async function () {
      this.timeout(installTimeout);
      pathWithManagers();
      user = await User.create();
      publishFirst(user.registry, ecosystem, 'srv');
    });

    it('is approved with no network, and runs what was current then', async () => {
      user.declare([...command, user.marker.file, '--flag', 'two words']);
      assert.deepEqual(user.registry.requests, []);
      assert.ok(user.rules.includes('unpinned-package'));
      publishNext(user.registry, ecosystem, 'srv');
      assert.equal(await user.launch(), '1.0.0 1.0.0');
      assert.deepEqual(user.marker.starts[0].args, ['--flag', 'two words']);
      assert.deepEqual(user.server.lock, { state: 'locked', version: '1.0.0', notLockedIn: [] });
      assert.ok(!user.rules.includes('unpinned-package'));
    });

    it('starts again without asking the registry', async () => {
      const before = user.registry.requests;
      assert.equal(await user.launch(), '1.0.0 1.0.0');
      assert.deepEqual(user.registry.requests, before);
    });

    it('is rebuilt as it was when its copy has gone, and never from a tarball that was published again', async () => {
      loseDownloads(user);
      assert.equal(await user.launch(), '1.0.0 1.0.0');
      loseDownloads(user);
      user.registry.publishLibrary(ecosystem, 'srv', '1.0.0', { variant: '-republished' });
      assert.match(await user.launch(), /^refused[^]*(integrity|hash mismatch|checksum)/i);
    });

    it('runs an update once it is taken', async () => {
      publishNext(user.registry, ecosystem, 'srv', '1.2.0');
      assert.match(user.says('update'), /1\.0\.0 → 1\.2\.0\n {2}Published less than an hour ago/);
      assert.match(user.says('update', 'srv', '--to', '1.2.0'), /Locked to 1\.2\.0/);
      assert.equal(await user.launch(), '1.2.0 1.2.0');
    });

    it(`is locked as ${otherSpelling.join(' ')} too, to what is first fetched where the registry gives no dates`, async () => {
      const other = await User.create();
      publishFirst(other.registry, ecosystem, 'srv', null);
      other.declare([...otherSpelling, other.marker.file]);
      assert.equal(await other.launch(), '1.0.0 1.0.0');
      other.registry.publishServer(ecosystem, 'srv', '1.1.0', { time: longAgo });
      assert.equal(await other.launch(), '1.0.0 1.0.0');
    });

    it('runs the same release when it is confined, and takes an update there', async () => {
      const other = await User.create();
      publishFirst(other.registry, ecosystem, 'srv');
      other.declare([...command, other.marker.file]);
      publishNext(other.registry, ecosystem, 'srv');
      other.says('protect', 'srv', '--write', other.folder('markers'));
      assert.equal(await other.launch(), '1.0.0 1.0.0');
      other.says('update', 'srv', '--to', '1.1.0');
      assert.equal(await other.launch(), '1.1.0 1.1.0');
    });
  });
}

describe("pnpm's own waiting time of a day", () => {
  it('holds for a lock too, unless the package is younger than that', async () => {
    const user = await User.create();
    user.write('~/.config/pnpm/config.yaml', 'fetchRetries: 0\n');
    const anHourAgo = new Date(Date.now() - 3_600_000);
    publishFirst(user.registry, 'npm', 'srv');
    user.registry.publishServer('npm', 'srv', '1.1.0', { time: anHourAgo });
    user.declare(['pnpm', 'dlx', 'srv', user.marker.file]);
    assert.equal(await user.launch(), '1.0.0 1.0.0');
    publishFirst(user.registry, 'npm', 'young', anHourAgo);
    user.declare(['pnpm', 'dlx', 'young', user.marker.file, '--young']);
    publishNext(user.registry, 'npm', 'young');
    assert.equal(await user.launch(), '1.0.0 1.0.0');
  });
});
