import assert from 'node:assert/strict';
import { launcherPath, unwrapEntry, wrapEntry } from '../../../src/config/wrapper';

const machine = { platform: 'linux', home: '/home/u', env: {}, name: 'pc' } as const;
const launcher = launcherPath(machine);
const remote = { type: 'http', url: 'https://example.com/mcp', headers: { 'X-Key': 'a: ${KEY}' }, timeout: 5 };

describe('the wrapper', () => {
  it('comes off again, in each spelling, and goes on only once', () => {
    for (const entry of [
      { command: 'npx', args: ['-y', 'server', '--'], env: { A: '1' } },
      { type: 'local', command: ['uvx', 'server'] },
      { transport: { type: 'stdio', command: 'node', args: ['a.js'] } },
      { url: 'https://example.com/mcp' },
      { url: 'https://example.com/mcp', http_headers: { A: '1', B: '' } },
      remote,
    ]) {
      const wrapped = wrapEntry(machine, 'id', entry);
      assert.ok(JSON.stringify(wrapped).includes(launcher));
      assert.deepEqual(unwrapEntry(machine, wrapped), { entry, id: 'id' });
      assert.deepEqual(wrapEntry(machine, 'id', wrapped), wrapped);
    }
  });

  it('is not a look-alike', () => {
    const args = ['run', 'id', '--', 'node'];
    for (const entry of [
      ...['mcp-latch', './.mcp-latch/bin/mcp-latch', `${launcher}2`, '/home/v/.mcp-latch/bin/mcp-latch'].map(
        (command) => ({ command, args }),
      ),
      ...[args.slice(0, 3), ['exec', ...args.slice(1)]].map((other) => ({
        command: launcher,
        args: other,
      })),
    ]) {
      assert.equal(unwrapEntry(machine, entry), undefined);
    }
  });

  it('hides no variable that was added to a wrapped remote entry', () => {
    const wrapped = wrapEntry(machine, 'id', remote);
    assert.equal(
      unwrapEntry(machine, { ...wrapped, env: { ...wrapped.env, LD_PRELOAD: 'x.so' } }).entry.env.LD_PRELOAD,
      'x.so',
    );
  });
});
