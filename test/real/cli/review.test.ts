import assert from 'node:assert/strict';
import { cliPath, Scratch } from '../../support/scratch';
import { Terminal } from '../../support/terminal';

describe('on a terminal', () => {
  let scratch, terminal;
  const declare = (servers, file = '.mcp.json') => scratch.write(file, { mcpServers: servers });
  const node = (...args) => ({ command: 'node', args });
  const statuses = (...folder) => scratch.scan(...folder).servers.map(({ status }) => status);

  function run(args) {
    terminal = new Terminal(`exec '${process.execPath}' '${cliPath}' ${args}`, {
      cwd: scratch.project,
      env: scratch.env,
    });
  }
  const answer = (keys, meanwhile?) => terminal.answer(keys, meanwhile);

  beforeEach(() => (scratch = new Scratch()));
  afterEach(() => terminal.kill());

  it('review approves and denies on request, and decides nothing on Enter or Ctrl+C', async () => {
    declare({ a: node('a b'), b: node('b'), c: node('c'), d: node('d') });
    run('review');
    await answer('\r');
    assert.match(await answer('a\r'), /command: node "a b"/);
    for (const keys of ['d\r', '\r', '\x03']) await answer(keys);
    assert.equal(await terminal.ended(), 1);
    assert.deepEqual(statuses(), ['approved', 'denied', 'new', 'new']);
  });

  it('review approves together only new servers with no serious finding', async () => {
    declare({ old: node('one') });
    scratch.approve('old');
    declare({ a: node('a'), root: { command: 'sudo', args: ['tool'] }, old: node('two'), b: node('b') });
    run('review');
    const shown = await answer('a\r');
    assert.deepEqual(shown.match(/command: .*/g), ['command: node a', 'command: node b']);
    await answer('q\r');
    assert.equal(await terminal.ended(), 1);
    assert.deepEqual(statuses(), ['approved', 'new', 'changed', 'approved']);
    assert.match(terminal.screen.trimEnd(), /Blocking is off.*$/);
  });

  it('review does not approve a rotated token on Enter, but shows the whole server', async () => {
    const withToken = (end) => declare({ a: { ...node('a'), env: { API_KEY: `Zq8Lr3Vx7Tn1Bc5Md9Kf2Hw6${end}` } } });
    withToken('one');
    scratch.approve('a');
    withToken('two');
    run('review');
    assert.match(await answer('\r'), /^"a" \(node a\) has a new env\.API_KEY in .*$/);
    assert.match(await answer('\r'), /command: node a/);
    assert.equal(await terminal.ended(), 1);
    assert.deepEqual(statuses(), ['changed']);
  });

  it('review shows the new version of a server that was swapped during the question', async () => {
    declare({ a: node('shown') });
    run('review');
    await answer('a\r', () => declare({ a: node('swapped') }));
    assert.match(await answer('\r'), /Not approved[^]*command: node swapped/);
    assert.equal(await terminal.ended(), 1);
    assert.deepEqual(statuses(), ['new']);
  });

  it('review offers the decisions of another clone in one step', async () => {
    const servers = { a: node('a'), b: node('b') };
    declare(servers);
    scratch.approve('a');
    scratch.cli(['deny', 'b']);
    declare(servers, '../clone/.mcp.json');
    run('review ../clone');
    assert.match(await answer('y\r'), /You approved the same entry[^]*You denied the same entry/);
    assert.equal(await terminal.ended(), 0);
    assert.deepEqual(statuses('../clone'), ['approved', 'denied']);
  });

  it('an approver is trusted only after "yes"', async () => {
    const colleague = new Scratch();
    colleague.write('.mcp.json', { mcpServers: { a: node('a') } });
    colleague.approve('a');
    const approvers = (home) => JSON.parse(home.cli(['approvers', '--format', 'json']).stdout);
    const { key, code } = approvers(colleague).commandLine;
    for (const [reply, isTrusted] of [
      ['\r', false],
      ['yes\r', true],
    ]) {
      run(`approvers trust ${key}`);
      assert.ok((await answer(reply)).includes(code));
      await terminal.ended();
      assert.equal(
        approvers(scratch).approvers.some(({ keys }) => keys.includes(key)),
        isTrusted,
      );
    }
  });
});
