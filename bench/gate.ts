// What the launch gate costs: the time to put it in place, and the time of a ruling.
import { execFileSync } from 'node:child_process';
import { resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Attempt } from '../src/blocking/gate/attempt';
import { Judge } from '../src/blocking/gate/judge';
import { Scratch } from '../test/support/scratch';
import { approveServers } from './support/approve';
import { atMost, figure, median, ms, percentile } from './support/figures';

const scratch = new Scratch();

/** In a new process each time. The stand-in for `vscode` only lets the bundle load. */
function loadToGate() {
  const script = `
    const Module = require('node:module'), { ChildProcess } = require('node:child_process'), load = Module._load;
    const vscode = { EventEmitter: class { event() {} }, env: { appRoot: process.cwd() }, workspace: {} };
    Module._load = (name, ...rest) => (name === 'vscode' ? vscode : load(name, ...rest));
    const { spawn } = ChildProcess.prototype, started = performance.now();
    Object.defineProperty(ChildProcess.prototype, 'spawn', {
      get: () => spawn,
      set() { console.log(performance.now() - started); process.exit(); },
    });
    const context = { extensionPath: process.cwd(), globalStorageUri: { fsPath: process.cwd() }, subscriptions: [] };
    require(process.argv[1]).activate(context);`;
  const args = ['-e', script, resolve(__dirname, '../dist/extension.js')];
  return Number(execFileSync(process.execPath, args, { cwd: scratch.project, env: scratch.env, encoding: 'utf8' }));
}

async function rulings() {
  const entry = (index: number) =>
    index % 2
      ? { url: `https://example.com/${index}`, headers: { Authorization: 'Bearer ${env:TOKEN}' } }
      : { command: 'npx', args: ['-y', `server-${index}@1.0.0`, '${workspaceFolder}'] };
  scratch.write('.vscode/mcp.json', {
    servers: Object.fromEntries(Array.from({ length: 100 }, (_, index) => [`server-${index}`, entry(index)])),
  });
  const scanner = await approveServers(scratch);
  const host = { appRoot: scratch.root, version: '1.151.0', extensionFolders: [], userSetting: () => undefined };
  const judge = new Judge(scanner, host, () => ({ workspace: scratch.workspace, readBy: ['vscode'] }));
  const attempt = (index: number): Attempt =>
    index % 2
      ? { kind: 'http', url: `https://example.com/${index}`, headers: new Map([['authorization', 'Bearer']]) }
      : {
          kind: 'stdio',
          argv: ['npx', '-y', `server-${index}@1.0.0`, scratch.project],
          cwd: scratch.project,
          env: new Map(Object.entries(scratch.env)),
        };

  // A file is read again at each ruling until it has been still for two seconds.
  await sleep(2100);
  const claudeState = Buffer.from(`{"history": "${'x'.repeat(10 << 20)}"}`);
  return Array.from({ length: 2000 }, (_, round) => {
    if (round % 100 === 0) scratch.write('~/.claude.json', claudeState.fill(String(round), 20, 30));
    const started = performance.now();
    const { outcome } = judge.rule(attempt(round % 100));
    const elapsed = performance.now() - started;
    if (outcome !== 'admit') throw new Error(`An approved launch got "${outcome}".`);
    return elapsed;
  });
}

async function main() {
  const load = median(Array.from({ length: 21 }, loadToGate));
  figure('**Extension load until the gate is in place**', ms(load), atMost(load, 30, ' ms'));
  const times = await rulings();
  const slow = percentile(times, 0.99);
  figure(
    '**Gate decision**, with 100 servers and a 10 MB `~/.claude.json`',
    `${ms(slow)} at p99, median ${ms(median(times))}`,
    atMost(slow, 2, ' ms at p99'),
  );
}

void main();
