// A whole `scan` beside the full scans of three other auditors, all on the Node that runs this file.
import { realpathSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { cliPath, Scratch } from '../test/support/scratch';
import { npmPackages } from '../test/support/tools';
import { atMost, figure, ms, servers } from './support/figures';
import { mixedServers } from './support/servers';
import { inTurns, measureProcess } from './support/turns';

const rounds = Number(process.argv[2] ?? 11);
const versions = { 'ecc-agentshield': '1.6.0', 'ferret-scan': '2.10.0', 'mcp-scan': '2.0.8' };
const programs = join(npmPackages('scanners', versions, { runScripts: false }), 'node_modules/.bin');
const peer = (program: string, args: string) => [realpathSync(join(programs, program)), ...args.split(' ')];

/** Each run has an empty home, since some of the programs keep state there. */
function scanner(count: number, args: string[], expected?: RegExp) {
  const scratch = new Scratch();
  scratch.write('.mcp.json', { mcpServers: mixedServers(count) });
  return () => {
    rmSync(scratch.home, { recursive: true });
    scratch.folder('home');
    return measureProcess(scratch, [process.execPath, ...args], expected);
  };
}

const ours = (count: number) => scanner(count, [cliPath, 'scan', '--format', 'json'], /"download-and-execute"/);
const shown = ({ time, memory }) => `${ms(time)}, ${memory.toFixed(0)} MB`;

async function sideBySide(count: number, target: number) {
  const peers = {
    AgentShield: scanner(count, peer('agentshield', 'scan --path . --format json'), /"severity"/),
    'ferret-scan': scanner(count, peer('ferret', 'scan . --mcp-validation --format json'), /"severity"/),
    'mcp-scan': scanner(count, peer('mcp-scan', 'scan --offline --json -c .mcp.json'), /"severity"/),
  };
  const { latch, ...others } = await inTurns(rounds, {
    latch: ours(count),
    ...peers,
    '`ferret mcp audit`, not a full scan': scanner(count, peer('ferret', 'mcp audit . --format json'), /"trustLevel"/),
    'bare Node': scanner(0, ['-e', '0']),
  });
  const best = (key: string) => Math.min(...Object.keys(peers).map((name) => others[name][key]));
  const share = latch.time / best('time');
  figure(`**\`scan\` of ${servers(count)}**`, `${shown(latch)}; ${share.toFixed(2)}× the fastest peer`, {
    text: `at most ${target}×, and less memory`,
    isMet: share <= target && latch.memory < best('memory'),
  });
  for (const [name, result] of Object.entries(others)) figure(`… ${name}`, shown(result));
}

async function main() {
  await sideBySide(10, 0.5);
  await sideBySide(100, 0.5);
  await sideBySide(1000, 0.75);
  const { large, huge } = await inTurns(5, { large: ours(1000), huge: ours(10_000) });
  const growth = huge.time / large.time;
  const measured = `${shown(huge)}; ${growth.toFixed(1)}× that of 1,000`;
  figure(`**\`scan\` of ${servers(10_000)}**`, measured, atMost(growth, 10, '×'));
}

void main();
