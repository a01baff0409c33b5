// Runs mocha on Windows Node under Wine, in a prefix of its own and with only loopback:
//   npx tsx test/support/wine/run.ts <test files and mocha options>
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, mkdirSync, openSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { startTree } from '../editor/build';
import { findChromium } from '../editor/code-server';
import { eventually } from '../eventually';
import { onLoopback } from '../loopback';
import { scratchRoot } from '../scratch-home';
import { compileCheckout } from './checkout';
import { pristinePrefix, windowsEditor, windowsNode, wineEnvironment } from './tools';

const prefix = join(scratchRoot, 'wine');
const driveC = join(prefix, 'drive_c');

/** The system folder is large, and is shared with other runs. */
function createPrefix() {
  const pristine = pristinePrefix();
  const system = join(pristine, 'drive_c/windows');
  cpSync(pristine, prefix, { recursive: true, verbatimSymlinks: true, filter: (path) => path !== system });
  symlinkSync(system, join(driveC, 'windows'));
  symlinkSync(windowsNode(), join(driveC, 'nodejs'));
  mkdirSync('test-results', { recursive: true });
  compileCheckout(join(driveC, 'checkout'));
}

async function editorVariables() {
  symlinkSync(windowsEditor(), join(driveC, 'vscode'));
  const args = ['--headless', '--no-sandbox', '--disable-gpu', '--remote-debugging-port=0'];
  args.push(`--user-data-dir=${join(scratchRoot, 'browser')}`);
  const browser = startTree(...onLoopback(findChromium(), args), { HOME: scratchRoot, PATH: process.env.PATH });
  const address = await eventually(() => browser.printed(/listening on (ws:\S+)/));
  return { MCP_LATCH_EDITOR: '1.114', MCP_LATCH_WINE_EDITOR: 'C:\\vscode', MCP_LATCH_WINE_BROWSER: address };
}

async function main(args: string[]) {
  createPrefix();
  const env = {
    ...wineEnvironment(prefix),
    ...(args.some((arg) => arg.includes('gate')) && (await editorVariables())),
    MCP_LATCH_TEST_WAIT: process.env.MCP_LATCH_TEST_WAIT,
    WINEPATH: 'C:\\nodejs',
  };
  const endPrefix = () => spawnSync('wineserver', ['--kill'], { env });
  for (const event of ['exit', 'SIGINT', 'SIGTERM', 'SIGHUP']) process.prependOnceListener(event as 'exit', endPrefix);

  // Windows Node cannot write to a Unix pipe.
  const logFile = join(scratchRoot, 'log');
  const log = openSync(logFile, 'a');
  const mocha = ['node_modules/mocha/bin/mocha.js', '--no-config', '--exit', '--timeout=400000'];
  mocha.push('--require=./test/support/scratch-home.js', ...args.map((arg) => arg.replace(/\.ts$/, '.js')));
  const tests = spawn(...onLoopback('wine', ['C:\\nodejs\\node.exe', ...mocha]), {
    cwd: join(driveC, 'checkout'),
    env,
    stdio: [openSync(logFile, 'r'), log, log],
  });
  const output = spawn('tail', ['--lines=+1', '--follow', `--pid=${tests.pid}`, logFile], { stdio: 'inherit' });
  const [[code]] = await Promise.all([once(tests, 'exit'), once(output, 'exit')]);
  process.exit(code ?? 1);
}

void main(process.argv.slice(2));
