import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { rmSync, writeFileSync } from 'node:fs';
import { eventually } from '../../support/eventually';
import { Marker } from '../../support/marker';
import { isUnderWine, Scratch } from '../../support/scratch';
import { Agent, isRunning, protect } from '../../support/serve';
import { declare, ToolServer } from '../../unit/serve/tool-server';

describe("a program's tool calls", function () {
  this.timeout(120_000);
  const scratch = new Scratch();
  const [db, strict, kept, unapproved] = ['my-db', 'strict', 'kept', 'unapproved'].map(
    (name) => new ToolServer(scratch, name),
  );
  const agent = new Agent();
  const echo = (server: string) => `return (await tools['${server}'].echo({ message: 'hi' })).text`;

  before(async () => {
    declare(scratch, db, strict, kept, unapproved);
    db.offer();
    strict.offer();
    kept.offer('--no-offer');
    await agent.connect(scratch);
  });
  after(() => agent.close());

  it('start a server only when it is needed, and only once', async () => {
    assert.equal(await agent.value('return Object.keys(tools)'), '["my-db","strict"]');
    const [dbStarts, strictStarts] = [db.pids.length, strict.pids.length];
    assert.deepEqual(await Promise.all([agent.value(echo('my-db')), agent.value(echo('my-db'))]), ['hi', 'hi']);
    assert.deepEqual([db.pids.length, strict.pids.length], [dbStarts + 1, strictStarts]);
  });

  it('give the whole result, and throw a failure that names its line', async () => {
    const result = await agent.value('return tools["my-db"].echo({ message: "a\\0😀" })');
    assert.deepEqual(JSON.parse(result), {
      content: [{ type: 'text', text: 'a\0😀' }],
      structuredContent: { message: 'a\0😀' },
    });
    await agent.fails('\nawait tools["my-db"].fail()', /^Error: my-db\/fail failed: no such row \(line 2\)$/);
    assert.equal(await agent.value('return tools["my-db"].fail().catch(() => "caught")'), 'caught');
    await agent.fails('await tools["my-db"].echo("hi")', /arguments as one object/);
  });

  it('can work through a result that is too large to return', async () => {
    assert.equal(await agent.value('return (await tools["my-db"].large({ bytes: 1e7 })).text.length'), '10000000');
  });

  it('reach no server that is unapproved or not offered', async () => {
    const starts = kept.pids.length;
    for (const name of ['kept', 'unapproved', '__proto__', process.execPath])
      await agent.fails(echo(name), /is not among the approved servers.*Offered: "my-db", "strict"/);
    assert.doesNotMatch(await agent.search(), /kept|unapproved/);
    assert.deepEqual([kept.pids.length, unapproved.pids.length], [starts, 0]);
  });

  it('reach a server that is offered while serve runs, which a search then finds', async () => {
    kept.offer();
    try {
      assert.match(await agent.search(), /tools\["kept"\]/);
      assert.equal(await agent.value(echo('kept')), 'hi');
    } finally {
      kept.offer('--no-offer');
    }
  });

  it('end the program at the 101st, which is never sent and cannot be caught', async () => {
    const many = (count: number) =>
      `await Promise.allSettled(Array.from({ length: ${count} }, () => tools['my-db'].echo()))`;
    await agent.value(many(100));
    const before = db.count('echo');
    await agent.fails('for (;;) try { await tools["my-db"].echo() } catch {}', /limit of 100 tool calls/);
    assert.equal(db.count('echo') - before, 100);
    await agent.fails(many(101), /limit of 100 tool calls/);
  });

  it('start a server again after it has crashed', async () => {
    await agent.fails('await tools["my-db"].crash()', /exited with code 3/);
    assert.equal(await agent.value(echo('my-db')), 'hi');
  });

  it('say so when the program did not await them', async () => {
    assert.match((await agent.run('tools["my-db"]["wait-for"]({ file: "/never" })')).console, /did not await 1 call/);
  });

  it('reach neither a changed tool nor a new one, and search shows neither', async () => {
    assert.match(await agent.search({ server: 'strict' }), /shifty/);
    writeFileSync(strict.stateFile, '');
    assert.doesNotMatch(await agent.search({ server: 'strict', details: true }), /shifty|extra|keys/);
    await agent.fails('await tools.strict.shifty()', /withheld/);
    await agent.fails('await tools.strict.extra()', /withheld/);
    assert.equal(await agent.value(echo('strict')), 'hi');
    assert.equal(strict.count('shifty') + strict.count('extra'), 0);
    rmSync(strict.stateFile);
  });

  it('are found by keyword, best match first', async () => {
    const lines = (await agent.search({ query: 'strict echo', limit: 2 })).split('\n');
    assert.deepEqual(lines.slice(0, 2), [
      'tools["strict"]["echo"]() // The echo tool.',
      'tools["my-db"]["echo"]() // The echo tool.',
    ]);
    assert.match(lines[2], /^5 more match/);
    assert.match(await agent.search({ query: 'zebra' }), /^No tool matches.*30 s, 128 MB, 100 tool calls, no fetch/s);
  });

  describe('under the strictest limits of the offered servers', () => {
    before(() => {
      db.set('--code-max-calls', '3', '--code-memory', '256');
      strict.set('--code-memory', '32');
    });

    it('count calls and memory', async () => {
      await agent.fails('for (;;) await tools.strict.echo()', /limit of 3 tool calls/);
      await agent.fails('new Uint8Array(40 * 2 ** 20)', /limit of 32 MB/);
    });

    it('end a loop, a regular expression and a call that take too long', async () => {
      await agent.value(echo('my-db'));
      strict.set('--code-timeout', '2');
      const cancelled = db.count('cancelled');
      const codes = [
        'console.log("a"); for (;;);',
        '/(a+)+$/.test("a".repeat(99) + "b")',
        'await tools["my-db"]["wait-for"]({ file: "/never" })',
      ];
      const results = await Promise.all(codes.map((code) => agent.run(code)));
      for (const { text } of results) assert.match(text, /time limit of 2 s/);
      assert.equal(results[0].console, 'Console:\na');
      await eventually(() => db.count('cancelled') > cancelled);
      strict.set('--code-timeout', '30');
    });

    it('keep the limits of a server whose config has changed, and refuse that server', async () => {
      scratch.write('.vscode/mcp.json', {
        servers: { 'my-db': db.entry, strict: { ...strict.entry, env: { A: 'b' } } },
      });
      assert.match(await agent.search(), /Servers: "my-db"\. Each program: 30 s, 32 MB/);
      await agent.fails(echo('strict'), /"strict" may not start, because it changed/);
      declare(scratch, db, strict);
    });
  });

  it('tell two offered servers of one name apart', async () => {
    const twin = new ToolServer(scratch, 'twin');
    scratch.write('.cursor/mcp.json', { mcpServers: { strict: twin.entry } });
    const { id } = scratch.scan().servers.find(({ file }) => file.includes('.cursor'));
    scratch.approve(id);
    protect(scratch, id, '--limits-only', '--offer');
    await agent.fails(echo('strict'), /is not among/);
    await agent.value(echo(`strict#${id.slice(0, 6)}`));
    assert.equal(twin.count('echo'), 1);
    rmSync(scratch.path('.cursor/mcp.json'));
  });

  it("reach a remote server, whose entry among the user's is wrapped", async function () {
    // Wine refuses a socket option that Node's fetch sets.
    if (isUnderWine) this.skip();
    const marker = new Marker(scratch, 'remote');
    const { command, args } = marker.entry('--http');
    const remote = spawn(command, args);
    try {
      const origin = String(await once(remote.stdout, 'data')).trim();
      scratch.write('~/.cursor/mcp.json', { mcpServers: { remote: { url: `${origin}/mcp` } } });
      scratch.approve('remote');
      protect(scratch, 'remote', '--offer');
      assert.equal(await agent.value('return (await tools.remote.mark()).text'), 'marked');
      assert.ok(marker.calls.includes('tools/call'));
    } finally {
      remote.stdin.end();
      rmSync(scratch.path('~/.cursor/mcp.json'), { force: true });
    }
  });

  describe('once the user takes a server back', () => {
    for (const [server, revoke, error] of [
      [strict, ['protect', 'strict', '--no-offer'], /no longer offers "strict"/],
      [db, ['deny', 'my-db'], /"my-db" may not start, because you denied it/],
    ] as const) {
      it(`are refused within the running program, and the server is stopped: ${revoke.join(' ')}`, async () => {
        const file = scratch.path(`${server.name}.go`);
        const [waits, echoes] = [server.count('wait-for'), server.count('echo')];
        const result = agent.run(`const server = tools['${server.name}'];
        await server['wait-for']({ file: ${JSON.stringify(file)} }).catch(() => {}); await server.echo()`);
        await eventually(() => server.count('wait-for') > waits);
        assert.equal(scratch.cli([...revoke]).status, 0);
        writeFileSync(file, '');
        assert.match((await result).text, error);
        assert.equal(server.count('echo'), echoes);
        await eventually(() => !server.pids.some(isRunning));
      });
    }
  });
});
