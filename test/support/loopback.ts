// One network namespace for each test run, with only loopback in it, so that real clients cannot reach another host.
import { spawn, spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';

let enterNamespace: string[] | undefined;

/** The command line that runs `command` in the namespace, or `command` itself where there can be none. */
export function onLoopback(command: string, args: string[] = []): [command: string, args: string[]] {
  enterNamespace ??= createNamespace();
  const [first, ...rest] = [...enterNamespace, command, ...args];
  return [first, rest];
}

function createNamespace() {
  // The desktop editor runs outside any namespace, and must reach the mocks.
  if (process.env.MCP_LATCH_EDITOR?.startsWith('desktop')) return [];
  // Under Wine, the whole run is in one already.
  if (process.platform === 'win32') return [];
  const isRoot = process.getuid?.() === 0;
  const unshare = ['--net', ...(isRoot ? [] : ['--map-current-user', '--keep-caps']), 'sh', '-c'];
  const setUp = 'PATH="$PATH:/usr/sbin:/sbin" ip link set lo up';
  if (spawnSync('unshare', [...unshare, setUp]).status !== 0) {
    console.error('No network namespace is available here: programs under test keep their network access.');
    return [];
  }

  // `cat` keeps the namespace alive until this process ends and closes the pipe.
  const holder = spawn('unshare', [...unshare, `${setUp} && exec cat`], { stdio: ['pipe', 'ignore', 'inherit'] });
  holder.unref();
  holder.stdin.unref();
  const deadline = Date.now() + 30_000;
  while (readFileSync(`/proc/${holder.pid}/comm`, 'utf8') !== 'cat\n') {
    if (Date.now() > deadline) throw new Error('The network namespace did not come up.');
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 10);
  }
  // By its full path, since clients are started with an environment of their own.
  const nsenter = spawnSync('sh', ['-c', 'command -v nsenter'], { encoding: 'utf8' }).stdout.trim();
  return [nsenter, `--target=${holder.pid}`, '--net', ...(isRoot ? [] : ['--user', '--preserve-credentials'])];
}
