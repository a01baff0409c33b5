import assert from 'node:assert/strict';
import { PassThrough } from 'node:stream';
import { setImmediate as turn } from 'node:timers/promises';
import fc from 'fast-check';
import { defaultProtection } from '../../../src/approval/protection';
import { treeInTable } from '../../../src/protection/process/tree';
import { maxMessageBytes, splitLines } from '../../../src/protection/relay/framing';
import { relay } from '../../../src/protection/relay/relay';
import { eventually } from '../../support/eventually';

function relayed() {
  const client = { input: new PassThrough(), output: new PassThrough(), log: new PassThrough() };
  let end;
  const ended = new Promise((resolve) => (end = resolve));
  const server = {
    input: new PassThrough(),
    output: new PassThrough(),
    ended,
    stop: (reason) => end({ code: 1, reason }),
  };
  const start = { url: 'http://localhost/', headers: {} };
  return { client, server, done: relay(client, server, { protection: defaultProtection, start }, () => undefined) };
}

describe('framing', () => {
  it('gives the same lines wherever the chunks are cut', () => {
    const line = fc.string({ unit: 'binary' }).map((text) => text.replaceAll('\n', ''));
    const property = fc.property(fc.array(line), fc.integer({ min: 1, max: 9 }), (lines, size) => {
      const [bytes, seen] = [Buffer.from(lines.map((text) => `${text}\n`).join('')), []];
      const take = splitLines((text) => seen.push(text), assert.fail);
      for (let start = 0; start < bytes.length; start += size) take(bytes.subarray(start, start + size));
      assert.deepEqual(seen, lines);
    });
    fc.assert(property, { seed: 1 });
  });

  it('skips a line past the limit, says so once, and goes on', () => {
    const seen = [];
    const take = splitLines(
      (text) => seen.push(text),
      () => seen.push('overflow'),
    );
    for (const chunk of [Buffer.alloc(maxMessageBytes), Buffer.from('x'), Buffer.from('x\nnext\n')]) take(chunk);
    assert.deepEqual(seen, ['overflow', 'next']);
  });
});

describe('the relay', () => {
  it('stops reading a server while its client does not read, and loses nothing', async () => {
    const { client, server } = relayed();
    const line = `${JSON.stringify({ method: 'notifications/message', params: 'x'.repeat(10_000) })}\n`;
    for (let count = 0; count < 500; count++) server.output.write(line);
    await turn();
    assert.ok(client.output.writableLength + client.output.readableLength < 30 * line.length);
    let received = 0;
    client.output.on('data', (chunk) => (received += chunk.length));
    await eventually(() => received === 500 * line.length);
  });

  it('stops a server that sends an endless message, and answers what was open', async () => {
    const { client, server, done } = relayed();
    client.input.write('{"id":1,"method":"ping"}\n');
    await turn();
    server.output.write(Buffer.alloc(maxMessageBytes + 1));
    await done;
    assert.match(JSON.parse(client.output.read()).error.message, /more than 32 MB/);
  });

  it('stops a server whose tool is nested too deeply to check', async () => {
    const { client, server, done } = relayed();
    client.input.write('{"id":1,"method":"tools/list"}\n');
    await turn();
    server.output.write(`{"id":1,"result":{"tools":[{"x":${'['.repeat(50_000)}${']'.repeat(50_000)}}]}}\n`);
    assert.match((await done).reason, /could not be checked/);
  });
});

describe('a process table', () => {
  it('gives the descendants of one process and their memory', () => {
    assert.deepEqual(treeInTable(' 9 7 1\n 5 1 100\n 7 5 20\r\n 8 1 999\n', 5), { pids: [5, 7, 9], bytes: 121 * 1024 });
  });

  it('leaves out an older orphan whose parent had the same id, as happens on Windows', () => {
    const table = '5 1 100 2000\r\n7 5 20 2001\r\n8 5 999 1500\r\n9 8 1 2500\r\n';
    assert.deepEqual(treeInTable(table, 5).pids, [5, 7]);
    assert.deepEqual(treeInTable(table, 1).pids, [1]);
  });
});
