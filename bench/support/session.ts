// Linux only.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { median } from './figures';

function treeOf(pid: string): string[] {
  const children = readdirSync(`/proc/${pid}/task`).flatMap(
    (thread) => readFileSync(`/proc/${pid}/task/${thread}/children`, 'utf8').match(/\d+/g) ?? [],
  );
  return [pid, ...children.flatMap(treeOf)];
}

function megabytes(pids: string[], field: string) {
  const of = (pid) => Number(readFileSync(`/proc/${pid}/smaps_rollup`, 'utf8').split(`\n${field}:`)[1].split('kB')[0]);
  return pids.reduce((sum, pid) => sum + of(pid), 0) / 1024;
}

/** The time to its answer to `initialize`, that of a call to its `echo` tool, and the memory of all its processes. */
export async function measureServer(
  [command, ...args]: string[],
  options: { cwd: string; env: NodeJS.ProcessEnv },
  calls = 0,
) {
  const started = performance.now();
  const child = spawn(command, args, { ...options, stdio: ['pipe', 'pipe', 'ignore'] });
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  const send = (message) => child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
  async function request(id: number, method: string, params: object) {
    send({ id, method, params });
    for (;;) {
      const reply = JSON.parse((await lines.next()).value);
      if (reply.id === id && (reply.error || reply.result.isError)) throw new Error(JSON.stringify(reply));
      if (reply.id === id) return;
    }
  }

  const clientInfo = { name: 'bench', version: '1' };
  await request(0, 'initialize', { protocolVersion: '2025-11-25', capabilities: {}, clientInfo });
  const start = performance.now() - started;
  send({ method: 'notifications/initialized' });
  const times: number[] = [];
  for (let id = 1; id <= calls; id++) {
    const sent = performance.now();
    await request(id, 'tools/call', { name: 'echo', arguments: { message: 'hello' } });
    times.push(performance.now() - sent);
  }
  await sleep(200);
  const pids = treeOf(String(child.pid));
  const result = {
    start,
    call: median(times),
    rss: megabytes(pids, 'Rss'),
    pss: megabytes(pids, 'Pss'),
  };
  child.stdin.end();
  await once(child, 'exit');
  return result;
}
