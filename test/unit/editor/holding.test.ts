import assert from 'node:assert/strict';
import { mock } from 'node:test';
import { setImmediate as turn } from 'node:timers/promises';
import { Decisions } from '../../../src/decisions/decisions';
import { readHistory } from '../../../src/approval/history';
import { Store } from '../../../src/approval/store';
import { Scanner } from '../../../src/scan/scanner';
import { versionKey } from '../../../src/scan/server';
import { Admission } from '../../../src/editor/gate/admission';
import { Prompter, type Answer } from '../../../src/editor/prompter';
import { Judge } from '../../../src/blocking/gate/judge';
import { Scratch } from '../../support/scratch';

const [gatherMs, maxHoldMs] = [200, 600_000];

/** The real judge, store, prompter and admission, with the test as the user and as the watcher. */
class EditorWindow extends Scratch {
  readonly scanner = new Scanner(this.machine, new Store(this.machine));
  readonly decisions = new Decisions(this.scanner, 'test');
  readonly listeners = new Set<(snapshot) => void>();
  readonly snapshot = {
    onDidChange: (listener) => (this.listeners.add(listener), { dispose: () => void this.listeners.delete(listener) }),
  };
  readonly dialogs: { names: string[]; preface: string; close: (answer?: Answer) => void }[] = [];
  readonly unlisted = [];
  readonly prompter = new Prompter(this.snapshot, (keys, preface) => {
    const names = this.servers().flatMap((server) => (keys.has(versionKey(server)) ? server.declaration.name : []));
    return new Promise((close) => this.dialogs.push({ names, preface, close }));
  });
  readonly admission = new Admission(
    this,
    new Judge(
      this.scanner,
      { version: '1.151.0', appRoot: this.folder('app'), extensionFolders: [], userSetting: () => undefined },
      () => ({ workspace: this.workspace, readBy: ['vscode'] }),
    ),
    this.prompter,
  );

  log() {}

  listUnlisted(declaration) {
    this.unlisted.push(declaration);
  }

  look() {
    return this.scanner.scan({ workspace: this.workspace });
  }

  servers(...names: string[]) {
    return this.look().servers.filter(({ declaration }) => names.length === 0 || names.includes(declaration.name));
  }

  async refresh() {
    for (const listener of this.listeners) listener(this.look());
    await turn();
  }

  declare(commands: Record<string, string>) {
    const servers = Object.entries(commands).map(([name, command]) => [name, { command }]);
    this.write('.vscode/mcp.json', { servers: Object.fromEntries(servers) });
    return this.refresh();
  }

  async allow(...names: string[]) {
    assert.deepEqual(await this.decisions.approve(this.servers(...names)), []);
    await this.refresh();
  }

  async answer(answer?: Answer) {
    this.dialogs.at(-1).close(answer);
    await turn();
  }

  asked() {
    return this.dialogs.map(({ names }) => names);
  }

  /** `state` is `held`, `started`, or the error that VS Code would show. */
  launch(command: string) {
    const abandoned = new AbortController();
    const launch = { state: 'held', abandon: () => abandoned.abort(new Error('abandoned')) };
    const env = new Map(Object.entries(this.env));
    this.admission
      .admit({ kind: 'stdio', argv: [command], cwd: this.project, env }, abandoned.signal, () => {
        launch.state = 'started';
      })
      .catch(({ message }) => (launch.state = message));
    return launch;
  }

  async heldInDialog(command: string) {
    const launch = this.launch(command);
    await pass(gatherMs);
    assert.equal(launch.state, 'held');
    return launch;
  }

  launches() {
    return readHistory(this.machine).flatMap(({ kind }) => (kind === 'allowed' || kind === 'blocked' ? kind : []));
  }
}

async function pass(ms: number) {
  await turn();
  mock.timers.tick(ms);
  await turn();
}

