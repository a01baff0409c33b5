// How a locked server starts, beside a warm `npx -y`. The registry is on loopback, which favours npx. Linux only.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { basename, dirname, join } from 'node:path';
import { Judge } from '../src/blocking/gate/judge';
import { launcherFor } from '../src/protection/handoff';
import { onLoopback } from '../test/support/loopback';
import { memoryServer, Registry } from '../test/support/registry';
import { cliPath, Scratch } from '../test/support/scratch';
import { approveServers } from './support/approve';
import { figure, ms } from './support/figures';
import { measureServer } from './support/session';
import { inTurns } from './support/turns';

const rounds = Number(process.argv[2] ?? 15);
const scratch = new Scratch();

function measure([command, ...args]: readonly string[], env: NodeJS.ProcessEnv = scratch.env) {
  return measureServer(onLoopback(command, args).flat(), { cwd: scratch.project, env });
}

async function compare(name: string, label: string) {
  const argv = ['npx', '-y', name];
  scratch.write('.vscode/mcp.json', { servers: { server: { command: argv[0], args: argv.slice(1) } } });
  const scanner = await approveServers(scratch);
  const host = { appRoot: scratch.root, version: '1.151.0', extensionFolders: [], userSetting: () => undefined };
  const judge = new Judge(scanner, host, () => ({ workspace: scratch.workspace, readBy: ['vscode'] }));

  /** The ruling and the hand-over that the gate makes, and the process that it then starts. */
  async function throughGate() {
    const started = performance.now();
    const attempt = { kind: 'stdio', argv, cwd: scratch.project, env: new Map(Object.entries(scratch.env)) } as const;
    const { servers, places } = judge.rule(attempt);
    const {
      argv: [node, script, ...args],
      env,
    } = launcherFor(servers[0], places, attempt);
    const deciding = performance.now() - started;
    const result = await measure([node, join(dirname(cliPath), basename(script)), ...args], Object.fromEntries(env));
    return { ...result, start: result.start + deciding };
  }

  // A client that stays open and tells its PATH, on which we then start servers as it would.
  const client = spawn(process.execPath, [cliPath, 'exec', '--', 'sh', '-c', 'echo "$PATH"; read _'], {
    cwd: scratch.project,
    env: scratch.env,
  });
  const PATH = String(await once(client.stdout, 'data')).trim();
  const first = await throughGate();
  const { npx, ...ours } = await inTurns(rounds, {
    npx: () => measure(argv),
    [`**Locked ${label}**, to its first answer, through the gate`]: throughGate,
    '… through `exec`': () => measure(argv, { ...scratch.env, PATH }),
  });
  client.stdin.end();
  for (const [work, { start, rss }] of Object.entries(ours)) {
    figure(work, `${ms(start)}, ${rss.toFixed(0)} MB; ${(start / npx.start).toFixed(2)}× the time of npx`, {
      text: 'at most 0.5× the time, and less memory',
      isMet: start <= 0.5 * npx.start && rss < npx.rss,
    });
  }
  figure('… a warm `npx -y`', `${ms(npx.start)}, ${npx.rss.toFixed(0)} MB`);
  figure('… its first launch, which installs it', ms(first.start));
}

async function main() {
  const registry = await new Registry(scratch).open();
  registry.mirror(memoryServer());
  await compare('@modelcontextprotocol/server-memory', 'server-memory');
}

void main();
