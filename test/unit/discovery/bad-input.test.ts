import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { chmodSync, mkdirSync, rmSync, symlinkSync, truncateSync, writeFileSync } from 'node:fs';
import { Decisions } from '../../../src/decisions/decisions';
import { Store } from '../../../src/approval/store';
import { Scanner } from '../../../src/scan/scanner';
import { Scratch } from '../../support/scratch';
import { itOnPosix, look, server } from './look';

const good = { mcpServers: { a: server } };
const text = (content: string | Buffer) => (file: string) => writeFileSync(file, content);
const entry = (members: string) => text(`{"mcpServers": {\n"a": {\n${members}}}}`);

/** What takes the place of an approved file, and the line and cause that are reported. */
const damages: [title: string, damage: (file: string) => void, line: number, cause: RegExp][] = [
  ['a syntax error', entry('"command": "node"\n"args": []'), 4, /syntax error: comma expected/],
  ['a truncated file', text(JSON.stringify(good, null, 2).slice(0, -2)), 9, /syntax error/],
  [
    'a duplicate key',
    entry('"command": "other",\n"command": "node", "args": ["server.js"]'),
    4,
    /duplicate key "command"/,
  ],
  ['a command of the wrong type', entry('"command": 1'), 3, /"command" must be a string/],
  ['arguments of the wrong type', entry('"command": "node",\n"args": "server.js"'), 4, /"args" must be a list/],
  ['a variable of the wrong type', entry('"command": "node", "env": {\n"A": {}}'), 4, /"env.A" must be a string/],
  ['an entry with nothing to start', entry(''), 2, /needs a "command"/],
  ['servers in a list', text('{\n"mcpServers": []}'), 2, /must be an object of servers/],
  ['a list at the top', text('\n[]'), 2, /top level must be an object/],
  ['UTF-16', text(Buffer.from(`\uFEFF${JSON.stringify(good)}`, 'utf16le')), 1, /save it as UTF-8/],
  ['deep nesting', entry(`"x": ${'['.repeat(70)}${']'.repeat(70)}`), 3, /more than 64 levels/],
  ['a huge file', (file) => (writeFileSync(file, ''), truncateSync(file, 17 << 20)), 1, /limit of 16 MB/],
  ['a folder', (file) => mkdirSync(file), 1, /not a regular file, but a folder/],
];
const posixDamages: typeof damages = [
  ['a FIFO', (file) => assert.equal(spawnSync('mkfifo', [file]).status, 0), 1, /FIFO/],
  ['a link loop', (file) => symlinkSync(file, file), 1, /links form a loop/],
  ['a link to an endless device', (file) => symlinkSync('/dev/zero', file), 1, /device/],
];