describe('on a fake clock', () => {
  let window: EditorWindow;
  beforeEach(async () => {
    mock.timers.enable({ apis: ['setTimeout', 'Date'], now: Date.now() });
    window = new EditorWindow();
    await window.declare({ a: 'tool-a', b: 'tool-b', c: 'tool-c' });
  });
  afterEach(() => mock.timers.reset());

  describe('the prompter', () => {
    const ask = (...names: string[]) => window.prompter.askOnce(window.servers(...names));

    it('gathers what arrives within a moment into one dialog', async () => {
      const first = ask('a');
      await pass(gatherMs - 1);
      const second = ask('b');
      assert.deepEqual(window.asked(), []);
      await pass(1);
      assert.deepEqual(window.asked(), [['a', 'b']]);
      await window.answer('reviewing');
      assert.deepEqual([await first, await second], ['reviewing', 'reviewing']);
    });

    it('shows one dialog at a time, and puts all that came meanwhile into the next', async () => {
      void ask('a');
      await pass(gatherMs);
      for (const name of ['a', 'b', 'c']) {
        void window.prompter.ask(window.servers(name));
        await pass(60_000);
      }
      assert.deepEqual(window.asked(), [['a']]);
      await window.answer('cancelled');
      assert.deepEqual(window.asked(), [['a'], ['b', 'c']]);
    });

    it('keeps an answer while the config is broken, and drops it once the server is decided', async () => {
      void ask('a');
      await pass(gatherMs);
      await window.answer('cancelled');
      const [server] = window.servers('a');
      window.write('.vscode/mcp.json', '{');
      await window.refresh();
      assert(window.prompter.hasAsked(server));
      await window.declare({ a: 'tool-a' });
      await window.allow('a');
      assert(!window.prompter.hasAsked(server));
    });

    it('takes a dialog that failed for a cancel, and shows the next', async () => {
      const answer = ask('a');
      await pass(gatherMs);
      await window.answer(undefined);
      assert.equal(await answer, 'cancelled');
      void ask('b');
      await pass(gatherMs);
      assert.deepEqual(window.asked(), [['a'], ['b']]);
    });
  });

  describe('a launch', () => {
    it('starts in the same tick if it is approved, and is refused unasked if it is denied', async () => {
      await window.allow('a');
      await window.decisions.deny(window.servers('b')[0]);
      assert.equal(window.launch('tool-a').state, 'started');
      const denied = window.launch('tool-b');
      await pass(gatherMs);
      assert.match(denied.state, /blocked "b": you denied it/);
      assert.deepEqual([window.asked(), window.launches()], [[], ['allowed', 'blocked']]);
    });

    it('is refused at Cancel, and so is its retry, with no second dialog until the entry changes', async () => {
      const launch = await window.heldInDialog('tool-a');
      await window.answer('cancelled');
      const retry = window.launch('tool-a');
      await pass(gatherMs);
      for (const { state } of [launch, retry]) assert.match(state, /blocked "a": it is new/);
      assert.deepEqual(window.asked(), [['a']]);
      await window.declare({ a: 'edited' });
      await window.heldInDialog('edited');
      assert.deepEqual(window.asked(), [['a'], ['a']]);
    });

    it('waits through a review, and starts at the approval, however late in the ten minutes', async () => {
      const launch = await window.heldInDialog('tool-a');
      await window.answer('reviewing');
      await pass(maxHoldMs - gatherMs - 1);
      await window.allow('b');
      assert.equal(launch.state, 'held');
      await window.allow('a');
      assert.deepEqual([launch.state, window.asked(), window.launches()], ['started', [['a']], ['allowed']]);
    });

    for (const where of ['the dialog', 'the panel']) {
      it(`is refused after ten minutes in ${where}, and a later approval starts nothing`, async () => {
        const launch = await window.heldInDialog('tool-a');
        if (where === 'the panel') await window.answer('reviewing');
        await pass(maxHoldMs);
        await window.allow('a');
        assert.match(launch.state, /blocked "a"/);
        assert.deepEqual(window.launches(), ['blocked']);
      });
    }

    it('is refused when its entry is edited meanwhile, even if the new version is approved', async () => {
      const launch = await window.heldInDialog('tool-a');
      window.write('.vscode/mcp.json', { servers: { a: { command: 'edited' } } });
      await window.allow('a');
      await window.answer('decided');
      assert.match(launch.state, /its config has just changed/);
      assert.equal(window.launch('edited').state, 'started');
    });

    it('starts nothing and stops listening once it is abandoned', async () => {
      const listening = window.listeners.size;
      const launch = await window.heldInDialog('tool-a');
      launch.abandon();
      await turn();
      assert.deepEqual([launch.state, window.listeners.size], ['abandoned', listening]);
      await window.allow('a');
      assert.deepEqual([launch.state, window.launches()], ['abandoned', []]);
    });

    it('that fits several entries asks once, says why, and waits until each is approved', async () => {
      await window.declare({ a: 'tool', b: 'tool' });
      const launch = await window.heldInDialog('tool');
      assert.match(window.dialogs[0].preface, /each must be approved: "a" in .*; "b" in /);
      await window.answer('reviewing');
      await window.allow('a');
      await pass(gatherMs);
      assert.equal(launch.state, 'held');
      await window.allow('b');
      assert.deepEqual([launch.state, window.asked()], ['started', [['a', 'b']]]);
    });

    it('that no config declares is listed for review', async () => {
      await window.heldInDialog('stranger');
      assert.equal(window.unlisted[0].launch.command, 'stranger');
    });
  });
});
