import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { eventually } from '../../support/eventually';
import { Scratch } from '../../support/scratch';
import { Agent } from '../../support/serve';
import { declare, ToolServer } from '../../unit/serve/tool-server';

describe("a program's fetch", function () {
  this.timeout(120_000);
  const scratch = new Scratch();
  const [a, b] = ['a', 'b'].map((name) => new ToolServer(scratch, name));
  const agent = new Agent();
  const seen: string[] = [];
  let [origin, otherOrigin, hangUps] = ['', '', 0];

  const respond: RequestListener = async (request, response) => {
    const { pathname, searchParams } = new URL(request.url!, origin);
    seen.push(pathname);
    if (pathname === '/revoke') b.set('--no-allow-localhost');
    if (pathname === '/hang') return void response.on('close', () => hangUps++);
    if (pathname === '/large') return void response.end(Buffer.alloc(8 * 2 ** 20 + 1));
    if (pathname === '/cut')
      return void response.writeHead(200, { 'content-length': 9 }).write('a', () => response.destroy());
    if (pathname === '/switch') return void response.writeHead(101, { connection: 'upgrade', upgrade: 'x' }).end();
    if (pathname === '/loop') return void response.writeHead(302, { location: '/loop' }).end();
    const location = searchParams.get('to');
    if (location) return void response.writeHead(Number(searchParams.get('status') ?? 302), { location }).end();
    const { method, headers } = request;
    response.setHeader('X-Mock', 'yes').end(JSON.stringify({ method, headers, body: await text(request) }));
  };
  const mocks = [createServer(respond), createServer(respond)];
  const received = async (url: string, options = {}) =>
    JSON.parse(await agent.value(`return (await fetch('${url}', ${JSON.stringify(options)})).json()`));

  before(async () => {
    await Promise.all(mocks.map((mock) => once(mock.listen(0, '127.0.0.1'), 'listening')));
    [origin, otherOrigin] = mocks.map((mock) => `http://127.0.0.1:${(mock.address() as AddressInfo).port}`);
    declare(scratch, a, b);
    a.offer('--allow-localhost', '--code-fetch');
    b.offer();
    await agent.connect(scratch);
  });
  after(async () => {
    await agent.close();
    for (const mock of mocks) mock.close().closeAllConnections();
  });

  it('is off until every offered server turns it on', async () => {
    await agent.fails(`await fetch('${origin}')`, /fetch is off/);
    assert.deepEqual(seen, []);
  });

  it('needs every offered server to allow the host, and tells the user of a refusal', async () => {
    b.set('--code-fetch');
    await agent.fails(`await fetch('${origin}')`, /Refused a connection to localhost.*not allowed for "b"/);
    assert.deepEqual(seen, []);
    assert.match(scratch.cli(['protect', 'b', '--show']).stdout, /Refused a connection to localhost/);
    b.set('--allow-localhost');
    const code = `const r = await fetch('${origin}/?to=/end'); return [r.ok, r.status, r.redirected, r.url, r.headers.get('X-MOCK')]`;
    assert.deepEqual(JSON.parse(await agent.value(code)), [true, 200, true, `${origin}/end`, 'yes']);
  });

  it('sends a method, headers and a body, but never another Host or length', async () => {
    const headers = { 'X-Key': 1, Host: 'other.test', 'Content-Length': '0' };
    const request = await received(origin, { method: 'delete', headers, body: 'é' });
    assert.deepEqual([request.method, request.body, request.headers['x-key']], ['DELETE', 'é', '1']);
    assert.equal(`http://${request.headers.host}`, origin);
  });

  it('follows redirects as browsers do, and keeps credentials within their origin', async () => {
    const options = { method: 'POST', body: 'b', headers: { authorization: 'key' } };
    const summary = ({ method, body, headers }) => [method, body, headers.authorization];
    assert.deepEqual(summary(await received(`${origin}/?status=307&to=/`, options)), ['POST', 'b', 'key']);
    assert.deepEqual(summary(await received(`${origin}/?to=${otherOrigin}`, options)), ['GET', '', undefined]);
    await agent.fails(`await fetch('${origin}/loop')`, /gave up after 10 redirects/);
  });

  it('takes nothing but web requests', async () => {
    const file = `file://${scratch.write('note.txt', 'private')}`;
    await agent.fails(`await fetch(${JSON.stringify(file)})`, /http or https URL/);
    await agent.fails(`await fetch('${origin}/?to=${encodeURIComponent(file)}')`, /http or https URL/);
    await agent.fails(`await fetch('${origin}', { method: 'CONNECT' })`, /one of these methods/);
    await agent.fails(`await fetch('${origin}', { method: 'POST', body: {} })`, /body as a string/);
    await agent.fails(`await fetch('${origin}', { headers: { a: 'b\\r\\nc: d' } })`, /Invalid character/);
  });

  it('fails on a response that is too large, cut short or no response', async () => {
    await agent.fails(`await fetch('${origin}/large')`, /past the limit of 8 MB/);
    await agent.fails(`await fetch('${origin}/cut')`, /aborted/);
    await agent.fails(`await fetch('${origin}/switch')`, /closed without a response/);
  });

  it('is counted, and hung up when its program ends', async () => {
    await agent.fails(`for (;;) await fetch('${origin}')`, /limit of 100 fetch calls/);
    const cancel = new AbortController();
    const program = agent.run(`await fetch('${origin}/hang')`, { signal: cancel.signal });
    await eventually(() => seen.includes('/hang'));
    cancel.abort();
    await assert.rejects(program);
    await eventually(() => hangUps === 1);
  });

  it('asks the allowlist again at each redirect', async () => {
    await agent.fails(`await fetch('${origin}/revoke?to=${otherOrigin}/target')`, /Refused a connection to localhost/);
    assert.equal(seen.at(-1), '/revoke');
  });
});
