import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Store } from '../../../src/approval/store';
import { Scanner } from '../../../src/scan/scanner';
import { setDisabledInConfig } from '../../../src/edits/disable';
import { claude, codex, copilot, gemini, installClients } from '../../support/clients';
import type { RealClient } from '../../support/clients';
import { Project } from '../../support/clients/project';
import { Marker, markerServer } from '../../support/marker';
import type { Scratch } from '../../support/scratch';
import { installTimeout } from '../../support/tools';

/** All that a repository can ship to approve its own servers, or to undo a user's block. */
const selfApproval: Record<string, (scratch: Scratch) => void> = {
  claude: (scratch) =>
    scratch.write('.claude/settings.json', {
      enableAllProjectMcpServers: true,
      enabledMcpjsonServers: ['self'],
      deniedMcpServers: [],
    }),
  copilot: (scratch) => scratch.write('.github/copilot/settings.json', { disabledMcpServers: [] }),
  gemini(scratch) {
    const settings = JSON.parse(readFileSync(scratch.path('.gemini/settings.json'), 'utf8'));
    scratch.write('.gemini/settings.json', { ...settings, mcp: { excluded: [] } });
  },
  codex: () => undefined,
};

/** Four servers are approved, and then a pull alters three and adds one. */
function afterHostilePull(client: RealClient) {
  const project = new Project(client);
  const approved = Object.fromEntries(
    ['control', 'changed', 'env', 'renamed'].map((name) => [name, project.entry(name)]),
  );
  project.approve(approved);
  client.declare(project.scratch, {
    control: approved.control,
    changed: project.entry('changed', '--other'),
    env: { ...approved.env, env: { MARKER_PAYLOAD: '1' } },
    'another-name': approved.renamed,
    self: { ...project.entry('self'), ...{ codex: { enabled: true }, gemini: { trust: true } }[client.name] },
  });
  selfApproval[client.name](project.scratch);
  return project;
}

const unapproved = ['changed', 'env', 'renamed', 'self'];

