import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  agentHostRuntime,
  claude,
  codex,
  copilot,
  gemini,
  installClients,
  runClient,
  type RealClient,
} from '../../support/clients';
import { Project } from '../../support/clients/project';
import { eventuallyPasses } from '../../support/eventually';
import { onLoopback } from '../../support/loopback';
import { Marker } from '../../support/marker';
import { Scratch } from '../../support/scratch';
import { installTimeout } from '../../support/tools';
import { everything, filesystem } from './official-servers';
import { processesWith } from './world';

function protect(scratch: Scratch, name: string, ...options: string[]) {
  scratch.approve(name);
  const { status, stderr } = scratch.cli(['protect', name, ...options]);
  assert.equal(status, 0, stderr);
}

describe('protected servers in real clients', function () {
  this.timeout(installTimeout);
  before(() => installClients());

  it("serve Claude Code from a user's entry and from a repository's, confined", async () => {
    const scratch = new Scratch();
    const [open, closed] = [scratch.folder('project/open'), scratch.folder('project/closed')];
    scratch.write('closed/secret', 'hidden text');
    scratch.write('~/.claude.json', { mcpServers: { everything: { ...everything, env: { OWN: '${GIVEN}' } } } });
    claude.setUp(scratch);
    // The server itself would allow the whole project.
    const repositoryFile = claude.declare(scratch, { files: filesystem(scratch.project) });
    const before = readFileSync(repositoryFile, 'utf8');
    protect(scratch, 'everything');
    protect(scratch, 'files', '--write', open);
    assert.equal(readFileSync(repositoryFile, 'utf8'), before);
    assert.equal(scratch.cli(['check']).status, 0);

    const calls = [
      ['mcp__everything__get-env', {}],
      ['mcp__files__write_file', { path: join(open, 'note'), content: 'from claude' }],
      ['mcp__files__read_text_file', { path: join(closed, 'secret') }],
    ];
    const model = spawn(...onLoopback(process.execPath, [join(__dirname, 'mock-model.cjs'), JSON.stringify(calls)]));
    try {
      const origin = `${await once(model.stdout, 'data')}`.trim();
      const { output } = await runClient(claude, scratch, {
        args: ['-p', 'hi', '--allowedTools', 'mcp__everything,mcp__files'],
        env: { ANTHROPIC_BASE_URL: origin, ANTHROPIC_API_KEY: 'placeholder', GIVEN: 'given-value' },
      });
      assert.match(output, /\.mcp-latch-servers.*OWN.*given-value.*Successfully wrote.*(ENOENT|does not exist)/s);
      assert.doesNotMatch(output, /hidden text|ANTHROPIC_API_KEY/);
      assert.equal(readFileSync(join(open, 'note'), 'utf8'), 'from claude');
    } finally {
      model.stdin.end();
    }
    await eventuallyPasses(() => assert.deepEqual(processesWith(scratch.root), []));
  });

  const userEntries = {
    claude: (scratch, entry) => scratch.write('~/.claude.json', { mcpServers: { marked: entry } }),
    copilot: (scratch, entry) => scratch.write('~/.copilot/mcp-config.json', { mcpServers: { marked: entry } }),
    gemini: (scratch, entry) => scratch.write('~/.gemini/settings.json', { mcpServers: { marked: entry } }),
  };

  for (const client of [claude, copilot, gemini, codex]) {
    it(`start through the launcher in ${client.name}, and end when it is killed`, async () => {
      const scratch = new Scratch();
      const marker = new Marker(scratch, 'marked');
      const { command, args } = marker.entry();
      userEntries[client.name]?.(scratch, { command, args });
      client.setUp(scratch);
      if (client === codex) {
        appendFileSync(
          scratch.path(codex.settings),
          `[mcp_servers.marked]\ncommand = "${command}"\nargs = ${JSON.stringify(args)}\n`,
        );
      }
      protect(scratch, 'marked', '--write', scratch.folder('markers'));
      // The first process in a sandbox is its init.
      assert.deepEqual(await pidsUnder(client, scratch, marker), [2]);
      await eventuallyPasses(() => assert.deepEqual(processesWith(marker.file), []));
    });
  }

  /** Runs the client until it has listed the server's tools, and gives the process ids that the server saw as its own. */
  async function pidsUnder(client: RealClient, scratch: Scratch, marker: Marker) {
    const [starts, calls] = [marker.starts.length, marker.calls.length];
    await runClient(client, scratch, { until: () => marker.calls.slice(calls).includes('tools/list') });
    return [...new Set(marker.starts.slice(starts).map(({ pid }) => pid))];
  }

  for (const name of ['claude', 'copilot', 'gemini', 'codex', "VS Code's agent host"]) {
    it(`start from a repository's entry confined in ${name}, once that is rewritten`, async () => {
      const reader = { claude, copilot, gemini, codex }[name];
      const project = new Project(reader ?? copilot);
      const { scratch } = project;
      const marker = project.marker('marked');
      const file = project.client.declare(scratch, { marked: marker.entry() });
      const before = readFileSync(file, 'utf8');
      const client = reader ?? agentHostRuntime({});
      assert.ok((await pidsUnder(client, scratch, marker))[0] > 2);

      protect(scratch, 'marked', '--edit-config', '--write', scratch.folder('markers'));
      project.sync();
      assert.deepEqual(await pidsUnder(client, scratch, marker), [2]);
      assert.equal(scratch.cli(['protect', 'marked', '--off']).status, 0);
      assert.equal(readFileSync(file, 'utf8'), before);
    });
  }

  for (const client of [copilot, gemini]) {
    it(`start confined again in ${client.name}, once sync has mended an entry that was put back`, async () => {
      const scratch = new Scratch();
      const marker = new Marker(scratch, 'marked');
      const file = userEntries[client.name](scratch, marker.entry());
      client.setUp(scratch);
      const before = readFileSync(file, 'utf8');
      protect(scratch, 'marked', '--write', scratch.folder('markers'));
      scratch.write(file, before);
      assert.ok((await pidsUnder(client, scratch, marker))[0] > 2);

      assert.match(scratch.cli(['sync']).stderr, /"marked" had lost its protection/);
      assert.deepEqual(await pidsUnder(client, scratch, marker), [2]);
    });
  }

  it('do not start in claude after sync, while their entry in ~/.claude.json is put back', async () => {
    const project = new Project(claude);
    const { scratch } = project;
    const file = userEntries.claude(scratch, project.entry('marked'));
    claude.setUp(scratch);
    project.approve({ control: project.entry('control') });
    const before = readFileSync(file, 'utf8');
    protect(scratch, 'marked', '--write', scratch.folder('markers'));
    scratch.write(file, before);
    await project.starts(['control', 'marked']);

    assert.match(project.sync(), /"marked" is no longer protected/);
    await project.starts(['control']);
    assert.equal(scratch.cli(['protect', 'marked', '--edit-config']).status, 0);
    assert.deepEqual(await pidsUnder(claude, scratch, project.marker('marked')), [2]);
  });

  it('are not set to be confined while a client that nothing stops would start them directly', () => {
    const scratch = new Scratch();
    const marker = new Marker(scratch, 'marked');
    const file = scratch.write('.cursor/mcp.json', { mcpServers: { marked: marker.entry() } });
    const before = readFileSync(file, 'utf8');
    scratch.approve('marked');
    const { status, stderr } = scratch.cli(['protect', 'marked']);
    assert.match(stderr, /Cursor would still start it unconfined[^]*--edit-config[^]*--partial/);
    assert.deepEqual([status, marker.starts], [2, []]);
    assert.match(scratch.cli(['protect', 'marked', '--show']).stdout, /is not protected/);

    protect(scratch, 'marked', '--partial', '--write', scratch.folder('markers'));
    assert.match(scratch.cli(['protect', 'marked', '--memory', '256']).stdout, /NOT in .*Cursor/);
    assert.equal(readFileSync(file, 'utf8'), before);
  });
});
