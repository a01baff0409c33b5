import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { eventually, eventuallyPasses } from '../../support/eventually';
import { Client, processesWith, users, useWorld } from './world';

const hold = (mb: number) =>
  `globalThis.held = Buffer.alloc(${mb} * 2 ** 20, 1); await new Promise((r) => setTimeout(r, 1500))`;

for (const user of users) {
  for (const mode of [[], ['--limits-only']]) {
    describe(`a server's limits ${mode.length > 0 ? 'without' : 'in'} a sandbox, as ${user}`, () => {
      const world = useWorld(user);
      before(() => {
        world.declare('probe');
        world.protect('probe', '--memory', '200', ...mode);
      });

      /** Makes the server deaf to every polite request to end, and gives it a child. Returns what marks the child. */
      async function entrench(client: Client) {
        const child = `sleep 600.${randomInt(1e9)}`;
        await client.does(
          `process.on('SIGTERM', () => {}); setInterval(() => {}, 1000); sh('${child} >/dev/null 2>&1 &')`,
        );
        await eventually(() => processesWith(child).length === 1);
        return child;
      }
      const isGone = (child: string) =>
        eventuallyPasses(() => assert.deepEqual([...processesWith(child), ...processesWith(world.probe)], []));

      it('count the memory of all its processes together', async () => {
        const client = await world.run('probe');
        await client.does(hold(80));
        const child = `require('child_process').spawn('node', ['--input-type=module', '-e', '${hold(120)}; setInterval(() => {}, 1000)']); await new Promise(() => {})`;
        await assert.rejects(client.does(child), /memory limit of 200 MB/);
        assert.deepEqual(await client.exited, [1, null]);
        assert.match(world.protect('probe', '--show'), /memory limit of 200 MB/);
      });

      if (mode.length === 0) {
        it('count files that are held in memory', async () => {
          const client = await world.run('probe');
          await assert.rejects(client.sh('head -c 250M /dev/zero > /tmp/large; sleep 60'), /memory limit/);
        });
      }

      it('leave no process when the client closes its end', async () => {
        const client = await world.run('probe');
        const child = await entrench(client);
        await client.close();
        await isGone(child);
      });

      it('leave no process when the launcher is killed', async () => {
        const client = await world.run('probe');
        const child = await entrench(client);
        client.child.kill('SIGKILL');
        await isGone(child);
      });

      it('leave no process when the client is killed and its pipe stays open', async () => {
        const client = await world.connect(['sh', '-c', '"$@"; true', 'client', ...world.launcher, 'run', 'probe']);
        // Another holder of the client's end of the pipe.
        const holder = spawn('sleep', ['600'], { stdio: ['ignore', client.child.stdin, 'ignore'] });
        try {
          const child = await entrench(client);
          client.child.kill('SIGKILL');
          await isGone(child);
        } finally {
          holder.kill();
          await once(holder, 'exit');
        }
      });
    });
  }
}
