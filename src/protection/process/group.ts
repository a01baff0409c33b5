import { spawn, spawnSync } from 'node:child_process';
import { systemProgram } from '../../base/programs';
import type { Environment } from '../server';
import { spawnProgram } from './spawn';
import type { Spawned } from './supervise';

/** Starts a process that has no namespace to end with it. */
export function spawnInGroup(command: string, args: readonly string[], cwd: string, env: Environment): Spawned {
  if (process.platform === 'win32') {
    const child = spawnProgram(command, args, { cwd, env, windowsHide: true });
    const kill = (): void => {
      spawnSync(systemProgram('taskkill.exe'), ['/T', '/F', '/PID', String(child.pid)], { windowsHide: true });
      child.kill();
    };
    return { child, kill, dispose: () => undefined };
  }
  const child = spawn(command, args, { cwd, env, detached: true });
  if (child.pid === undefined) return { child, dispose: () => undefined };
  // Its input closes when we end, however we end, and then it kills the server's process group.
  const watchdog = spawn('/bin/sh', ['-c', 'read _; kill -s KILL -- "-$0"', String(child.pid)], {
    env: {},
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  return { child, dispose: () => watchdog.stdin.destroy() };
}