describe('bad input', () => {
  for (const damaged of [...damages, ...posixDamages]) {
    const [title, damage, line, cause] = damaged;
    (damages.includes(damaged) ? it : itOnPosix)(
      `reports ${title}, hides no other file and loses no approval`,
      async () => {
        const scratch = new Scratch();
        const scanner = new Scanner(scratch.machine, new Store(scratch.machine));
        const snapshot = () => scanner.scan({ workspace: scratch.workspace });
        const approved = () =>
          snapshot().servers.flatMap(({ declaration, verdict }) =>
            verdict.status === 'approved' ? declaration.file : [],
          );
        const [file, other] = [scratch.write('.cursor/mcp.json', good), scratch.write('.roo/mcp.json', good)];
        await new Decisions(scanner, 'test').approve(snapshot().servers);

        rmSync(file);
        damage(file);
        const [problem, ...more] = snapshot().discovery.problems;
        assert.deepEqual([problem.file, problem.line, more], [file, line, []]);
        assert.match(problem.message, cause);
        assert.deepEqual(approved(), [other]);

        rmSync(file, { recursive: true });
        scratch.write(file, good);
        assert.deepEqual(approved(), [file, other]);
      },
    );
  }

  itOnPosix('reports a file that the user may not read', () => {
    const scratch = new Scratch();
    const file = scratch.write('.cursor/mcp.json', good);
    chmodSync(file, 0);
    // Root may read anything, so it looks as someone else.
    const isRoot = process.geteuid?.() === 0;
    if (isRoot) process.seteuid?.(65534);
    try {
      assert.equal(look(scratch).problems.find((problem) => problem.file === file)?.message, 'permission denied');
    } finally {
      if (isRoot) process.seteuid?.(0);
    }
  });

  it('holds only the entry that is wrong, not its neighbours', () => {
    const scratch = new Scratch();
    scratch.write('.cursor/mcp.json', { mcpServers: { bad: { command: [1] }, good: server } });
    assert.deepEqual(
      look(scratch).declarations.map(({ fault }) => fault !== undefined),
      [true, false],
    );
  });

  it('reports a syntax error and a duplicate key in TOML and YAML with their lines', () => {
    const scratch = new Scratch();
    scratch.write('.codex/config.toml', '[mcp_servers.a]\ncommand = "x"\ncommand = "y"\n');
    scratch.write('~/.codex/config.toml', '\n[mcp_servers.a\n');
    scratch.write('.continue/mcpServers/x.yaml', 'mcpServers:\n  - command: x\n\n    command: y\n');
    scratch.write('.gemini/agents/x.md', '---\nname: x\n\n\nmcpServers: a: b\n---\n');
    assert.deepEqual(
      look(scratch)
        .problems.map(({ line }) => line)
        .sort(),
      [2, 3, 4, 5],
    );
  });

  it('refuses each oversized input under a memory cap, and still lists the rest', () => {
    const scratch = new Scratch();
    const laughs = Array.from({ length: 30 }, (_, n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}, *a${n}]`).join('\n');
    const oversized: [string, string, RegExp][] = [
      ['.vscode/mcp.json', '['.repeat(8 << 20), /64 levels/],
      ['.cursor/mcp.json', `{"x": [${'{},'.repeat(2 << 20)}{}]}`, /limit of 250000 values/],
      ['.roo/mcp.json', `{${'"a":1,'.repeat(1 << 20)}}`, /more than 100 errors/],
      ['.zed/settings.json', `{${' '.repeat(15 << 20)}/**/}`, /blanks in a row/],
      ['~/.claude.json', `{"history": ${'['.repeat(8 << 20)}`, /64 levels/],
      ['.codex/config.toml', `a = ${'['.repeat(100_000)}`, /nested|syntax/],
      ['~/.codex/config.toml', '#'.repeat(1 << 20), /limit of 256 KB/],
      ['.continue/mcpServers/laughs.yaml', `a0: &a0 x\n${laughs}`, /aliases repeat/],
      ['.continue/mcpServers/cycle.yaml', 'a: &a [*a]', /64 levels/],
      ['.continue/mcpServers/deep.yaml', '['.repeat(20_000), /nested|syntax/],
      ['.claude/agents/x.md', `---\nmcpServers:\n${'- a\n'.repeat(1 << 18)}`, /limit of 128 KB/],
    ];
    for (const [file, content] of oversized) scratch.write(file, content);
    scratch.write('.mcp.json', good);
    const run = scratch.cli(['scan', '--format', 'json'], {
      env: { ...scratch.env, NODE_OPTIONS: '--max-old-space-size=256' },
    });
    assert.equal(run.status, 2, run.stderr);
    const { servers, problems } = JSON.parse(run.stdout) as {
      servers: unknown[];
      problems: { file: string; message: string }[];
    };
    assert.equal(servers.length, 1);
    for (const [file, , cause] of oversized) {
      assert.match(problems.find((problem) => problem.file === scratch.path(file))?.message ?? file, cause);
    }
  });

  it('reports a folder of agents that is too large to search, and not a large project folder', () => {
    const scratch = new Scratch();
    for (let index = 0; index <= 2000; index++) scratch.write(`.claude/agents/${index}`, '');
    assert.match(look(scratch).problems[0].message, /limit of 2000 entries/);
    const workspace = { folders: [scratch.path('.claude/agents')] };
    scratch.write('.claude/agents/.git', '');
    assert.deepEqual(look(scratch, {}, { ...scratch, workspace } as Scratch).problems, []);
  });

  it("reads a Claude Code state file that is past every other file's limits", () => {
    const scratch = new Scratch();
    const history = `[${`{"display": "${'x'.repeat(20)}"},`.repeat(600_000)}{}]`;
    const project = `${JSON.stringify(scratch.project)}: {"history": ${history},\n${JSON.stringify(good).slice(1)}`;
    scratch.write('~/.claude.json', `{"projects": {${project}}}`);
    const { declarations, problems } = look(scratch);
    assert.deepEqual([declarations.map(({ scope, line }) => [scope, line]), problems], [[['local', 2]], []]);
  });
});
