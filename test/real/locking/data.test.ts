import assert from 'node:assert/strict';
import { existsSync, readdirSync, readFileSync, symlinkSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { serversFolder } from '../../../src/base/machine';
import { changeRecord } from '../../support/records';
import { memoryServer } from '../../support/registry';
import { installTimeout } from '../../support/tools';
import { publishFirst, publishNext, User } from './user';

const name = '@modelcontextprotocol/server-memory';
const npx = ['npx', '-y', name];

describe("server-memory's graph", () => {
  let user: User;
  const remembered: string[] = [];

  /** Starts the server, shows that it knows all that it was told, and tells it one thing more. */
  async function knowsAllAndLearns(fact: string, argv?: string[]) {
    const client = await user.connect(argv);
    const { entities } = JSON.parse(await client.call('read_graph'));
    assert.deepEqual(
      entities.map((entity) => entity.name),
      remembered,
    );
    await client.call('create_entities', { entities: [{ name: fact, entityType: 'fact', observations: [] }] });
    remembered.push(fact);
    await client.close();
  }
  const publish = (version: string) =>
    user.registry.republish(join(memoryServer(), 'node_modules', name), { manifest: { version } });

  before(async function () {
    this.timeout(installTimeout);
    user = await User.create();
    user.registry.mirror(memoryServer());
    await knowsAllAndLearns('under npx', npx);
  });

  it('is there once the server is locked', async () => {
    user.declare(npx);
    await knowsAllAndLearns('locked');
    assert.equal(user.server.lock.version, '2026.8.31');
  });

  it('is there under protection, and after an update there', async () => {
    user.says('protect', 'srv');
    await knowsAllAndLearns('protected');
    publish('2026.9.1');
    user.says('protect', 'srv', '--update-package');
    assert.equal(user.server.lock.version, '2026.9.1');
    await knowsAllAndLearns('updated');
  });

  it('is there after going back, and without protection', async () => {
    user.says('update', 'srv', '--back');
    await knowsAllAndLearns('back');
    user.says('protect', 'srv', '--off');
    await knowsAllAndLearns('unprotected');
    assert.deepEqual([user.server.lock.version, user.copies.length], ['2026.8.31', 1]);
  });

  it('is there after a reset, in another file, and when the server follows new releases', async () => {
    user.says('reset', 'srv');
    assert.deepEqual(user.copies, []);
    user.write('.vscode/mcp.json', {});
    user.declare(npx, { file: '.mcp.json' });
    await knowsAllAndLearns('moved');
    user.says('update', 'srv', '--follow');
    await knowsAllAndLearns('following');
  });
});

describe("files in a server's package folder", () => {
  let user: User;
  const inPackage = (file: string, copy = user.copies[0]) => join(copy, 'node_modules/srv', file);
  const read = (file: string) => readFileSync(file, 'utf8');
  const newest = () => user.copies.find((copy) => read(inPackage('package.json', copy)).includes('1.1.0'));
  const own = (...path: string[]) => serversFolder(user.machine, user.server.id, ...path);
  beforeEach(async () => {
    user = await User.create();
    publishFirst(user.registry, 'npm', 'srv');
    user.declare(['npx', '-y', 'srv', user.marker.file]);
  });
  function update() {
    publishNext(user.registry, 'npm', 'srv');
    user.says('update', 'srv', '--to', '1.1.0');
  }

  it('are all kept, but code and links do not reach the next release', async () => {
    await user.launch();
    user.write(inPackage('notes/a.txt'), 'note');
    user.write(inPackage('main.cjs'), 'tampered');
    symlinkSync(user.write('~/secret', 'secret'), inPackage('link.txt'));
    update();
    assert.equal(await user.launch(), '1.1.0 1.1.0');
    assert.equal(read(inPackage('notes/a.txt', newest())), 'note');
    assert.equal(read(own('kept/node_modules/srv/main.cjs')), 'tampered');
    assert.ok(!existsSync(inPackage('link.txt', newest())));
  });

  it('lose no write of a process that still runs the old release', async () => {
    const running = await user.connect();
    const old = inPackage('db.json');
    user.write(old, 'first');
    update();
    await user.launch();
    assert.deepEqual([read(old), read(inPackage('db.json', newest()))], ['first', 'first']);
    user.write(inPackage('db.json', newest()), 'by the new');
    user.write(old, 'by the old, later');
    await running.close();
    await user.launch();
    assert.equal(read(inPackage('db.json', newest())), 'by the old, later');
    assert.match(user.grep('by the new', own('kept-earlier')), /db\.json/);
  });

  it("come along from uvx's cache, and through an update", async () => {
    publishFirst(user.registry, 'pypi', 'srv');
    const uvx = ['uvx', 'srv', user.marker.file, '--count'];
    await (await user.connect(uvx)).close();
    user.declare(uvx);
    await user.launch();
    publishNext(user.registry, 'pypi', 'srv');
    user.says('update', 'srv', '--to', '1.1.0');
    assert.equal(await user.launch(), '1.1.0 1.1.0');
    assert.deepEqual(
      user.marker.starts.map(({ count }) => count),
      [1, 2, 3],
    );
  });

  it('outlast their copy, which goes when it has not run for three months', async () => {
    await user.launch();
    user.write(inPackage('db.json'), 'data');
    const [copy, lock, kept] = [user.copies[0], own('lock'), own('kept/node_modules/srv/db.json')];
    utimesSync(lock, new Date(0), new Date(0));
    user.says('update');
    assert.deepEqual([existsSync(copy), read(kept)], [false, 'data']);
    publishNext(user.registry, 'npm', 'srv');
    assert.deepEqual([await user.launch(), read(inPackage('db.json'))], ['1.0.0 1.0.0', 'data']);
  });
});

describe('a server that was approved before packages were locked', () => {
  let user: User;
  const declareAsBefore = async () => {
    user.declare(['npx', '-y', 'srv', user.marker.file]);
    await changeRecord(user, 'srv', { locksAsOf: undefined });
  };
  beforeEach(async () => {
    user = await User.create();
    publishFirst(user.registry, 'npm', 'srv');
  });

  it('is locked at its next launch, to the release that it has been running', async () => {
    await declareAsBefore();
    publishNext(user.registry, 'npm', 'srv');
    assert.equal(await user.launch(), '1.1.0 1.1.0');
    publishNext(user.registry, 'npm', 'srv', '1.2.0');
    assert.equal(await user.launch(), '1.1.0 1.1.0');
  });

  it('keeps the release and the data that it had under protection', async () => {
    await declareAsBefore();
    const own = (...path: string[]) => serversFolder(user.machine, user.server.id, ...path);
    // As 0.1.0 laid it out.
    const cache = own('packages/npm');
    await (await user.connect(['npx', '--cache', cache, '-y', 'srv', user.marker.file])).close();
    user.write(own('fetched/stamp'), '');
    user.write(join(cache, '_npx', readdirSync(join(cache, '_npx'))[0], 'node_modules/srv/db.json'), 'data');
    publishNext(user.registry, 'npm', 'srv');
    assert.equal(await user.launch(), '1.0.0 1.0.0');
    assert.equal(readFileSync(join(user.copies[0], 'node_modules/srv/db.json'), 'utf8'), 'data');
    assert.ok(!existsSync(cache));
  });
});
