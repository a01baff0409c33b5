import assert from 'node:assert/strict';
import { mkdirSync, renameSync, rmSync, statSync, symlinkSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Decisions } from '../../../src/decisions/decisions';
import { Store } from '../../../src/approval/store';
import { Scanner } from '../../../src/scan/scanner';
import { LiveSnapshot } from '../../../src/scan/live';
import type { Snapshot } from '../../../src/scan/snapshot';
import { Watcher } from '../../../src/scan/watcher';
import { eventually, eventuallyPasses } from '../../support/eventually';
import { Scratch } from '../../support/scratch';
import { itOnPosix } from '../discovery/look';

const config = (command: string) => ({ servers: { a: { command } } });
const pace = { interval: 10, timeout: 30_000 };
const soon = (check: () => unknown) => eventually(check, pace);
const watchCount = () => process.getActiveResourcesInfo().filter((kind) => kind === 'FSEventWrap').length;

describe('the live snapshot', () => {
  let scratch: Scratch, scanner: Scanner, live: LiveSnapshot, latest: Snapshot, refreshes: number, errors: unknown[];

  beforeEach(() => {
    scratch = new Scratch();
    scanner = new Scanner(scratch.machine, new Store(scratch.machine));
    [refreshes, errors] = [0, []];
    live = new LiveSnapshot(scanner, {
      request: () => ({ workspace: scratch.workspace }),
      onSnapshot: (snapshot) => ([latest, refreshes] = [snapshot, refreshes + 1]),
      onError: (error) => errors.push(error),
    });
  });
  afterEach(async () => {
    await live.close();
    assert.deepEqual(errors, []);
  });

  /** Waits until no refresh is under way, so that only the next change can cause one. */
  async function quiet() {
    await soon(async () => {
      const before = refreshes;
      await sleep(80);
      return refreshes === before;
    });
  }
  async function start() {
    live.refresh();
    await quiet();
  }
  async function shows(...commands: string[]) {
    const shown = () => latest.servers.map(({ declaration }) => declaration.launch.command);
    await eventuallyPasses(() => assert.deepEqual(shown(), commands), pace);
    await quiet();
  }

  it('sees a file appear in folders that did not exist, and its later edits', async () => {
    await start();
    scratch.write('~/.kiro/settings/mcp.json', { mcpServers: { a: { command: 'one' } } });
    await shows('one');
    scratch.write('~/.kiro/settings/mcp.json', { mcpServers: { a: { command: 'two' } } });
    await shows('two');
  });

  it('sees a new file deep in a folder that is searched', async () => {
    await start();
    mkdirSync(scratch.path('.claude/agents/team'), { recursive: true });
    await quiet();
    scratch.write('.claude/agents/team/x.md', '---\nmcpServers:\n  - a: {command: one}\n---\n');
    await shows('one');
  });

  it('keeps watching a folder that was deleted and made again at once', async () => {
    scratch.write('.vscode/mcp.json', config('one'));
    await start();
    rmSync(scratch.path('.vscode'), { recursive: true });
    scratch.write('.vscode/mcp.json', config('two'));
    await shows('two');
    scratch.write('.vscode/mcp.json', config('three'));
    await shows('three');
    rmSync(scratch.path('.vscode'), { recursive: true });
    await shows();
  });

  itOnPosix('follows a folder that is swapped for another further up', async () => {
    scratch.write('.kiro/settings/mcp.json', config('one'));
    scratch.write('next/settings/mcp.json', config('two'));
    await start();
    renameSync(scratch.path('.kiro'), scratch.path('old'));
    renameSync(scratch.path('next'), scratch.path('.kiro'));
    await shows('two');
    scratch.write('.kiro/settings/mcp.json', config('three'));
    await shows('three');
  });

  it('sees each of several saves that rename over the file', async () => {
    scratch.write('.vscode/mcp.json', config('one'));
    await start();
    for (const command of ['two', 'three']) {
      renameSync(scratch.write('.vscode/draft', config(command)), scratch.path('.vscode/mcp.json'));
      await shows(command);
    }
  });

  it('sees an edit that keeps the size and restores the modification time', async () => {
    const file = scratch.write('.vscode/mcp.json', config('one'));
    await start();
    const { atime, mtime } = statSync(file);
    scratch.write(file, config('two'));
    utimesSync(file, atime, mtime);
    await shows('two');
  });

  itOnPosix('follows a chain of links to a missing target, and each retargeting', async () => {
    const dotfiles = scratch.folder('dotfiles');
    mkdirSync(scratch.path('.vscode'));
    symlinkSync('../../dotfiles/current/mcp.json', scratch.path('.vscode/mcp.json'));
    symlinkSync('first', join(dotfiles, 'current'));
    await start();
    scratch.write(join(dotfiles, 'first/mcp.json'), config('one'));
    await shows('one');
    scratch.write(join(dotfiles, 'second/mcp.json'), config('two'));
    symlinkSync(join(dotfiles, 'second'), join(dotfiles, 'next'));
    renameSync(join(dotfiles, 'next'), join(dotfiles, 'current'));
    await shows('two');
    scratch.write(join(dotfiles, 'second/mcp.json'), config('three'));
    await shows('three');
  });

  itOnPosix('recovers when a link loop is repaired', async () => {
    symlinkSync('loop', scratch.path('.vscode'));
    symlinkSync('.vscode', scratch.path('loop'));
    await start();
    assert.match(latest.problems[0].message, /loop/);
    rmSync(scratch.path('loop'));
    scratch.write('loop/mcp.json', config('one'));
    await shows('one');
  });

  it('sees the first decision, which creates the store, and a pin that moves afterwards', async () => {
    scratch.write('.vscode/mcp.json', { servers: { a: { command: 'one', envFile: 'conf/.env' } } });
    await start();
    await new Decisions(scanner, 'test').approve(latest.servers);
    await soon(() => latest.servers[0].verdict.status === 'approved');
    await quiet();
    scratch.write('conf/.env', 'NODE_OPTIONS=--require=x');
    await soon(() => latest.servers[0].verdict.status === 'changed');
  });

  it('loses no change that falls between reading a file and watching it', async () => {
    const snapshot = scanner.scan.bind(scanner);
    scratch.write('.vscode/mcp.json', config('one'));
    scanner.scan = (request) => {
      const read = snapshot(request);
      scanner.scan = snapshot;
      scratch.write('.vscode/mcp.json', config('two'));
      return read;
    };
    live.refresh();
    await shows('two');
  });

  it('watches further files on request', async () => {
    live.alsoWatch('test', [scratch.path('~/policy/list.json')]);
    await start();
    const before = refreshes;
    scratch.write('~/policy/list.json', {});
    await soon(() => refreshes > before);
  });

  it('rests while unrelated files come and go', async () => {
    scratch.write('.vscode/mcp.json', config('one'));
    scratch.write('.git/HEAD', '');
    scratch.write('~/.claude/history.jsonl', '');
    scratch.write('~/.mcp-latch/history.jsonl', '');
    await start();
    const before = refreshes;
    for (const folder of ['.', '..', '.vscode', '.git', '~/', '~/.claude', '~/.mcp-latch']) {
      writeFileSync(join(scratch.path(folder), 'unrelated'), 'x');
      rmSync(join(scratch.path(folder), 'unrelated'));
      mkdirSync(join(scratch.path(folder), 'unrelated/deeper'), { recursive: true });
    }
    await sleep(300);
    assert.equal(refreshes, before);
    assert.ok(!process.getActiveResourcesInfo().includes('StatWatcher'));
  });

  it('needs no more watches for a full folder than for an empty one, and leaves none behind', async () => {
    await soon(() => watchCount() === 0);
    await start();
    const forEmpty = watchCount();
    assert.ok(forEmpty > 0);
    for (let index = 0; index < 100; index++) scratch.write(`folder-${index}/inner/file.json`, '{}');
    await start();
    assert.equal(watchCount(), forEmpty);
    await live.close();
    await soon(() => watchCount() === 0);
  });
});

describe('the watcher, where the system gives no events', () => {
  it('polls for a file in a missing folder, and then for its edits', async () => {
    const scratch = new Scratch();
    const list = { files: [scratch.path('.vscode/mcp.json')], listings: new Map() };
    let changes = 0;
    const watcher = new Watcher(
      () => changes++,
      assert.ifError,
      (folder) => !folder.startsWith(scratch.project),
    );
    try {
      for (const command of ['one', 'another']) {
        changes = 0;
        watcher.update(list);
        // Once for the new paths, and once when polling has begun.
        await soon(() => changes >= 2);
        changes = 0;
        scratch.write('.vscode/mcp.json', config(command));
        await soon(() => changes > 0);
      }
    } finally {
      await watcher.close();
    }
  });
});
