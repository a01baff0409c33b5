// What `mcp-latch exec` adds to the start of a client, as a multiple of a bare Node start.
import { execFileSync } from 'node:child_process';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { launcherPath } from '../src/config/wrapper';
import { cliPath, Scratch } from '../test/support/scratch';
import { node24 } from '../test/support/tools';
import { approveServers } from './support/approve';
import { atMost, figure, ms } from './support/figures';
import { mixedServers } from './support/servers';
import { inTurns, timeProcess } from './support/turns';

const rounds = Number(process.argv[2] ?? 31);

async function project(approved: number, pending: number, claudeState?: object) {
  const scratch = new Scratch();
  scratch.write('.mcp.json', { mcpServers: mixedServers(approved + pending) });
  if (claudeState) scratch.write('~/.claude.json', claudeState);
  await approveServers(scratch, approved);
  scratch.cli(['sync']);
  // A client that does nothing, so that all of the time is ours.
  symlinkSync('/usr/bin/true', scratch.path('claude'));
  return scratch;
}

/** Claude Code keeps each project's past prompts beside its servers. */
function largeClaudeState() {
  const history = Array.from({ length: 250 }, (_, index) => ({ display: `Prompt ${index}: "fix it". `.repeat(6) }));
  return { projects: Object.fromEntries(Array.from({ length: 200 }, (_, index) => [`/code/${index}`, { history }])) };
}

/** Installs the launcher for `node`, as the shell set-up does, and gives its path. */
function launcherUnder(node: string, scratch: Scratch) {
  const server = require.resolve('@modelcontextprotocol/server-everything/dist/index.js');
  scratch.write('~/.cursor/mcp.json', { mcpServers: { any: { command: node, args: [server] } } });
  scratch.approve('any');
  execFileSync(node, [cliPath, 'protect', 'any', '--limits-only'], { cwd: scratch.project, env: scratch.env });
  return launcherPath(scratch.machine);
}

async function main() {
  const timed = (scratch: Scratch, argv: string[]) => () => timeProcess(scratch, argv, /exit code 0$/);
  const through = (scratch: Scratch, latch = [process.execPath, cliPath]) =>
    timed(scratch, [...latch, 'exec', '--', './claude', '-p', 'hi']);
  const [usual, onOtherNode, otherNode] = [await project(5, 0), await project(5, 0), join(node24(), 'bin/node')];
  const script = (text: string, node = process.execPath) =>
    timed(usual, [node, usual.write(`${text.length}.js`, text)]);
  const { node, otherBare, otherExec, direct, ...cases } = await inTurns(rounds, {
    node: script(''),
    otherBare: script('', otherNode),
    otherExec: through(onOtherNode, [launcherUnder(otherNode, onOtherNode)]),
    direct: timed(usual, ['./claude']),
    '**What `exec` adds**, with 5 approved servers': through(usual),
    '… through the launcher, as a shell calls it': through(usual, [launcherUnder(process.execPath, usual)]),
    '… with 4 approved and 1 blocked': through(await project(4, 1)),
    '… with 50 approved': through(await project(50, 0)),
    '… with 5 approved and a 10 MB `~/.claude.json`': through(await project(5, 0, largeClaudeState())),
    '… a script that only loads `crypto` and starts the client': script(
      `require('node:crypto'); require('node:child_process').spawn('./claude', { stdio: 'inherit' });`,
    ),
  });
  Object.entries(cases).forEach(([name, { time }], index) => {
    const added = time - direct.time;
    const ratio = added / node.time;
    figure(
      name,
      `${ms(added)}; ${ratio.toFixed(2)}× bare Node`,
      index === 0 ? atMost(ratio, 3, '× bare Node') : undefined,
    );
  });
  figure('… bare Node', ms(node.time));
  const added = otherExec.time - direct.time;
  figure(
    "… through the launcher on conda-forge's Node 24",
    `${ms(added)}; ${(added / otherBare.time).toFixed(2)}× that Node's bare start of ${ms(otherBare.time)}`,
  );
}

void main();
