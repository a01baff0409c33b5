// The stated limits that no test of their own feature reaches. Each runs with a small heap and a time-out.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { truncateSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { Readable } from 'node:stream';
import { readHistory, recordEvent } from '../../../src/approval/history';
import { eventually } from '../../support/eventually';
import { recordFile } from '../../support/records';
import { cliPath, Scratch } from '../../support/scratch';
import { Agent } from '../../support/serve';
import { declare, ToolServer } from '../../unit/serve/tool-server';
import { contentsOf } from '../../unit/faults/support';

const megabyte = 2 ** 20;
const smallHeap = { NODE_OPTIONS: '--max-old-space-size=128' };

describe('under a memory cap', function () {
  this.timeout(120_000);
  let scratch: Scratch;
  beforeEach(() => (scratch = new Scratch()));

  const capped = () => ({ cwd: scratch.project, env: { ...scratch.env, ...smallHeap }, timeout: 100_000 });
  const scan = () => scratch.cli(['scan', '--format', 'json'], capped());
  const hugeFile = (file: string, bytes: number) => truncateSync(scratch.write(file, ''), bytes + 1);

  it('a scan refuses an oversized state file, env file and record, and lists the rest', () => {
    const servers = { env: { command: 'a', envFile: '${workspaceFolder}/.env' }, record: { command: 'b' } };
    scratch.write('.vscode/mcp.json', { servers: { ...servers, control: { command: 'c' } } });
    hugeFile(recordFile(scratch, 'record'), 64 * megabyte);
    hugeFile('~/.claude.json', 256 * megabyte);
    hugeFile('.env', megabyte);
    const { status, stdout, stderr } = scan();
    assert.equal(status, 2, stderr);
    const report = JSON.parse(stdout);
    assert.deepEqual(
      report.servers.map(({ status }) => status),
      ['invalid', 'invalid', 'new'],
    );
    assert.deepEqual(report.problems.map(({ message }) => /limit of (\d+) MB/.exec(message)?.[1]).sort(), [
      '1',
      '256',
      '64',
    ]);
  });

  it('an audit stops at its limits, and gets through long runs of each mark that it parses', () => {
    const shell = (script: string) => ({ command: 'bash', args: ['-c', script] });
    const tooMuch = {
      layers: { command: 'env', args: [...Array(5000).fill('env'), 'node'] },
      text: shell('a;'.repeat(200_000)),
      substitutions: shell('$(a) '.repeat(101)),
      depth: shell('('.repeat(30_000)),
    };
    const marks = ['${', '%a', '"', '\\', 'a=', '://', 'a:@', ' ', '-', '`', '^', 'eyJ.'];
    const long = marks.map((mark) => mark.repeat(60_000 / mark.length));
    const runs = long.flatMap((text) => [
      { command: 'cmd', args: ['/c', text], env: { A: text } },
      shell(text),
      { url: text },
    ]);
    scratch.write('.mcp.json', { mcpServers: { ...tooMuch, ...runs } });
    const { stdout, stderr, signal } = scan();
    assert.deepEqual([signal, stderr], [null, '']);
    const { servers } = JSON.parse(stdout);
    const stopped = servers.filter(({ findings }) => findings.some(({ rule }) => rule === 'excessive-nesting'));
    assert.equal(servers.length, runs.length + 4);
    for (const name of Object.keys(tooMuch))
      assert.ok(
        stopped.some((server) => server.name === name),
        name,
      );
  });

  /** Starts a command, and collects the messages that it prints. */
  function talkTo(...args: string[]) {
    const child = spawn(process.execPath, [cliPath, ...args], { ...capped(), stdio: ['pipe', 'pipe', 'ignore'] });
    const replies = [];
    createInterface({ input: child.stdout }).on('line', (line) => replies.push(JSON.parse(line)));
    child.stdin.on('error', () => undefined);
    return { input: child.stdin, replies, ended: once(child, 'exit') };
  }
  const endlessLine = (megabytes: number) => Readable.from(Array(megabytes).fill(Buffer.alloc(megabyte, 'x')));

  it("the relay refuses a client's oversized message and its 1,001st open request, and goes on", async () => {
    const server = new ToolServer(scratch, 'a');
    declare(scratch, server);
    server.offer();
    const { input, replies, ended } = talkTo('run', 'a');
    const flood = endlessLine(200);
    flood.pipe(input, { end: false });
    await once(flood, 'end');
    const send = (id: number, name: string) =>
      input.write(
        `${JSON.stringify({ id, method: 'tools/call', params: { name, arguments: { file: server.stateFile } } })}\n`,
      );
    input.write('\n');
    send(0, 'echo');
    await eventually(() => replies.some(({ id, result }) => id === 0 && !result.isError));
    assert.match(replies[0].error.message, /more than 32 MB/);

    for (let id = 1; id <= 1001; id++) send(id, 'wait-for');
    await eventually(() => replies.length === 3);
    assert.deepEqual([replies[2].id, replies[2].error.message], [1001, '1000 requests are already open.']);
    input.end();
    assert.equal((await ended)[1], null);
  });

  it('serve ends at an oversized message', async () => {
    const { input, ended } = talkTo('serve');
    endlessLine(200).pipe(input, { end: false });
    assert.equal((await ended)[1], null);
  });

  it('serve keeps the ninth call waiting, and refuses the ninth program', async () => {
    const server = new ToolServer(scratch, 'a');
    declare(scratch, server);
    server.offer('--code-timeout', '100', '--timeout', '100');
    const agent = await new Agent().connect(scratch, smallHeap);
    try {
      const waits = (calls: number) =>
        agent.value(`const args = ${JSON.stringify({ file: scratch.path('go') })};
          return (await Promise.all(Array.from({ length: ${calls} }, () => tools.a['wait-for'](args)))).length`);
      const programs = [9, 1, 1, 1, 1, 1, 1, 1].map(waits);
      await eventually(() => server.count('wait-for') >= 8 + 7);
      assert.match((await agent.run('return 1')).text, /8 programs are already running/);
      assert.equal(server.count('wait-for'), 8 + 7);
      scratch.write('go', '');
      assert.equal((await Promise.all(programs)).join(''), '91111111');
    } finally {
      await agent.close();
    }
  });
});

describe('the history', () => {
  it('keeps two files of about a megabyte, and the latest events', () => {
    const { machine, home } = new Scratch();
    const event = { kind: 'allowed', by: 'test' } as const;
    for (let count = 1; count <= 100; count++)
      recordEvent(machine, { id: '', name: String(count), file: 'x'.repeat(50_000) }, event);
    const sizes = Object.values(contentsOf(home)).map(({ length }) => length);
    assert.ok(sizes.length === 2 && sizes.every((size) => size < 1.1 * megabyte), String(sizes));
    const names = readHistory(machine).map(({ name }) => Number(name));
    assert.deepEqual(
      names,
      names.map((_, index) => 101 - names.length + index),
    );
  });
});
