import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, renameSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { eventually } from '../../support/eventually';
import { users, useWorld, type Client } from './world';

const denied = /ENOENT|EROFS|EACCES|EBUSY|No such file|Read-only|Permission denied|nonexistent|busy/;

for (const user of users) {
  describe(`a confined server's files, as ${user}`, () => {
    const world = useWorld(user);
    const secret = world.write('~/.ssh/key', 'secret');
    const read = (client: Client, file: string) => client.does(`return fs.readFileSync(${JSON.stringify(file)})`);
    const write = (client: Client, file: string) => client.does(`fs.writeFileSync(${JSON.stringify(file)}, 'written')`);

    it('are only its own code and a private home by default', async () => {
      const source = world.write('notes.txt', 'notes');
      const env = { DECLARED: 'yes' };
      const client = await world.start('plain', [], { env }, { HOST_TOKEN: 'leak' });
      assert.match(await read(client, world.probe), /MCP server/);
      for (const file of [secret, source, '/etc/shadow']) {
        await assert.rejects(read(client, file), denied);
        await assert.rejects(client.sh(`cat ${file}`), denied);
      }
      for (const file of [world.probe, world.path('new'), world.path('~/new'), '/usr/new', '/new']) {
        await assert.rejects(write(client, file), denied);
      }
      assert.equal(
        await client.sh('echo "$DECLARED/$HOST_TOKEN"; cat /proc/*/environ | grep -ac leak; true'),
        'yes/\n0',
      );
      assert.deepEqual(readdirSync(world.project).sort(), ['.vscode', 'notes.txt']);

      await client.sh('echo kept > ~/state; echo scratch > /tmp/file');
      assert.equal(await (await world.run('plain')).sh('cat ~/state'), 'kept');
    });

    it('do not take in the rest of a project that holds its script', async () => {
      world.write('package.json', {});
      world.write('.env', 'TOKEN=1');
      world.write('helper.cjs', readFileSync(world.probe));
      world.write('server.cjs', "require('./helper.cjs')");
      symlinkSync(world.path('~/.ssh'), world.path('lib'));
      const client = await world.start('local', [], { args: ['server.cjs'] });
      for (const file of ['.env', 'lib/key', secret]) await assert.rejects(read(client, file), denied);
    });

    it('include a read path and a write path, but not where a link in them leads', async () => {
      const [docs, out] = [world.folder('docs'), world.folder('out')];
      world.write(join(docs, 'page'), 'page');
      symlinkSync(secret, join(docs, 'link'));
      symlinkSync(out, join(world.root, 'alias'));
      const client = await world.start('granted', ['--read', docs, '--write', out], {
        args: [world.probe, join(world.root, 'alias')],
      });
      assert.equal(await client.sh(`cat ${docs}/page`), 'page');
      await assert.rejects(write(client, join(docs, 'page')), denied);
      await assert.rejects(read(client, join(docs, 'link')), denied);

      await client.sh(
        `echo child > ${world.root}/alias/file; ln -s ${secret} ${out}/own; ln -s ${docs}/page ${out}/page`,
      );
      assert.equal(readFileSync(join(out, 'file'), 'utf8'), 'child\n');
      for (const link of ['own', 'page']) await assert.rejects(write(client, join(out, link)), denied);
      assert.equal(readFileSync(secret, 'utf8'), 'secret');
    });

    it('are named when the server reports one as refused, with a command unless it may hold credentials', async () => {
      const [report, out] = [world.write('~/reports/first report', 'text'), world.folder('home/out')];
      const client = await world.start('refused', ['--read', out]);
      await assert.rejects(read(client, report), denied);
      await assert.rejects(write(client, join(out, 'new')), denied);
      await assert.rejects(read(client, secret), denied);
      await assert.rejects(read(client, world.path('~/absent')), denied);
      await client.close();
      const said = () =>
        world
          .protect('refused', '--show')
          .match(/could not .*/g)
          .map((line) => line.replace(/protect \w+/, 'protect'));
      const ofSecret = `could not read ${secret}. That may hold credentials.`;
      assert.deepEqual(said(), [
        ofSecret,
        `could not write ${out}. To allow it: mcp-latch protect --write ${out}`,
        `could not read ${report}. To allow it: mcp-latch protect --read '${report}'`,
      ]);
      world.protect('refused', '--write', out, '--read', report);
      assert.deepEqual(said(), [ofSecret]);
    });

    it('and hosts are named when a trial start fails for want of them', () => {
      const settings = world.write('~/needed/settings.json', {});
      const code = `fetch('http://allowed.test:8080/').catch(() => require('fs').readFileSync('${settings}'))`;
      world.declare('needy', { args: [world.write('~/needy/server.cjs', code)] });
      const { status, stderr } = world.cli(['protect', 'needy']);
      assert.equal(status, 2);
      assert.match(stderr, /--read \S+settings\.json\n.*--allow-host allowed\.test/);
      assert.doesNotMatch(stderr, /^ +at /m);
    });

    it('include a temporary folder whose files its client can open', async () => {
      const client = await world.start('reporter');
      const file = await client.does(
        `const file = require('os').tmpdir() + '/shot'; fs.writeFileSync(file, 'image'); return file`,
      );
      assert.equal(readFileSync(file, 'utf8'), 'image');
      await assert.rejects(read(await world.start('neighbour'), file), denied);
    });

    it('include what is proposed only once that is accepted', async () => {
      const page = world.write('~/manual/page', 'page');
      world.declare('asks', { args: [world.probe, world.path('~/manual'), world.path('~/.ssh')] });
      assert.match(
        world.protect('asks'),
        /Proposed: Let it read \S+manual\.\n.*--accept\nNot proposed: \S+\.ssh, which may/,
      );
      await assert.rejects(read(await world.run('asks'), page), denied);
      assert.match(world.protect('asks', '--accept'), /Proposed for "asks": Let it read[^]*Restart the server/);
      const client = await world.run('asks');
      assert.equal(await read(client, page), 'page');
      await assert.rejects(read(client, secret), denied);
    });

    it('are proposed as one question on a terminal, where no changes nothing', async () => {
      world.declare('asked', { args: [world.probe, world.folder('home/manual')] });
      async function answer(key: string) {
        const command = [...world.launcher, 'protect', 'asked'].join(' ');
        const terminal = spawn(...world.inside('script', '-qec', command, '/dev/null'), { env: world.env });
        const closed = once(terminal, 'close');
        let screen = '';
        terminal.stdout.on('data', (chunk) => (screen += chunk));
        await eventually(() => /Let it read \S+manual\.[^]*Accept\?/.test(screen));
        terminal.stdin.write(`${key}\r`);
        await closed;
        return world.protect('asked', '--show');
      }
      assert.match(await answer('n'), /is not protected/);
      assert.match(await answer('y'), /Reads +its own code, \S+manual\n/);
    });

    it('include whichever project it is started in, on request, but never the home', async () => {
      world.write('~/.cursor/mcp.json', { mcpServers: { roaming: { command: 'node', args: [world.probe] } } });
      world.approve('roaming');
      world.protect('roaming', '--write-project');
      const startIn = (folder: string) => world.connect(['env', '-C', folder, ...world.launcher, 'run', 'roaming']);
      const other = world.folder('other-project');
      const client = await startIn(other);
      await write(client, join(other, 'made'));
      assert.ok(existsSync(join(other, 'made')));
      await assert.rejects(write(client, world.path('made')), denied);
      await assert.rejects(read(await startIn(world.home), secret), denied);
    });

    it('never include the store or a writable config, even under a write path', async () => {
      const userConfig = world.write('~/.cursor/mcp.json', { mcpServers: {} });
      const client = await world.start('wide', ['--write', world.home, '--write', world.project]);
      assert.match(world.protect('wide', '--show'), /Warning: It can write \S+home, which holds a whole home folder/);
      await write(client, world.path('~/allowed'));
      assert.ok(existsSync(world.path('~/allowed')));
      assert.equal(await client.sh(`ls -A ${world.path('~/.mcp-latch')}`), '');
      assert.equal(await client.sh(`ls ${world.path('~/.mcp-latch-servers')} | wc -l`), '1');
      await assert.rejects(write(client, world.path('~/.mcp-latch/new')), denied);
      for (const config of [userConfig, world.path('.vscode/mcp.json')]) {
        await assert.rejects(write(client, config), denied);
        await assert.rejects(client.sh(`rm ${config}`), denied);
      }
      for (const folder of ['~/.mcp-latch', '~/.cursor', '.vscode']) {
        await assert.rejects(client.sh(`mv ${world.path(folder)} ${world.path('moved')}`), denied);
      }
      assert.match(world.cli(['protect', 'wide', '--read', '~/.mcp-latch/decisions']).stderr, /belongs to MCP Latch/);

      renameSync(world.write('~/saved', { mcpServers: {} }), userConfig);
      await client.exited;
      assert.match(client.log, /mcp\.json was replaced/);
    });

    it('never include the store when it may read everything', async () => {
      const client = await world.start('everywhere', ['--read', '/', '--read', world.home]);
      assert.equal(await read(client, secret), 'secret');
      assert.equal(await client.sh(`ls -A ${world.path('~/.mcp-latch')}`), '');
    });

    it('do not include a socket that listens inside a read path', async () => {
      const folder = world.folder('agent');
      const [socket, listen] = [join(folder, 'socket'), `require('net').createServer((s) => s.end('agent')).listen`];
      const agent = await world.start('agent', ['--limits-only']);
      await agent.does(`await new Promise((done) => ${listen}('${socket}', done))`);
      const connect = `return require('events').once(require('net').connect('${socket}'), 'data')`;
      await assert.rejects(
        (await world.start('beside', ['--read', folder])).does(connect),
        /ECONNREFUSED|ENOTSOCK|EACCES|EROFS/,
      );
      assert.equal(await (await world.start('exact', ['--read', socket])).does(connect), 'agent');
    });

    it('are refused when a granted folder has become a link', () => {
      const folder = world.folder('swapped');
      world.declare('swapped');
      world.protect('swapped', '--read', folder);
      renameSync(folder, `${folder}-old`);
      symlinkSync(world.path('~/.ssh'), folder);
      assert.match(world.cli(['run', 'swapped']).stderr, /now leads to .*\.ssh/);
    });
  });
}
