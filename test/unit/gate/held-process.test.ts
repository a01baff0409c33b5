import assert from 'node:assert/strict';
import { ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { HeldProcess } from '../../../src/blocking/gate/held-process';

function starting(...args: string[]) {
  return (real) => real.spawn({ file: args[0], args, envPairs: [], stdio: 'pipe' });
}

describe('a held process', () => {
  it('passes on what was written to it while it was held, and its exit code', async () => {
    const child = new ChildProcess();
    const held = new HeldProcess(child);
    child.stdin.write('early');
    held.release(starting(process.execPath, '-e', 'process.stdin.pipe(process.stdout); process.exitCode = 3'));
    child.stdin.end(' late');
    assert.deepEqual(await Promise.all([text(child.stdout), once(child, 'exit')]), ['early late', [3, null]]);
  });

  it('reports a missing program as the editor expects', async () => {
    const child = new ChildProcess();
    new HeldProcess(child).release(starting('no-such-program'));
    assert.equal((await once(child, 'error'))[0].code, 'ENOENT');
  });

  it('is refused as a server that ran and failed', () => {
    const child = new ChildProcess();
    const events = [];
    for (const event of ['spawn', 'error', 'exit']) child.on(event, (detail) => events.push([event, String(detail)]));
    new HeldProcess(child).refuse('denied');
    assert.deepEqual(events, [
      ['spawn', 'undefined'],
      ['error', 'Error: denied'],
      ['exit', '1'],
    ]);
  });

  it('starts nothing once the editor has given up', async () => {
    const child = new ChildProcess();
    const held = new HeldProcess(child);
    child.stdin.end();
    await once(child, 'exit');
    held.release(() => assert.fail('It started.'));
    assert(held.signal.aborted);
  });
});
