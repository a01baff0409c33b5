// The Windows programs under test, and the Wine prefix that each run starts from.
import { cpSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { onLoopback } from '../loopback';
import { codeServers, condaPackages, installOnce, npm, run } from '../tools';
import { pageAlign } from './page-align';

/** The folder of `node.exe`, `npm.cmd` and `npx.cmd`. */
export function windowsNode() {
  return installOnce('windows-node-22-aligned', (folder) => {
    cpSync(condaPackages('windows-node-22', ['nodejs=22'], 'win-64'), folder, { recursive: true });
    pageAlign(join(folder, 'node.exe'));
  });
}

/**
 * VS Code's server, with a file watcher for Windows and stand-ins for its other native modules. Later versions need
 * Node 24 and a native SQLite.
 */
export function windowsEditor() {
  return installOnce('windows-code-server-4.114.0', (folder) => {
    cpSync(join(codeServers['1.114']().root, 'lib/vscode'), folder, { recursive: true });
    const watcher = join(folder, 'node_modules/@parcel/watcher-win32-x64');
    mkdirSync(watcher, { recursive: true });
    npm(watcher, ['pack', '@parcel/watcher-win32-x64@2.5.6']);
    run('tar', ['xzf', 'parcel-watcher-win32-x64-2.5.6.tgz', '--strip-components=1'], { cwd: watcher });
    for (const [name, source] of Object.entries(standIns)) {
      const standIn = join(folder, 'node_modules/@vscode', name);
      rmSync(standIn, { recursive: true, force: true });
      mkdirSync(standIn);
      writeFileSync(join(standIn, 'package.json'), '{"main": "index.js"}');
      writeFileSync(join(standIn, 'index.js'), source);
    }
    const start = join(folder, 'out/bootstrap-fork.js');
    writeFileSync(start, `${withoutKeepAlive}\n${readFileSync(start, 'utf8')}`);
  });
}

/** Wine 8 refuses the keep-alive delay that `fetch` sets, and the connection with it. */
export const withoutKeepAlive =
  "process.getBuiltinModule('net').Socket.prototype.setKeepAlive = function () { return this; };";

const standIns = {
  'windows-registry': 'exports.GetStringRegKey = () => undefined;',
  deviceid: "exports.getDeviceId = async () => 'test';",
  'native-watchdog': 'exports.start = () => {}; exports.exit = (code) => process.reallyExit(code);',
  'windows-ca-certs': 'exports.Crypt32 = class { next() {} done() {} };',
  spdlog: `const { appendFileSync, mkdirSync } = require('node:fs');
    exports.setFlushOn = () => {};
    exports.createAsyncRotatingLogger = async (_name, file) => {
      mkdirSync(require('node:path').dirname(file), { recursive: true });
      const [write, ignore] = [(line) => appendFileSync(file, line + '\\n'), () => {}];
      const levels = { trace: write, debug: write, info: write, warn: write, error: write, critical: write };
      return { ...levels, setLevel: ignore, setPattern: ignore, clearFormatters: ignore, flush: ignore, drop: ignore };
    };`,
};

export function wineEnvironment(prefix: string) {
  return {
    HOME: prefix,
    PATH: process.env.PATH,
    LANG: 'C.UTF-8',
    WINEPREFIX: prefix,
    WINEDEBUG: '-all',
    // Wine would offer to download these, and write menu entries.
    WINEDLLOVERRIDES: 'mscoree,mshtml,winemenubuilder.exe=',
  };
}

export function pristinePrefix() {
  return installOnce('wine-prefix', (prefix) => {
    mkdirSync(prefix);
    const script = 'wine wineboot --init && wine winecfg -v win10 && wineserver --wait';
    run(...onLoopback('sh', ['-c', script]), { env: wineEnvironment(prefix) });
  });
}
