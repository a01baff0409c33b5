import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { onLoopback } from './loopback';
import type { Scratch } from './scratch';

export const markerServer = join(__dirname, 'marker-server/server.mjs');

/** A marker server's file: the proof of whether a client really started or contacted it. */
export class Marker {
  readonly file: string;

  constructor(scratch: Scratch, name: string) {
    this.file = join(scratch.folder('markers'), name);
  }

  /** A config entry that starts the server over stdio. Variables named `MARKER_…` are recorded. */
  entry(...args: string[]) {
    return { command: process.execPath, args: [markerServer, this.file, ...args] };
  }

  /** Serves `<origin>/mcp` and `<origin>/sse` to programs started with `onLoopback`, or on a Unix socket. */
  async listen({ oauth = false, socket = '' } = {}) {
    const { command, args } = this.entry(
      '--http',
      ...(oauth ? ['--oauth'] : []),
      ...(socket ? [`--socket=${socket}`] : []),
    );
    const server = spawn(...onLoopback(command, args), { stdio: ['pipe', 'pipe', 'inherit'] });
    const [origin] = await once(createInterface({ input: server.stdout }), 'line');
    for (const handle of [server, server.stdin, server.stdout]) handle.unref();
    return { origin: origin as string, close: () => void server.stdin.end() };
  }

  /** Each stdio launch, as `{ pid, command, program, args, cwd, env }`. */
  get starts() {
    return this.events('start');
  }

  /** Each HTTP request, as `{ method, url, headers }`. */
  get requests() {
    return this.events('request');
  }

  /** The method of each MCP request that was answered. */
  get calls(): string[] {
    return this.events('call').map(({ method }) => method);
  }

  get isRunning() {
    return this.starts.some(({ pid }) => {
      try {
        return process.kill(pid, 0);
      } catch {
        return false;
      }
    });
  }

  private events(kind: string) {
    const lines = existsSync(this.file) ? readFileSync(this.file, 'utf8').split('\n').slice(0, -1) : [];
    return lines.map((line) => JSON.parse(line)).filter(({ event }) => event === kind);
  }
}
