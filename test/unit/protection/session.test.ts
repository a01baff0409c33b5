import assert from 'node:assert/strict';
import { createInterface } from 'node:readline';
import { PassThrough } from 'node:stream';
import { maxMessageBytes } from '../../../src/protection/relay/framing';
import { openSession } from '../../../src/protection/session';

/** A server that answers each method with `results[method](params)`, or stays silent where that gives nothing. */
function serverWith(results) {
  const [input, output] = [new PassThrough(), new PassThrough()];
  let stop;
  const ended = new Promise((resolve) => (stop = (reason = 'It was stopped.') => resolve({ code: 0, reason })));
  createInterface({ input }).on('line', (line) => {
    const { id, method, params } = JSON.parse(line);
    if (id === undefined) return;
    const result = results[method]?.(params);
    const error = results[method] ? undefined : { code: -32601, message: 'Method not found' };
    if (result ?? error) output.write(`${JSON.stringify({ jsonrpc: '2.0', id, result, error })}\n`);
  });
  return { input, output, ended, stop };
}

const handshake = (capabilities = { tools: {} }) => ({
  initialize: ({ protocolVersion }) => ({ protocolVersion, capabilities, serverInfo: { name: 'a', version: '1' } }),
});
const modern = { resultType: 'complete', ttlMs: 0, cacheScope: 'private' };
const discovery = {
  'server/discover': () => ({ ...modern, supportedVersions: ['2026-07-28'], capabilities: { tools: {} } }),
};
const open = (server, signal = AbortSignal.timeout(30_000)) => openSession(server, { signal });

describe('a session', () => {
  const tools = [
    { zeta: 1, name: 'a', annotations: { later: [null] }, inputSchema: { 'x-y': {}, type: 'object' } },
    { inputSchema: { type: 'object' }, name: 'b', execution: { taskSupport: 'optional', more: true } },
  ];

  for (const [isModern, greeting] of [
    [false, handshake()],
    [true, discovery],
  ]) {
    it(`keeps every byte of the tools on every page, ${isModern ? 'without' : 'with'} a handshake`, async () => {
      const page = ({ cursor }) => ({
        ...(isModern && modern),
        ...(cursor ? { tools: [tools[1]] } : { tools: [tools[0]], nextCursor: '2' }),
      });
      const session = await open(serverWith({ ...greeting, 'tools/list': page }));
      assert.equal(session.isModern, isModern);
      assert.equal(JSON.stringify(await session.listTools()), JSON.stringify(tools));
    });
  }

  it('lists nothing for a server without tools, but passes on the error of one that has some', async () => {
    assert.deepEqual(await (await open(serverWith(handshake({})))).listTools(), []);
    await assert.rejects((await open(serverWith(handshake()))).listTools(), /Method not found/);
  });

  it('accepts a handshake that names neither the server nor a known revision', async () => {
    const careless = {
      initialize: () => ({ protocolVersion: '1.0', instructions: 'Hi' }),
      'tools/list': () => ({ tools }),
    };
    const session = await open(serverWith(careless));
    assert.deepEqual([session.instructions, await session.listTools()], ['Hi', tools]);
  });

  it('hands a request for input to its caller', async () => {
    const asking = () => ({ resultType: 'input_required', requestState: 'x' });
    const session = await open(serverWith({ ...discovery, 'tools/call': asking }));
    assert.equal((await session.callTool('a', {})).resultType, 'input_required');
  });

  it('stops a server that does not answer its greeting', async () => {
    const giveUp = new AbortController();
    await assert.rejects(open(serverWith({ initialize: () => giveUp.abort() }), giveUp.signal), /no answer in time/);
    const again = new AbortController();
    const silent = serverWith({ 'server/discover': () => again.abort() });
    await assert.rejects(openSession(silent, { signal: again.signal, skipHandshake: true }), /no answer in time/);
  });

  it('stops a server for a message past the limit, and names that for open and later calls', async () => {
    const server = serverWith({ ...handshake(), 'tools/call': () => ({ text: 'x'.repeat(maxMessageBytes) }) });
    const session = await open(server);
    await assert.rejects(session.callTool('a', {}), /more than 32 MB/);
    await assert.rejects(session.listTools(), /more than 32 MB/);
  });
});
