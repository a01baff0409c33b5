// What protection adds to a start of server-everything, beside sandbox-runtime. Linux only.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { node24, npmPackages, pathWithNode24 } from '../test/support/tools';
import { cliPath, Scratch } from '../test/support/scratch';
import { figure, ms } from './support/figures';
import { measureServer } from './support/session';
import { inTurns } from './support/turns';

const starts = Number(process.argv[2] ?? 15);

const node = join(node24(), 'bin/node');
const server = [node, require.resolve('@modelcontextprotocol/server-everything/dist/index.js')];
const scratch = new Scratch();
const env = { ...scratch.env, PATH: pathWithNode24() };

/** The command line that a client finds in its config once the server is protected. */
function protect(name: string, ...options: string[]) {
  const read = () => JSON.parse(readFileSync(scratch.path('~/.cursor/mcp.json'), 'utf8')).mcpServers;
  scratch.write('~/.cursor/mcp.json', { mcpServers: { ...read(), [name]: { command: node, args: server.slice(1) } } });
  scratch.approve(name);
  execFileSync(node, [cliPath, 'protect', name, '--max-calls', '100000', ...options], { cwd: scratch.project, env });
  const { command, args } = read()[name];
  return [command, ...args];
}

function sandboxRuntime() {
  const modules = join(npmPackages('sandbox-runtime', { '@anthropic-ai/sandbox-runtime': '0.0.84' }), 'node_modules');
  const settings = scratch.write('~/sandbox.json', {
    network: { allowedDomains: [], deniedDomains: [] },
    filesystem: { denyRead: [], allowWrite: [scratch.project], denyWrite: [] },
  });
  return [node, join(modules, '@anthropic-ai/sandbox-runtime/dist/cli.js'), '--settings', settings, '--', ...server];
}

const measure = (argv: string[]) => measureServer(argv, { cwd: scratch.project, env }, 300);

async function main() {
  scratch.write('~/.cursor/mcp.json', { mcpServers: {} });
  const [sandboxed, offline] = [sandboxRuntime(), protect('offline')];
  const online = protect('online', '--allow-host', 'example.com');
  const { direct, peer, ...ours } = await inTurns(starts, {
    direct: () => measure(server),
    peer: () => measure(sandboxed),
    '**What protection adds** to server-everything': () => measure(offline),
    '… with one host allowed': () => measure(online),
  });
  const added = (result: typeof direct, key: keyof typeof direct) => result[key] - direct[key];
  const shown = (of: (key: keyof typeof direct) => number) =>
    `${ms(of('start'))} to start, ${ms(of('call'))} a call, ${of('rss').toFixed(0)} MB (${of('pss').toFixed(0)} MB PSS)`;
  for (const [name, result] of Object.entries(ours)) {
    const [start, memory, shared] = (['start', 'rss', 'pss'] as const).map(
      (key) => added(result, key) / added(peer, key),
    );
    const shares = `${start.toFixed(2)}× the peer's time, ${memory.toFixed(2)}× its memory (${shared.toFixed(2)}× by PSS)`;
    figure(name, `${shown((key) => added(result, key))}; ${shares}`, {
      text: 'at most 0.5× the time and the PSS, and 0.3 ms a call',
      isMet: start <= 0.5 && shared <= 0.5 && added(result, 'call') <= 0.3,
    });
  }
  figure(
    '… what sandbox-runtime adds',
    shown((key) => added(peer, key)),
  );
  figure(
    '… the server by itself',
    shown((key) => direct[key]),
  );
}

void main();
