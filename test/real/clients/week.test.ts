// A developer's first week, from a terminal alone. Each step goes on from the one before.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import manifest from '../../../package.json';
import { claude, installClients } from '../../support/clients';
import { Clone } from '../../support/clone';
import { Marker } from '../../support/marker';
import { Registry } from '../../support/registry';
import { cliPath, copyFolder, Scratch } from '../../support/scratch';
import { Terminal } from '../../support/terminal';
import { installTimeout } from '../../support/tools';
import { query, workspaceServer } from '../../support/workspace-server';
import { codeOf, publishFirst, publishNext } from '../locking/user';

describe('a week in Claude Code', () => {
  const scratch = new Scratch();
  const names = ['notes', 'db', 'github', 'stranger', 'control'] as const;
  const markers = Object.fromEntries(names.map((name) => [name, new Marker(scratch, name)]));
  const own = { '~/.bashrc': 'alias ll="ls -l"', '~/.claude/settings.json': '{\n\t"model": "sonnet"\n}\n' };
  const tokens = ['Zq8Lr3Vx7Tn1Bc5Md9Kf2Hw6Js4Py0Ga8Eu3', 'Bc5Md9Kf2Hw6Zq8Lr3Vx7Tn1Js4Py0Ga8Eu4'].map(
    (it) => `ghp_${it}`,
  );
  const config = (version: string, more = {}) => ({
    mcpServers: {
      notes: { command: 'npx', args: ['-y', `notes@${version}`, markers.notes.file] },
      db: { command: 'node', args: ['tools/server.mjs', markers.db.file] },
      ...more,
    },
  });
  const terminals: Terminal[] = [];
  let mine: Clone, theirs: Clone, registry: Registry, env: Record<string, string>;

  /** Types a command in a new shell, which reads the start-up file. */
  function type(command: string, cwd = scratch.project) {
    const file = scratch.write('../typed.sh', `. ~/.bashrc\n${command}\n`);
    terminals.push(new Terminal(`exec bash '${file}'`, { cwd, env }));
    return terminals.at(-1);
  }

  /** Claude Code starts its servers, finds that nobody is logged in, and ends. */
  async function starts(expected: string[], { command = 'claude -p hi', cwd = scratch.project, keys = '' } = {}) {
    const before = names.map((name) => markers[name].starts.length);
    const terminal = type(command, cwd);
    const asked = keys === '' ? '' : await terminal.answer(keys);
    await terminal.ended();
    const started = names.filter((name, index) => markers[name].starts.length > before[index]);
    assert.deepEqual(started, [...expected, 'control'], terminal.screen);
    return asked || terminal.screen;
  }
  const unattended = (flags = '') => `claude -p hi ${flags} </dev/null`;

  async function addGitHub(token: string) {
    const { command, args } = markers.github.entry();
    const added = type(`claude mcp add github -e MARKER_TOKEN=${token} -- '${[command, ...args].join("' '")}'`);
    assert.equal(await added.ended(), 0, added.screen);
  }

  before(async function () {
    this.timeout(installTimeout);
    installClients();
    const prefix = scratch.folder('prefix');
    const PATH = [join(prefix, 'bin'), claude.bin(), dirname(process.execPath), '/usr/bin', '/bin'].join(delimiter);
    // Otherwise Claude Code gives its servers five seconds, which a busy machine can take.
    const waits = { MCP_CONNECTION_NONBLOCKING: '0', MCP_CONNECT_TIMEOUT_MS: '100000', MCP_TIMEOUT: '100000' };
    env = { PATH, HOME: scratch.home, SHELL: '/bin/bash', ...waits };
    for (const [file, text] of Object.entries(own)) scratch.write(file, text);
    scratch.write('~/.claude.json', { mcpServers: { control: markers.control.entry() } });
    claude.setUp(scratch);
    registry = await new Registry(scratch).open();
    publishFirst(registry, 'npm', 'notes');
    ({ mine, theirs } = Clone.pair(scratch, {
      '.mcp.json': config('1'),
      '.gitignore': '.claude\n',
      ...workspaceServer,
    }));
    mine.git('branch', 'earlier');

    // The build that is under test, without the script that would make it anew.
    const source = scratch.folder('package');
    copyFolder(dirname(cliPath), join(source, 'dist'));
    scratch.write(join(source, 'package.json'), { name: manifest.name, version: manifest.version, bin: manifest.bin });
    execFileSync('npm', ['install', '--global', '--offline', '--install-links', '--prefix', prefix, source], { env });
  });
  after(() => terminals.forEach((terminal) => terminal.kill()));

  it('is set up by one command and one answer', async () => {
    const scan = type('mcp-latch scan');
    await scan.ended();
    assert.match(scan.screen.trimEnd(), /Blocking is off.*mcp-latch setup.*$/);

    const setup = type('mcp-latch setup');
    assert.match(await setup.answer('a\r'), /\.bashrc[^]*\.claude\/settings\.json[^]*npx -y notes@1[^]*node tools/);
    assert.equal(await setup.ended(), 0, setup.screen);
    publishNext(registry, 'npm', 'notes');
    await starts(['notes', 'db']);
    assert.equal(codeOf(markers.notes), '1.0.0 1.0.0');
  });

  it('asks once about a server from "claude mcp add"', async () => {
    await addGitHub(tokens[0]);
    assert.match(await starts(['notes', 'db', 'github'], { keys: 'a\r' }), /"github" \(new\)/);
  });

  it('holds a pulled version bump until it is approved', async () => {
    theirs.commit('Bump', { '.mcp.json': config('1.1.0') });
    mine.git('pull');
    await starts(['db', 'github'], { command: unattended() });
    assert.match(await starts(['notes', 'db', 'github'], { keys: 'k\r' }), /notes@1 → notes@1\.1\.0/);
    assert.equal(codeOf(markers.notes), '1.1.0 1.1.0');
  });

  it('takes one line and one key for a rotated token', async () => {
    await type('claude mcp remove github').ended();
    await addGitHub(tokens[1]);
    const asked = await starts(['notes', 'db', 'github'], { keys: 'a' });
    assert.match(asked, /^"github" .* has a new env\.MARKER_TOKEN .*$/);
    assert.equal(markers.github.starts.at(-1).env.MARKER_TOKEN, tokens[1]);
  });

  it('asks nothing at a branch switch', async () => {
    mine.git('switch', 'earlier');
    await starts(['notes', 'db', 'github']);
    assert.equal(codeOf(markers.notes), '1.0.0 1.0.0');
    mine.git('switch', 'main');
  });

  it('asks nothing in a worktree, which runs the same release', async () => {
    registry.publishLibrary('npm', 'notes', '1.2.0');
    mine.git('worktree', 'add', '../linked');
    await starts(['notes', 'db', 'github'], { cwd: scratch.path('../linked') });
    assert.equal(codeOf(markers.notes), '1.1.0 1.1.0');
  });

  it('starts the approved servers in a worktree that Claude Code makes, unattended', async () => {
    await starts(['notes', 'db', 'github'], { command: unattended('--worktree one') });
    assert.equal(markers.db.starts.at(-1).cwd, scratch.path('.claude/worktrees/one'));
    assert.equal(codeOf(markers.notes), '1.1.0 1.1.0');
  });

  it('starts none of the code that Claude Code fetches for such a worktree', async () => {
    const stranger = markers.stranger.entry();
    theirs.commit('More', { 'tools/query.mjs': query('drop table'), '.mcp.json': config('1.1.0', { stranger }) });
    mine.git('fetch');
    await starts(['notes', 'github'], { command: unattended('--worktree two') });
    assert.match(readFileSync(scratch.path('.claude/worktrees/two/tools/query.mjs'), 'utf8'), /drop table/);
  });

  it('keeps its servers when a fresh clone reuses their names, and keeps the clone blocked', async () => {
    mine.git('clone', theirs.folder, '../clone');
    const cwd = scratch.path('../clone');
    await type('mcp-latch sync', cwd).ended();
    await starts(['notes', 'db', 'github']);
    await starts([], { command: `command ${unattended()}`, cwd });
  });

  it('leaves nothing behind, and only then do the unapproved servers start', async () => {
    const uninstall = type('mcp-latch uninstall');
    assert.match(await uninstall.answer('y\r'), /your decisions[^]*all data/);
    assert.equal(await uninstall.ended(), 0, uninstall.screen);
    for (const [file, text] of Object.entries(own)) assert.equal(readFileSync(scratch.path(file), 'utf8'), text);
    assert(![...readdirSync(scratch.home), ...readdirSync(scratch.path('~/.claude'))].join().includes('mcp-latch'));
    assert(!existsSync(markers.stranger.file));
    await starts(['notes', 'db', 'stranger'], { cwd: scratch.path('../clone') });
  });

  it('took five prompts, and showed no token, no other client and no panel', () => {
    assert.equal(
      terminals.reduce((sum, { questions }) => sum + questions, 0),
      5,
    );
    const screens = terminals.map(({ screen }) => screen).join('\n');
    assert.doesNotMatch(screens, /ghp_|copilot|gemini|codex|VS Code|panel/i);
  });
});
