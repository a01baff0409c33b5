// Windows and macOS, as far as they can be tested from any system.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { chmodSync, existsSync, symlinkSync } from 'node:fs';
import { storePath } from '../../../src/base/machine';
import { powerShellString } from '../../../src/base/powershell';
import { Places } from '../../../src/config/places';
import { Reader } from '../../../src/config/reader';
import { launcherPath, unwrapEntry, wrapEntry } from '../../../src/config/wrapper';
import { shellProfiles } from '../../../src/edits/shell';
import { batchLauncher, posixLauncher } from '../../../src/protection/launcher-scripts';
import { filesOfRuntime } from '../../../src/protection/sandbox/bridge';
import { assessAll } from '../../support/looking';
import { Scratch } from '../../support/scratch';
import { itOnPosix } from '../discovery/look';

const windows = { platform: 'win32', home: "Q:\\Users\\O'Neil & 100%", env: {}, name: 'pc' } as const;
const mac = {
  platform: 'darwin',
  home: "/nowhere/Users/O'Neil & Co",
  env: { SHELL: '/bin/zsh' },
  name: 'mac',
} as const;
const awkward = ['a b', '"c"', "'d'", 'e&f', '%PATH%', '$HOME', '`id`', 'g\\', '*', ''];
const profilesOf = (machine) => shellProfiles(new Places(machine, { folders: [] }, new Reader()));

describe('on Windows', () => {
  it('the store and the launcher are under the profile', () => {
    assert.equal(storePath(windows, 'decisions'), `${windows.home}\\.mcp-latch\\decisions`);
    assert.equal(launcherPath(windows), `${windows.home}\\.mcp-latch\\bin\\mcp-latch.cmd`);
  });

  it('the launcher spells no part of the home, and doubles each percent sign in a path', () => {
    const home = 'Q:\\Users\\café';
    const script = (node: string) =>
      batchLauncher({ home, cli: `${home}\\cli.js`, runtime: { node, isElectron: true } });
    assert.match(script(`${home}\\Code.exe`), /^[ -~\r\n]+$/);
    assert.match(script(`${home}\\Code.exe`), /ELECTRON_RUN_AS_NODE=1/);
    assert.ok(script('C:\\100% (x86)\\Code.exe').includes('=C:\\100%% (x86)\\Code.exe"'));
  });

  it('a wrapped entry keeps each argument as it was written', () => {
    const entry = { command: 'C:\\Program Files\\nodejs\\npx.cmd', args: awkward };
    const wrapped = wrapEntry(windows, 'id', entry);
    assert.deepEqual(wrapped, { command: launcherPath(windows), args: ['run', 'id', '--', entry.command, ...awkward] });
    assert.deepEqual(unwrapEntry(windows, wrapped).entry, entry);
  });

  it('text for PowerShell is ASCII, in which no kind of quote ends it', () => {
    assert.equal(powerShellString("it's $x"), "'it''s $x'");
    assert.equal(powerShellString('é\u2019'), "('' + [char]233 + '' + [char]8217 + '')");
  });
});

describe('on macOS', () => {
  it('the start-up file is one that a login shell reads', () => {
    const filesFor = (SHELL: string) => profilesOf({ ...mac, env: { SHELL } });
    assert.deepEqual(['/bin/zsh', '/bin/bash'].map(filesFor), [[`${mac.home}/.zshrc`], [`${mac.home}/.bash_profile`]]);
  });

  itOnPosix('the launcher passes on each argument, from an application whose path needs quoting', () => {
    const scratch = new Scratch();
    const node = `${scratch.folder("Visual Studio Code's.app")}/Code Helper (Plugin)`;
    symlinkSync(process.execPath, node);
    const cli = scratch.write(
      'a $b/cli.js',
      'console.log(JSON.stringify([process.env.HOME, ...process.argv.slice(2)]))',
    );
    const launcher = scratch.write(
      'launcher',
      posixLauncher({ home: mac.home, cli, runtime: { node, isElectron: true } }),
    );
    const { stdout } = spawnSync('/bin/sh', [launcher, 'run', ...awkward], { env: {}, encoding: 'utf8' });
    assert.deepEqual(JSON.parse(stdout), [mac.home, 'run', ...awkward]);
  });
});

describe('under Snap', () => {
  it("the sandbox shows the snaps that hold the editor's loader and libraries", () => {
    assert.ok(filesOfRuntime('/snap/code/200/usr/share/code/code', true).includes('/snap'));
    assert.deepEqual(filesOfRuntime('/home/u/snap/code/code', true), ['/home/u/snap/code']);
  });
});

describe('when the Node that the launcher recorded is gone', () => {
  itOnPosix('it takes another release of the version manager, and passes over one that is too old', () => {
    const scratch = new Scratch();
    const release = (version: string) => `${scratch.folder(`my nvm/${version}/bin`)}/node`;
    chmodSync(scratch.write(release('v16.0.0'), '#!/bin/sh\nexit 1'), 0o755);
    symlinkSync(process.execPath, release('v24.1.0'));
    const cli = scratch.write(
      'cli.js',
      'console.log(process.argv0, process.argv[2], require("fs").readFileSync(0, "utf8"))',
    );
    const runtime = { node: release('v22.3.0'), isElectron: false };
    const launcher = scratch.write('launcher', posixLauncher({ home: scratch.home, cli, runtime }));
    for (const verb of ['run', 'exec']) {
      const { stdout } = spawnSync('/bin/sh', [launcher, verb], { env: {}, input: 'input', encoding: 'utf8' });
      assert.equal(stdout, `${release('v24.1.0')} ${verb} input\n`);
    }
  });
});

describe('on a disk that ignores case', () => {
  it('a config is found under another spelling, once, and a folder has one identity', function () {
    const scratch = new Scratch();
    scratch.write('.Cursor/MCP.json', { mcpServers: { a: { command: 'a' } } });
    if (!existsSync(scratch.path('.cursor/mcp.json'))) this.skip();
    const idsIn = (folder: string) =>
      assessAll({ ...scratch, workspace: { folders: [folder] } }).map(({ declaration }) => declaration.id);
    assert.equal(idsIn(scratch.project).length, 1);
    assert.deepEqual(idsIn(scratch.project.toUpperCase()), idsIn(scratch.project));
  });
});