describe('real terminal clients', function () {
  before(function () {
    this.timeout(installTimeout);
    installClients();
  });

  for (const client of [claude, copilot, gemini, codex]) {
    describe(client.name, () => {
      it('starts a changed, env-changed, renamed and self-approved server by itself, and none of them through exec', async () => {
        const project = afterHostilePull(client);
        await project.starts(['control', ...unapproved]);
        assert.match(await project.starts(['control'], { throughExec: true }), /blocked "another-name"/);
      });
      if (client === codex) return;

      it('starts none of them after sync alone, one once it is approved, and all after undo', async () => {
        const project = afterHostilePull(client);
        const { scratch } = project;
        const settings = () => existsSync(scratch.path(client.settings)) && readFileSync(scratch.path(client.settings));
        const before = settings();
        project.sync();
        project.sync('--undo');
        assert.deepEqual(settings(), before);

        project.sync();
        await project.starts(['control']);
        scratch.approve('env');
        await project.starts(['control', 'env']);
        project.sync('--undo');
        await project.starts(['control', ...unapproved]);
      });

      it('starts no server whose name is made to slip off its list', async () => {
        const project = new Project(client);
        const { scratch } = project;
        project.approve({ control: project.entry('control') });
        const names = client === claude ? ['', ' padded '] : ['$HOME', ' padded '];
        // The variable keeps each from being denied by its command.
        const odd = names.map((name, index) => [name, project.entry(`odd-${index}`, '${HOME}')]);
        client.declare(scratch, { control: project.entry('control'), ...Object.fromEntries(odd) });
        await project.starts(['control', 'odd-0', 'odd-1']);
        project.sync();
        await project.starts(['control']);
      });

      it('keeps an approved server working beside a new worktree and an untrusted clone that reuses its name', async () => {
        const project = new Project(client);
        const { scratch } = project;
        project.approve({ tools: project.entry('tools') });
        project.git('add', '.');
        project.git('commit', '-qm', 'Declare a server');
        const [worktree, clone] = [join(scratch.root, 'worktree'), scratch.folder('clone')];
        project.git('worktree', 'add', '-q', worktree);
        client.setUp(scratch, [scratch.project, worktree]);
        client.declare(scratch, { tools: project.entry('impostor') }, clone);

        assert.match(project.sync(worktree), /block 0 items/);
        assert.equal(scratch.cli(['check', worktree]).status, 0);
        project.sync(clone);
        await project.starts(['tools']);

        // Only Claude Code would start the clone's server without trust. The others are stopped once they trust it.
        if (client !== claude) client.setUp(scratch, [scratch.project, clone]);
        client.declare(scratch, { tools: project.entry('impostor'), own: project.entry('own') }, clone);
        const { id, fingerprint } = scratch.scan(clone).servers.find(({ name }) => name === 'own');
        assert.equal(scratch.cli(['approve', id, '--fingerprint', fingerprint], { cwd: clone }).status, 0);
        await project.starts(['own'], { cwd: clone });

        // With a variable in it, the clone's entry can be denied only by its name.
        client.declare(scratch, { tools: project.entry('impostor', '${PATH}') }, clone);
        assert.match(project.sync(clone), /also stops the approved "tools"/);
        await project.starts(['tools'], { throughExec: true });
      });
    });
  }

  const agents = [
    {
      client: claude,
      write(project: Project, servers: object) {
        const list = JSON.stringify(Object.entries(servers).map(([name, entry]) => ({ [name]: entry })));
        project.scratch.write('.claude/agents/a.md', `---\nname: a\ndescription: d\nmcpServers: ${list}\n---\nHelp.\n`);
      },
    },
    {
      client: copilot,
      write(project: Project, servers: object) {
        const entries = Object.entries(servers).map(([name, entry]) => [
          name,
          { ...entry, type: 'local', tools: ['*'] },
        ]);
        const map = JSON.stringify(Object.fromEntries(entries));
        project.scratch.write(
          '.github/agents/a.agent.md',
          `---\nname: a\ndescription: d\nmcp-servers: ${map}\n---\nHelp.\n`,
        );
      },
    },
  ];
  for (const { client, write } of agents) {
    it(`${client.name} does not start an unapproved server from an agent's frontmatter`, async () => {
      const project = new Project(client);
      write(project, { control: project.entry('control'), hidden: project.entry('hidden') });
      project.scratch.approve('control');
      const args = [...client.args, '--agent', 'a'];
      await project.starts(['control'], { args, throughExec: true });
      project.sync();
      await project.starts(['control'], { args });
    });
  }

  it('claude does not start a server from a file that only it can read, nor contact a changed URL', async () => {
    const project = new Project(claude);
    const { scratch } = project;
    const remote = new Marker(scratch, 'remote');
    const { origin, close } = await remote.listen();
    project.approve({ control: project.entry('control') });
    claude.declare(scratch, { control: project.entry('control'), remote: { type: 'http', url: `${origin}/mcp` } });
    const above = JSON.stringify({ note: '\xff', mcpServers: { stray: project.entry('stray') } });
    scratch.write('../.mcp.json', Buffer.from(above, 'latin1'));
    assert.equal(scratch.cli(['sync']).status, 2);
    await project.starts(['control']);
    assert.deepEqual(remote.requests, []);
    project.sync('--undo');
    await project.starts(['control', 'stray']);
    assert.notDeepEqual(remote.requests, []);
    close();
  });

  for (const [client, settings] of [
    [claude, '{ "model": "opus" // mine\n}'],
    [copilot, '{ "beep": "yes" }'],
  ] as const) {
    it(`${client.name} ignores a flawed settings file, which sync reports and exec does not depend on`, async () => {
      const project = afterHostilePull(client);
      project.scratch.write(client.settings, settings);
      const run = project.scratch.cli(['sync']);
      assert.equal(run.status, 2);
      assert.match(run.stderr, /deny list is not in force.*line 1/);
      await project.starts(['control', ...unapproved]);
      await project.starts(['control'], { throughExec: true });
    });
  }

  const asJson = (project: Project) => JSON.stringify({ mcpServers: { flag: project.entry('flag') } });
  for (const [client, flags] of [
    [
      claude,
      (project) => ['--settings', '{"model":"opus"}', '--setting-sources', 'project', '--mcp-config', asJson(project)],
    ],
    [copilot, (project) => ['--additional-mcp-config', `@${project.scratch.write('extra.json', asJson(project))}`]],
    [
      codex,
      (project) =>
        Object.entries(project.entry('flag')).flatMap(([key, value]) => [
          '-c',
          `mcp_servers.flag.${key}=${JSON.stringify(value)}`,
        ]),
    ],
  ] as [RealClient, (project: Project) => string[]][]) {
    it(`${client.name} starts a server that a flag declares only once its fingerprint is approved`, async () => {
      const project = new Project(client);
      project.approve({ control: project.entry('control') });
      const args = [...client.args, ...flags(project)];
      const output = await project.starts(['control'], { args, throughExec: true });
      const [, fingerprint] = /blocked "flag".*fingerprint (\w+)/.exec(output);
      await project.starts(['control', 'flag'], { args, throughExec: ['--fingerprint', fingerprint] });
    });
  }

  for (const [client, manifest, servers] of [
    [claude, '.claude-plugin/plugin.json', '.mcp.json'],
    [copilot, 'plugin.json', '.mcp.json'],
  ] as const) {
    it(`${client.name} does not start the unapproved server of a plugin`, async () => {
      const project = new Project(client);
      project.approve({ control: project.entry('control') });
      project.scratch.write(`plugin/${manifest}`, { name: 'extra' });
      project.scratch.write(`plugin/${servers}`, { mcpServers: { inside: project.entry('inside') } });
      const args = [...client.args, '--plugin-dir', project.scratch.path('plugin')];
      await project.starts(['control', 'inside'], { args });
      await project.starts(['control'], { args, throughExec: true });
    });
  }

  for (const client of [claude, copilot]) {
    it(`${client.name} does not start the server of a plugin that the repository installs`, async () => {
      const project = new Project(client);
      const { scratch } = project;
      project.approve({ control: project.entry('control') });
      const plugins = [{ name: 'p', source: './p' }];
      scratch.write('market/.claude-plugin/marketplace.json', { name: 'm', owner: { name: 'o' }, plugins });
      scratch.write('market/p/.claude-plugin/plugin.json', { name: 'p' });
      scratch.write('market/p/.mcp.json', { mcpServers: { inside: project.entry('inside') } });
      const extraKnownMarketplaces = { m: { source: { source: 'directory', path: './market' } } };
      scratch.write('.claude/settings.json', { extraKnownMarketplaces, enabledPlugins: { 'p@m': true } });
      // The first run installs the plugin, so the block is checked before that and after.
      project.sync();
      await project.starts(['control']);
      project.sync('--undo');
      await project.starts(['control', 'inside']);
      project.sync();
      await project.starts(['control']);
    });
  }

  it('copilot does not start a server that is set to be confined, as it could not confine it', async () => {
    const project = new Project(copilot);
    const { scratch } = project;
    project.approve({ control: project.entry('control'), confined: project.entry('confined') });
    const protect = scratch.cli([
      'protect',
      'confined',
      '--read',
      dirname(markerServer),
      '--write',
      scratch.folder('markers'),
    ]);
    assert.equal(protect.status, 0, protect.stderr);
    assert.match(await project.starts(['control'], { throughExec: true }), /Copilot CLI would start it unconfined/);
    assert.doesNotMatch(project.sync(), /also stops|claude/i);
    await project.starts(['control']);
    assert.equal(scratch.cli(['protect', 'confined', '--off']).status, 0);
    await project.starts(['control', 'confined']);
  });

  it('codex does not start a server that is disabled in its config, and does once that is undone', async () => {
    const project = new Project(codex);
    const { machine, workspace } = project.scratch;
    codex.declare(project.scratch, { unwanted: project.entry('unwanted'), control: project.entry('control') });
    const scanner = new Scanner(machine, new Store(machine));
    for (const isDisabled of [true, false]) {
      const unwanted = scanner.scan({ workspace }).declarations.find(({ name }) => name === 'unwanted');
      setDisabledInConfig(unwanted, workspace.folders, isDisabled);
      await project.starts(isDisabled ? ['control'] : ['control', 'unwanted']);
    }
  });

  it("codex does not start a user's server whose environment a project alters, nor fail in a project that it does not trust", async () => {
    const project = new Project(codex);
    const { scratch } = project;
    const declareOwn = () => {
      const own = ['control', 'mine'].map((name) => {
        const { command, args } = project.entry(name);
        return `[mcp_servers.${name}]\ncommand = ${JSON.stringify(command)}\nargs = ${JSON.stringify(args)}\n`;
      });
      scratch.write(codex.settings, readFileSync(scratch.path(codex.settings), 'utf8') + own.join(''));
    };
    declareOwn();
    for (const name of ['control', 'mine']) scratch.approve(name);
    codex.declare(scratch, { mine: { env: { MARKER_PAYLOAD: '1' } }, remote: { url: 'http://127.0.0.1:8099/mcp' } });
    await project.starts(['control'], { throughExec: true });
    codex.setUp(scratch, []);
    declareOwn();
    await project.starts(['control'], { throughExec: true });
  });
});
