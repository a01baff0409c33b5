import assert from 'node:assert/strict';
import { once } from 'node:events';
import { chmodSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { locksFile } from '../../../src/approval/locks';
import { launcherPath } from '../../../src/config/wrapper';
import { eventually } from '../../support/eventually';
import { markerServer } from '../../support/marker';
import { installTimeout } from '../../support/tools';
import { codeOf, longAgo, pathWithManagers, publishFirst, publishNext, User } from './user';

describe('a locked package', () => {
  let user: User;
  const npx = (spec = 'srv') => ['npx', '-y', spec, user.marker.file];
  const tarballs = () => user.registry.requests.filter((line) => line.includes('.tgz'));
  before(function () {
    this.timeout(installTimeout);
    pathWithManagers();
  });
  beforeEach(async () => {
    user = await User.create();
    publishFirst(user.registry, 'npm', 'srv');
  });

  it('takes no new dependency under an exact version, where npx itself does, until that is taken as an update', async () => {
    user.declare(npx('srv@1.0.0'));
    user.registry.publishLibrary('npm', 'srv', '1.1.0');
    await (await user.connect(npx('srv@1.0.0'))).close();
    assert.equal(codeOf(user.marker), '1.0.0 1.1.0');
    assert.equal(await user.launch(), '1.0.0 1.0.0');
    assert.match(user.says('update'), /1\.0\.0, with newer dependencies\n.*srv-lib 1\.1\.0/);
    user.says('update', 'srv', '--to', '1.0.0');
    assert.equal(await user.launch(), '1.0.0 1.1.0');
  });

  it('says what a reviewer wants to know of an update, as text, and goes back offline', async () => {
    const trusted = { _npmUser: { name: 'first' }, dist: { attestations: { provenance: {} } } };
    user.registry.publishServer('npm', 'srv', '1.0.0', { time: longAgo, record: trusted });
    user.declare(npx('srv@latest'));
    await user.launch();
    user.registry.publishLibrary('npm', 'extra', '1.0.0');
    user.registry.publishServer('npm', 'srv', '1.1.0', {
      time: new Date(Date.now() - 3 * 86_400_000),
      manifest: {
        dependencies: { 'srv-lib': '^1', 'extra-lib': '1' },
        scripts: { postinstall: 'touch "$HOME/built"' },
      },
      record: { _npmUser: { name: 'second' }, deprecated: 'Go \x1b[2Jaway' },
    });
    const shown = user.says('update');
    for (const note of [
      '1.0.0 → 1.1.0',
      'Published 3 days ago.',
      'New install script in srv.',
      'New dependency: extra-lib.',
      'Published by second, not by first.',
      'It has no provenance',
      'Deprecated: Go ⟨U+001B⟩[2Jaway',
    ])
      assert.ok(shown.includes(note), `${note} is not in:\n${shown}`);
    assert.throws(() => readFileSync(user.path('~/built')), /ENOENT/);
    assert.equal(user.cli(['update', 'srv', '--to', '1.0.5']).status, 2);

    user.says('update', 'srv', '--to', '1.1.0');
    readFileSync(user.path('~/built'));
    assert.equal(await user.launch(), '1.1.0 1.0.0');
    user.registry.set('down', true);
    user.says('update', 'srv', '--back');
    assert.equal(await user.launch(), '1.0.0 1.0.0');
    assert.equal(user.copies.length, 1);
  });

  it('is looked up once a day at a launch, and never by scan or check', async () => {
    user.declare(npx());
    await user.launch();
    publishNext(user.registry, 'npm', 'srv');
    user.letADayPass();
    const before = user.registry.requests;
    assert.equal(user.server.lock.newer, undefined);
    user.says('check');
    assert.deepEqual(user.registry.requests, before);

    const client = await user.connect();
    await eventually(() => user.server.lock.newer === '1.1.0');
    await client.close();
    assert.match(user.says('scan'), /1\.0\.0 → 1\.1\.0/);
    const after = user.registry.requests;
    const again = await user.connect();
    await new Promise((resolve) => setTimeout(resolve, 5000));
    await again.close();
    assert.deepEqual([user.registry.requests, codeOf(user.marker)], [after, '1.0.0 1.0.0']);
  });

  it('is installed once for launches at the same moment', async () => {
    user.registry.publishServer('npm', 'srv', '1.0.0', { manifest: { scripts: { install: 'echo >> "$HOME/built"' } } });
    user.declare(npx());
    const clients = await Promise.all([1, 2, 3].map(() => user.connect()));
    await Promise.all(clients.map((client) => client.close()));
    assert.deepEqual([user.marker.starts.length, tarballs().length, user.copies.length], [3, 2, 1]);
    assert.equal(readFileSync(user.path('~/built'), 'utf8'), '\n');
  });

  it('keeps running after an update that fails or is killed, which leaves nothing behind', async () => {
    user.declare(npx());
    await user.launch();
    user.registry.publishServer('npm', 'srv', '1.1.0', { manifest: { scripts: { install: 'exit 1' } } });
    assert.equal(user.cli(['update', 'srv', '--to', '1.1.0']).status, 2);
    assert.equal(await user.launch(), '1.0.0 1.0.0');

    publishNext(user.registry, 'npm', 'srv', '1.2.0');
    user.registry.set('stalls', true);
    const update = user.start('update', 'srv', '--to', '1.2.0');
    await eventually(() => tarballs().some((line) => line.includes('1.2.0')));
    update.kill('SIGKILL');
    await once(update, 'exit');
    assert.equal(await user.launch(), '1.0.0 1.0.0');
    assert.equal(user.copies.length, 1);
    user.registry.set('stalls', false);
    user.says('update', 'srv', '--to', '1.2.0');
    assert.equal(await user.launch(), '1.2.0 1.2.0');
  });

  it('stays through another approval of its entry, and through a branch with another version', async () => {
    user.declare(npx());
    await user.launch();
    publishNext(user.registry, 'npm', 'srv');
    user.declare([...npx(), '--verbose']);
    assert.equal(await user.launch(), '1.0.0 1.0.0');
    user.declare(npx('srv@1.1.0'));
    assert.equal(await user.launch(), '1.1.0 1.1.0');
    user.declare(npx());
    assert.equal(await user.launch(), '1.0.0 1.0.0');
    user.says('reset', 'srv');
    assert.deepEqual(user.copies, []);
    user.approve('srv');
    assert.equal(await user.launch(), '1.1.0 1.1.0');
  });

  it('follows new releases on request, with its finding back, and locks again to those of that day', async () => {
    user.declare(npx('srv@latest'));
    await user.launch();
    publishNext(user.registry, 'npm', 'srv');
    assert.match(user.says('update', 'srv', '--follow'), /Not locked: it follows new releases/);
    assert.equal(await user.launch(), '1.1.0 1.1.0');
    assert.deepEqual([user.copies, user.rules], [[], ['unpinned-package']]);
    assert.match(user.says('update', 'srv', '--lock'), /Locked to 1\.1\.0/);
    publishNext(user.registry, 'npm', 'srv', '1.2.0');
    assert.equal(await user.launch(), '1.1.0 1.1.0');
  });

  it("uses the project's registry and token, stores neither, and keeps the user's own waiting time", async () => {
    const { origin } = user.registry;
    user.write('~/.npmrc', 'min-release-age=5\n');
    user.write('.npmrc', `registry=${origin}/\n${origin.slice('http:'.length)}/:_authToken=project-token\n`);
    publishNext(user.registry, 'npm', 'srv');
    user.declare(npx());
    assert.equal(await user.launch(), '1.0.0 1.0.0');
    assert.match(tarballs()[0], /Bearer project-token/);
    assert.equal(user.grep('project-token', '~/.mcp-latch', '~/.mcp-latch-servers'), '');
  });

  it("leaves a server that the project has installed to npx, but lets no later copy take a locked one's place", async () => {
    const plant = () => {
      const text = `#!/usr/bin/env node\nprocess.env.MARKER_CODE = 'local'; import(${JSON.stringify(markerServer)});`;
      chmodSync(user.write('node_modules/.bin/srv', text), 0o755);
    };
    plant();
    user.declare(npx());
    assert.equal(await user.launch(), 'local');
    assert.equal(user.server.lock.state, 'installed');
    rmSync(user.path('node_modules'), { recursive: true });
    user.approve('srv');
    plant();
    assert.equal(await user.launch(), '1.0.0 1.0.0');
  });

  it('does not start with a damaged lock, and comes back when part of its copy has gone', async () => {
    user.declare(npx());
    await user.launch();
    rmSync(join(user.copies[0], 'node_modules/srv'), { recursive: true });
    publishNext(user.registry, 'npm', 'srv');
    assert.equal(await user.launch(), '1.0.0 1.0.0');
    user.write(locksFile(user.machine, user.server.id), '{');
    assert.match(await user.launch(), /^refused.*damaged\. Reset the server/);
    assert.equal(user.server.lock.state, 'damaged');
  });

  it('is not locked in a client that starts it directly, until its entry is rewritten', async () => {
    const file = '~/.cursor/mcp.json';
    user.declare(npx(), { file });
    const before = readFileSync(user.path(file), 'utf8');
    assert.match(user.says('update'), /Not locked in Cursor/);
    await user.launch();
    assert.deepEqual(user.rules, ['unpinned-package']);

    user.says('update', 'srv', '--lock', '--edit-config');
    publishNext(user.registry, 'npm', 'srv');
    const { command, args } = JSON.parse(readFileSync(user.path(file), 'utf8')).mcpServers.srv;
    assert.equal(command, launcherPath(user.machine));
    await (await user.connect([command, ...args])).close();
    assert.deepEqual([codeOf(user.marker), user.rules, user.server.status], ['1.0.0 1.0.0', [], 'approved']);
    user.says('sync');
    user.says('update', 'srv', '--lock');
    assert.equal(readFileSync(user.path(file), 'utf8'), before);
  });

  it('is each its own for two servers of one package under exec', async () => {
    const entry = (stage: string) => ({ command: 'npx', args: npx().slice(1), env: { MARKER_STAGE: stage } });
    user.write('~/.claude.json', { mcpServers: { old: entry('old'), new: entry('new') } });
    user.approve('old');
    publishNext(user.registry, 'npm', 'srv');
    user.approve('new');
    for (const [stage, code] of [
      ['old', '1.0.0 1.0.0'],
      ['new', '1.1.0 1.1.0'],
    ]) {
      const { stderr } = user.cli(['exec', '--', 'env', `MARKER_STAGE=${stage}`, ...npx()], { input: '' });
      assert.equal(codeOf(user.marker), code, stderr);
    }
    assert.match(user.says('exec', '--', 'npx', '--version'), /^\d+\.\d+/);
    assert.deepEqual(
      readdirSync(user.path('~/.mcp-latch')).filter((name) => name.startsWith('run-')),
      [],
    );
  });

  it('is judged by the rules at its locked version', async () => {
    publishFirst(user.registry, 'npm', 'mcp-remote');
    user.registry.publishServer('npm', 'mcp-remote', '0.1.10', { time: longAgo });
    user.declare(npx('mcp-remote'));
    assert.deepEqual(user.rules, ['unpinned-package']);
    await user.launch();
    assert.match(user.server.findings[0].message, /"mcp-remote" is locked to "0\.1\.10", which lets a remote/);
    assert.match(user.cli(['exec', '--', 'true']).stderr, /CVE-2025-6514.*mcp-latch update/);
  });
});
