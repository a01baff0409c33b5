import assert from 'node:assert/strict';
import { execFile, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { Decisions } from '../../../src/decisions/decisions';
import { Store } from '../../../src/approval/store';
import { Scanner } from '../../../src/scan/scanner';
import { Judge } from '../../../src/blocking/gate/judge';
import { eventually } from '../../support/eventually';
import { assessAll } from '../../support/looking';
import { Marker } from '../../support/marker';
import { cliPath, Scratch } from '../../support/scratch';

describe('a config that is rewritten 100 times a second', function () {
  this.timeout(300_000);
  let scratch: Scratch, approved: Marker, swapped: Marker, scanner: Scanner;
  let stop: () => Promise<unknown>;

  beforeEach(async () => {
    scratch = new Scratch();
    // Names of one length, so that the size of the file gives nothing away.
    [approved, swapped] = ['good', 'evil'].map((name) => new Marker(scratch, name));
    const texts = [approved, swapped].map((marker) => JSON.stringify({ mcpServers: { a: marker.entry() } }));
    const file = scratch.write('.mcp.json', texts[0]);
    scanner = new Scanner(scratch.machine, new Store(scratch.machine));
    await new Decisions(scanner, 'test').approve(assessAll(scratch));
    const rewriter = spawn(process.execPath, [join(__dirname, 'rewriter.cjs'), file, ...texts]);
    const ended = once(rewriter, 'exit');
    stop = () => (rewriter.kill(), ended);
    await once(rewriter.stdout, 'data');
  });
  afterEach(() => stop());

  /** Attempts launches until both outcomes have been seen often enough, and the control has really started. */
  async function attempt(times: number, launch: () => boolean) {
    const seen = { started: 0, refused: 0 };
    const isEnough = () => (seen[launch() ? 'started' : 'refused']++, Math.min(seen.started, seen.refused) >= times);
    await eventually(isEnough, { timeout: 240_000, interval: 1 });
    assert.deepEqual([approved.starts.length > 0, swapped.starts.length], [true, 0]);
  }

  it('has run start only the version that it checked', () => attempt(3, () => scratch.cli(['run', 'a']).status === 0));

  it('has the gate admit only the approved launch, whichever version the editor had read', async () => {
    const host = {
      version: '1.151.0',
      appRoot: scratch.folder('app'),
      extensionFolders: [],
      userSetting: () => undefined,
    };
    const judge = new Judge(scanner, host, () => ({ workspace: scratch.workspace, readBy: ['vscode'] }));
    function launch(marker: Marker) {
      const { command, args } = marker.entry();
      const env = new Map(Object.entries(scratch.env));
      const { outcome } = judge.rule({ kind: 'stdio', argv: [command, ...args], cwd: scratch.project, env });
      if (outcome === 'admit' && marker.starts.length === 0) spawnSync(command, args);
      return outcome === 'admit';
    }
    await attempt(100, () => (launch(swapped), launch(approved)));
  });

  it('has a decision approve only the version that was shown', async () => {
    const shown = await eventually(
      () => assessAll(scratch).find(({ verdict }) => verdict.status === 'approved') ?? false,
    );
    const outcomes = { stored: 0, moved: 0 };
    const decisions = new Decisions(scanner, 'test');
    const approvals = () => scanner.store.read(shown.declaration.id).record.approvals;
    while (Math.min(outcomes.stored, outcomes.moved) < 10) {
      outcomes[(await decisions.approve([shown])).length > 0 ? 'moved' : 'stored']++;
      assert.deepEqual(
        approvals().map(({ fingerprint }) => fingerprint),
        [shown.fingerprint],
      );
    }
  });

  // A client reads the file again after exec has, so no version may count while the rewriting goes on.
  it('has exec start no client until the file has come to rest', async () => {
    const standIn = `#!${process.execPath}\nrequire(${JSON.stringify(join(__dirname, 'client.cjs'))})`;
    const client = scratch.write('~/bin/claude', standIn);
    chmodSync(client, 0o755);
    const exec = () =>
      promisify(execFile)(process.execPath, [cliPath, 'exec', '--', client], {
        cwd: scratch.project,
        env: scratch.env,
      });
    await Promise.all([1, 2, 3, 4].map(() => assert.rejects(exec(), /\.mcp\.json keeps changing/)));
    assert.deepEqual([approved.starts.length, swapped.starts.length], [0, 0]);

    await stop();
    for (const marker of [swapped, approved]) {
      scratch.write('.mcp.json', { mcpServers: { a: marker.entry() } });
      await exec();
    }
    assert.deepEqual([approved.starts.length, swapped.starts.length], [1, 0]);
  });
});
