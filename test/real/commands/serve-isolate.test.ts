import assert from 'node:assert/strict';
import { Scratch } from '../../support/scratch';
import { Agent } from '../../support/serve';

describe('a program run by serve', function () {
  this.timeout(120_000);
  const agent = new Agent();
  before(() => agent.connect(new Scratch()));
  after(() => agent.close());

  it('returns its value and console output', async () => {
    const result = await agent.run('console.log("a", 1, { b: [2] }); console.error(new Error("c")); return { d: 1 }');
    assert.deepEqual(result, { isError: false, text: '{"d":1}', console: 'Console:\na 1 {"b":[2]}\nError: c' });
  });

  it('returns text unchanged, and values that JSON would lose', async () => {
    assert.equal(await agent.value('return "a\\0é😀\\ud800\\n"'), 'a\0é😀\ud800\n');
    assert.equal(await agent.value('return "a\0é😀"'), 'a\0é😀');
    assert.equal(await agent.value('return [new Map([["a", 1n]]), new Set([2])]'), '[{"a":"1"},[2]]');
    assert.equal(await agent.value('// nothing'), 'undefined');
  });

  it('names the line of an error, and keeps what was logged before it', async () => {
    const { text, console } = await agent.run('console.log("before");\n\nnull.x');
    assert.match(text, /^TypeError: .*\(line 3\)$/);
    assert.equal(console, 'Console:\nbefore');
    await agent.fails('\nreturn (;', /^SyntaxError: .*\(line 2\)$/);
    await agent.fails('throw { code: 7 }', /^\{"code":7\}$/);
  });

  it('explains a value that cannot be returned', async () => {
    await agent.fails('const a = {}; a.a = a; return a', /circular/);
    await agent.fails('return [Promise.resolve(1)]', /await missing/);
    await agent.fails('await new Promise(() => {})', /nothing can settle/);
  });

  it('can sleep, and leaves no timer to a later program', async () => {
    const code = `const seen = []; clearTimeout(setTimeout(() => seen.push('cleared')));
      setTimeout(() => console.log('late'), 100); await new Promise((done) => setTimeout(done, 5)); return seen`;
    assert.equal(await agent.value(code), '[]');
    assert.equal((await agent.run('await new Promise((done) => setTimeout(done, 200))')).console, undefined);
  });

  it('has no file system, process, environment or modules', async () => {
    const names = ['process', 'require', 'module', 'Buffer', 'std', 'os', 'WebAssembly', 'scriptArgs'];
    const present = `return ${JSON.stringify(names)}.filter((name) => name in console.log.constructor('return this')())`;
    assert.equal(await agent.value(present), '[]');
    for (const name of ['node:fs', 'std', 'os', './serve.js'])
      await agent.fails(`await import('${name}')`, /could not load/);
  });

  it('finds nothing of the last one', async () => {
    await agent.value('globalThis.left = 1; Object.prototype.bent = 1; Symbol.for("s"); console.log = null');
    assert.equal(
      await agent.value('return [typeof left, typeof {}.bent, typeof console.log]'),
      '["undefined","undefined","function"]',
    );
  });

  it('may use most of its memory, and cannot catch running out of it', async () => {
    const hold = (mb: number) =>
      `const held = []; while (held.length < ${mb}) held.push(new Uint8Array(2 ** 20).fill(1));`;
    assert.equal(await agent.value(`${hold(110)} await null; return held.length`), '110');
    await agent.fails(`try { ${hold(129)} } catch {} return 'went on'`, /out of memory at its limit of 128 MB/);
    await agent.fails('const a = []; for (;;) a.push({ a: [a.length] })', /out of memory at its limit of 128 MB/);
    await agent.fails('new ArrayBuffer(2 ** 31 - 1)', /out of memory at its limit of 128 MB/);
  });

  it('ends deep recursion, in code and in data', async () => {
    assert.equal(await agent.value('const sum = (n) => n && n + sum(n - 1); return sum(2000)'), '2001000');
    await agent.fails('const f = () => f() + 1; f()', /stack overflow/);
    await agent.fails('JSON.parse("[".repeat(1e6))', /stack overflow/);
    await agent.fails('eval("(".repeat(1e6))', /stack overflow/);
  });

  it('is bounded in code, result, error, console output and timers', async () => {
    await agent.fails(' '.repeat(256 * 1024 + 1), /code of 257 KB is past the limit of 256 KB/);
    assert.equal((await agent.value('return "x".repeat(256 * 1024)')).length, 256 * 1024);
    await agent.fails('return "é".repeat(2 ** 20)', /result of 2 MB is past the limit of 256 KB/);
    await agent.fails('throw "x".repeat(1e6)', /^x{4000}…$/);
    await agent.fails('for (;;) setTimeout(() => {}, 1e6)', /more than 10000 timers/);
    await agent.fails('await tools.a.b({ c: "x".repeat(5e6) })', /call of 4.8 MB is past the limit of 4 MB/);
    const { text, console } = await agent.run('for (let i = 0; i < 2e4; i++) console.log("line", i); return 1');
    assert.equal(text, '1');
    assert.match(console, /cut at 64 KB\.\]$/);
    assert.ok(console.length < 65 * 1024);
  });

  it('does not hold up others, and ends when the client cancels it', async () => {
    const cancel = new AbortController();
    const stuck = ['for (;;);', '/(a+)+$/.test("a".repeat(99) + "b")', 'for (;;) await null'].map((code) =>
      agent.run(code, { signal: cancel.signal }).then(
        () => 'ended',
        () => 'cancelled',
      ),
    );
    assert.equal(await agent.value('return 1'), '1');
    const sleep = () => agent.run('await new Promise((done) => setTimeout(done, 1e6))', { signal: cancel.signal });
    const sleepers = Promise.allSettled(Array.from({ length: 5 }, sleep));
    assert.match((await agent.run('return 1')).text, /8 programs are already running/);
    cancel.abort();
    assert.deepEqual(await Promise.all(stuck), ['cancelled', 'cancelled', 'cancelled']);
    await sleepers;
    const eight = Array.from({ length: 8 }, (_, index) => String(index));
    assert.deepEqual(await Promise.all(eight.map((n) => agent.value(`return ${n}`))), eight);
  });

  it('cannot pass for ended while it still runs', async () => {
    const cancel = new AbortController();
    const code = 'Promise.prototype.then = (succeed) => { succeed("early"); for (;;); }';
    const first = agent.run(code, { signal: cancel.signal });
    for (const n of ['1', '2', '3']) assert.equal(await agent.value(`return ${n}`), n);
    cancel.abort();
    await assert.rejects(first);
  });

  it('is told how a server gets offered when there is none', async () => {
    assert.match(await agent.search(), /No server is offered.*--offer/);
    await agent.fails('await tools.github.search({})', /"github" is not among.*--offer/);
  });

  it('is refused when it is no text', async () => {
    const { isError, text } = await agent.call('run_code', { code: 7 });
    assert.equal(isError, true);
    assert.match(text, /code/);
  });
});
