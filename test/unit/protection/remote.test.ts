import assert from 'node:assert/strict';
import { once } from 'node:events';
import { PassThrough } from 'node:stream';
import { createMcpHandler, McpServer } from '@modelcontextprotocol/server';
import * as z from 'zod';
import { defaultProtection } from '../../../src/approval/protection';
import { listAllTools } from '../../../src/protection/relay/messages';
import { RemoteServer } from '../../../src/protection/remote/remote-server';
import { usesOAuth } from '../../../src/protection/remote/oauth';
import { openSession } from '../../../src/protection/session';
import { startGuarded } from '../../../src/protection/start';
import { trialStart } from '../../../src/protection/trial';
import { Scratch } from '../../support/scratch';

// No request leaves the process: each test brings its own `fetch`.
const url = 'https://server.test/mcp';
const serverAt = (fetch, protection = {}) => ({
  machine: new Scratch().machine,
  id: 'id',
  name: 'remote',
  file: '',
  folders: [],
  protection: { ...defaultProtection, mode: 'limits', ...protection },
  start: { url, headers: { 'x-key': 'key' }, fetch },
});
const inThisProcess = ({ start }) => new RemoteServer(start, []);

describe('a remote server', () => {
  for (const legacy of ['stateless', 'reject']) {
    it(`is pinned and called ${legacy === 'reject' ? 'without' : 'with'} a handshake`, async () => {
      let description = 'first';
      const factory = () => {
        const server = new McpServer({ name: 'remote', version: '1' });
        const inputSchema = z.object({ region: z.string().meta({ 'x-mcp-header': 'Region' }) });
        server.registerTool('where', { inputSchema }, ({ region }) => ({ content: [{ type: 'text', text: region }] }));
        server.registerTool('moving', { description }, () => ({ content: [] }));
        return server;
      };
      const handler = createMcpHandler(factory, { legacy });
      const fetch = (input, init) => handler.fetch(new Request(input, init));
      const pinned = await trialStart(serverAt(fetch), inThisProcess);
      description = 'second';

      const guarded = await startGuarded(serverAt(fetch, { pinned }), new PassThrough(), () => undefined);
      const session = await openSession(guarded, { signal: AbortSignal.timeout(30_000) });
      assert.equal(session.isModern, legacy === 'reject');
      assert.deepEqual((await session.callTool('where', { region: 'Zürich' })).content, [
        { type: 'text', text: 'Zürich' },
      ]);
      assert.match((await session.callTool('moving', {})).content[0].text, /withheld/);
      assert.deepEqual(
        (await session.listTools()).map(({ name }) => name),
        ['where'],
      );
      await session.close();
    });
  }

  it('is asked for the rest of a stream that it closed before the answer', async () => {
    const stream = (text: string) => new Response(text, { headers: { 'content-type': 'text/event-stream' } });
    const rest = { first: 'id: second\ndata:\n\n', second: 'id: third\ndata: {"id":1,"result":{"done":true}}\n\n' };
    const fetch = async (_, { method, headers }) =>
      stream(method === 'POST' ? 'id: first\nretry: 1\ndata:\n\n' : rest[headers.get('last-event-id')]);
    const server = inThisProcess(serverAt(fetch));
    server.input.write('{"id":1,"method":"tools/call"}');
    assert.deepEqual(JSON.parse((await once(server.output, 'data'))[0]), { id: 1, result: { done: true } });
    server.stop();
  });

  it('has its list followed past an empty cursor, unless that starts it over or is refused', async () => {
    const names = async (pages) =>
      (await listAllTools(async ({ cursor = 'start' }) => pages[cursor] ?? assert.fail('Invalid cursor'))).map(
        ({ name }) => name,
      );
    const start = { tools: [{ name: 'a' }], nextCursor: '' };
    assert.deepEqual(await names({ start, '': { tools: [{ name: 'b' }] } }), ['a', 'b']);
    assert.deepEqual(await names({ start, '': start }), ['a']);
    assert.deepEqual(await names({ start }), ['a']);
  });

  it('gets no redirect to carry its headers to another origin', async () => {
    const asked = new Set();
    const fetch = async (input) => (asked.add(input), Response.redirect('https://other.test/', 307));
    await assert.rejects(trialStart(serverAt(fetch), inThisProcess), /another origin/);
    assert.deepEqual([...asked], [url]);
  });

  it('is known to use OAuth by its challenge or by its metadata', async () => {
    const challenge = (scheme) => async () =>
      new Response('', { status: 401, headers: { 'www-authenticate': scheme } });
    const metadataAt = (path) => async (input) =>
      input === `https://server.test/.well-known/oauth-protected-resource${path}`
        ? Response.json({ resource: url })
        : new Response('<html>');
    const fetches = [
      challenge('Bearer realm="x"'),
      metadataAt('/mcp'),
      metadataAt(''),
      challenge('Basic'),
      metadataAt('/other'),
    ];
    assert.deepEqual(await Promise.all(fetches.map((fetch) => usesOAuth({ url, headers: {}, fetch }))), [
      true,
      true,
      true,
      false,
      false,
    ]);
  });
});
