import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { chmodSync, cpSync, existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'jsonc-parser';
import { agentHostRuntime, copilot } from '../../support/clients';
import { Project } from '../../support/clients/project';
import { eventually, eventuallyPasses, useEditor } from '../../support/editor';
import { pair } from '../../support/pairing';

const helperSetting = 'chat.agentHost.copilot.policyHelper';

describe("the policy helper that VS Code 1.151 gets, on its agent host's runtime", () => {
  const project = new Project(copilot);
  const { scratch } = project;
  const entry = (name: string, ...args: string[]) => project.entry(name, ...args);
  const theirs = { path: join(scratch.home, 'their helper'), args: ['--team'], timeoutMs: 1500 };
  const theirHelper = (script: string) => chmodSync(scratch.write(theirs.path, `#!/bin/sh\n${script}\n`), 0o755);
  const theyAnswer = (managedSettings) => theirHelper(`echo '${JSON.stringify({ version: 1, managedSettings })}'`);
  const settings = () => parse(readFileSync(join(editor.userFolder, 'settings.json'), 'utf8'));
  const approved = { control: entry('control'), tool: entry('tool') };
  const declare = (more = {}) => scratch.write('.mcp.json', { mcpServers: { ...approved, ...more } });
  const all = ['control', 'tool', 'extension'];

  /** One chat, with a server of another extension. Checks that just `expected` start, and that the helper counted. */
  async function chat(expected: string[], forwarded = {}, cwd = scratch.project) {
    const servers = { extension: entry('extension'), ...forwarded };
    project.client = agentHostRuntime(servers, { helper: settings()[helperSetting] });
    assert.equal((await project.starts(expected, { cwd, until: undefined })).trim(), 'done');
  }

  before(() => {
    theyAnswer({});
    project.approve(approved);
    project.git('add', '.');
    project.git('commit', '-qm', 'servers');
  });
  const editor = useEditor(scratch, { version: '1.151', settings: { [helperSetting]: theirs } });

  describe('while the editor is open', () => {
    it("is registered at activation, and keeps the user's own", async () => {
      await eventually(() => settings()[helperSetting].args.includes('--helper'));
      assert.deepEqual(settings()['mcpLatch.chainedPolicyHelper'], theirs);
      await chat(all);
    });

    it('brings the review of a server that a chat was refused, which a new chat then gets', async () => {
      await editor.statusBar('MCP: blocking');
      await pair(editor, scratch);
      const before = settings()[helperSetting];
      declare({ fresh: entry('fresh') });
      // VS Code restarts its runtime for this, and so asks again for the chats that are open.
      await eventuallyPasses(() => assert.notDeepEqual(settings()[helperSetting], before));
      await chat(all);
      const dialog = await editor.dialog('"fresh"');
      await editor.screenshot('agent host review');
      assert.match(dialog.text, /start a new chat/);
      await dialog.click('Approve');
      await eventually(() => scratch.scan().servers.every(({ status }) => status === 'approved'));
      await chat([...all, 'fresh']);
      assert.match(scratch.cli(['log']).stdout, /agent host/);
      declare();
    });

    it("decides the window's servers for a chat in a worktree, whose unchanged ones need no approval", async () => {
      const worktree = join(scratch.root, 'worktree');
      project.git('worktree', 'add', '-q', worktree);
      copilot.setUp(scratch, [scratch.project, worktree]);
      const forwarded = { forwarded: entry('forwarded') };
      scratch.write('.vscode/mcp.json', { servers: forwarded });
      copilot.declare(scratch, { ...approved, tool: entry('tool', '--other') }, worktree);
      await chat(['control', 'extension'], forwarded, worktree);
      await (await editor.dialog('"forwarded"')).click('Cancel');
      await editor.notification(/without 1 unapproved MCP server in .*worktree/);
      await editor.screenshot('agent host worktree');
      rmSync(scratch.path('.vscode/mcp.json'));
    });

    it('decides the servers of the other folders of a window', async () => {
      const forwarded = { beside: entry('beside') };
      scratch.write(join(scratch.folder('second'), '.vscode/mcp.json'), { servers: forwarded });
      await chat([...all, 'beside'], forwarded);
      const folders = [scratch.project, scratch.folder('second')].map((path) => ({ path }));
      await editor.open(scratch.write('~/both.code-workspace', { folders }));
      await (await editor.dialog('"beside"')).click('Cancel');
      await chat(all, forwarded);
    });

    after(() => editor.close());
  });

  describe('for what no editor saw', () => {
    afterEach(() => {
      declare();
      theyAnswer({});
      rmSync(scratch.path('.vscode'), { recursive: true, force: true });
    });

    for (const [change, servers] of [
      ['a changed command', { tool: entry('tool', '--other') }],
      ['a change to env alone', { tool: { ...entry('tool'), env: { MARKER_X: '1' } } }],
      ['a rename', { tool: undefined, renamed: entry('tool') }],
    ] as const) {
      it(`refuses ${change}, in .mcp.json and handed over from .vscode/mcp.json`, async () => {
        declare(servers);
        await chat(['control', 'extension']);
        declare({ tool: undefined });
        scratch.write('.vscode/mcp.json', { servers: approved });
        scratch.approve(scratch.scan().servers.find(({ file, name }) => /\.vscode/.test(file) && name === 'tool').id);
        scratch.write('.vscode/mcp.json', { servers: { tool: approved.tool } });
        await chat(all, { tool: approved.tool });
        scratch.write('.vscode/mcp.json', { servers });
        await chat(['control', 'extension'], Object.fromEntries(Object.entries(servers).filter(([, value]) => value)));
      });
    }

    it('would let the same change start without the helper', async () => {
      declare({ tool: entry('tool', '--other') });
      project.client = agentHostRuntime({}, { helper: theirs });
      await project.starts(['control', 'tool'], { until: undefined });
    });

    it('refuses a confined server until its entry goes through the launcher', async () => {
      const protect = (...options) => assert.equal(scratch.cli(['protect', 'tool', ...options]).status, 0);
      protect('--write', scratch.folder('markers'));
      await chat(['control', 'extension']);
      protect('--edit-config');
      await chat(all);
      // The first process in a sandbox is its init.
      assert.equal(project.marker('tool').starts.at(-1).pid, 2);
      protect('--off');
    });

    it('refuses servers with odd names', async () => {
      const names = ['', ' a ', '*', 'é', 'x\ny', '${HOME}', '"', 'a/b', 'Tool', '__proto__', 'n'.repeat(5000)];
      declare(Object.fromEntries(names.map((name) => [name, entry('odd')])));
      scratch.write('.vscode/mcp.json', { servers: { '\ud800': entry('odd') } });
      await chat(all, { '\ufffd': entry('odd') });
    });

    it('refuses all that a broken config may declare, and no other server', async () => {
      const broken = { broken: entry('broken') };
      const deep = `${'['.repeat(2000)}${']'.repeat(2000)}`;
      for (const text of [
        `{"servers": ${JSON.stringify(broken)}`,
        `{"x": ${deep} "servers": ${JSON.stringify(broken)}}`,
      ]) {
        scratch.write('.vscode/mcp.json', text);
        await chat(all, broken);
      }
    });

    it('lets no server start if a config is too large to read, or has too many servers to name', async () => {
      scratch.write('.vscode/mcp.json', `${' '.repeat(70_000_000)}{"servers": {"padded": {"command": "x"}}}`);
      await chat([], { padded: entry('padded') });
      const many = Array.from({ length: 100 }, (_, index) => [`${index}${'n'.repeat(3000)}`, { command: 'x' }]);
      scratch.write('.vscode/mcp.json', { servers: { ...Object.fromEntries(many), padded: entry('padded') } });
      await chat([], { padded: entry('padded') });
    });

    it("applies what the user's own helper answers", async () => {
      declare({ fresh: entry('fresh', '--other') });
      const answer = { version: 1, managedSettings: { deniedMcpServers: [{ serverName: 'tool' }], model: 'm' } };
      theirHelper(`[ "$1" = --team ] && grep -q workingDirectory && echo '${JSON.stringify(answer)}'`);
      await chat(['control', 'extension']);
      theyAnswer({ allowedMcpServers: [{ serverName: 'control' }, { serverName: 'fresh' }] });
      await chat(['control']);
    });

    it("holds when the user's own helper is slow, fails or answers what the runtime would reject", async () => {
      declare({ fresh: entry('fresh', '--other') });
      for (const script of ['sleep 40', 'exit 3', 'echo nonsense', 'yes', `echo '{"version":1,"error":{}}'`]) {
        theirHelper(script);
        await chat(all);
      }
      for (const invalid of [{ deniedMcpServers: [{ serverName: '' }] }, { sandbox: { enabled: 3 } }]) {
        theyAnswer(invalid);
        await chat(all);
      }
      rmSync(theirs.path);
      await chat(all);
    });

    it('refuses every declared server while the store is damaged, and every server after an error of its own', async () => {
      const [store, copy] = [scratch.path('~/.mcp-latch'), scratch.folder('store')];
      cpSync(store, copy, { recursive: true });
      const files = readdirSync(store, { recursive: true, encoding: 'utf8' }).filter((file) =>
        /^(?!lib).*\.json$/.test(file),
      );
      for (const file of files) writeFileSync(join(store, file), '{"version":');
      await chat(['extension']);
      scratch.write('~/.mcp-latch/agent-host/windows/1.json', { pid: process.pid, workspace: null });
      await chat([]);
      cpSync(copy, store, { recursive: true });
      await chat([]);
      rmSync(scratch.path('~/.mcp-latch/agent-host/windows/1.json'));
      await chat(all);
    });
  });

  describe('afterwards', () => {
    it("stays through an upgrade, and gives way to the user's own when the extension is uninstalled", async () => {
      const { extensionsFolder } = editor;
      const installed = join(
        extensionsFolder,
        readdirSync(extensionsFolder).find((name) => name.startsWith('mcp-latch.')),
      );
      const uninstall = (copy: string) => {
        execFileSync(process.execPath, [join(copy, 'dist/uninstall.js')], { env: scratch.env });
        rmSync(copy, { recursive: true });
      };
      const upgraded = join(extensionsFolder, 'mcp-latch.mcp-latch-99.0.0');
      cpSync(installed, upgraded, { recursive: true });
      uninstall(installed);
      declare({ tool: entry('tool', '--other') });
      await chat(['control', 'extension']);

      uninstall(upgraded);
      assert.deepEqual(settings()[helperSetting], theirs);
      assert.ok(
        !('mcpLatch.chainedPolicyHelper' in settings()) && !existsSync(scratch.path('~/.mcp-latch/agent-host')),
      );
    });
  });
});
