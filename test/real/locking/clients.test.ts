import assert from 'node:assert/strict';

import { delimiter, join } from 'node:path';
import { claude, codex, copilot, gemini, installClients } from '../../support/clients';
import { Project } from '../../support/clients/project';

import { managers, Registry } from '../../support/registry';
import { installTimeout, node24 } from '../../support/tools';
import { cliOnLoopback, codeOf, isRefused, loseDownloads, publishFirst, publishNext } from './user';

for (const client of [claude, copilot, gemini, codex]) {
  describe(`locked packages through exec in ${client.name}`, () => {
    let project: Project;
    let registry: Registry;
    let env: Record<string, string>;
    const names = ['nodesrv', 'pysrv'];
    const each = (work: (ecosystem: 'npm' | 'pypi', name: string) => unknown) => {
      work('npm', names[0]);
      work('pypi', names[1]);
    };
    // With no account, a chat of Claude Code ends before a download could. This command waits for its servers.
    const args = client === claude ? ['mcp', 'list'] : client.args;
    // An install on a busy machine can take longer than a client waits by default.
    const patience = client === codex ? { startup_timeout_sec: 240 } : { timeout: 240_000 };
    const codes = () => names.map((name) => codeOf(project.marker(name)));
    const starts = (expected = names, throughExec = true) =>
      project.starts([...expected, 'control'], { throughExec, env, args });

    before(async function () {
      this.timeout(installTimeout);
      installClients();
      project = new Project(client);
      env = {
        PATH: [client.bin(), managers.uv(), join(node24(), 'bin'), '/usr/bin', '/bin'].join(delimiter),
        MCP_TIMEOUT: '240000',
      };
      project.scratch.env.PATH = env.PATH;
      project.scratch.write('.claude/settings.json', { enableAllProjectMcpServers: true });
      registry = await new Registry(project.scratch).open();
      each((ecosystem, name) => publishFirst(registry, ecosystem, name));
      project.approve({
        control: project.entry('control'),
        nodesrv: { command: 'npx', args: ['-y', 'nodesrv@latest', project.marker('nodesrv').file], ...patience },
        pysrv: { command: 'uvx', args: ['pysrv@latest', project.marker('pysrv').file], ...patience },
      });
      project.git('add', '.');
      each((ecosystem, name) => publishNext(registry, ecosystem, name));
    });

    it('run neither a new release nor a new dependency, which the client alone does run', async () => {
      await starts(names, false);
      assert.deepEqual(codes(), ['1.1.0 1.1.0', '1.1.0 1.1.0']);
      await starts();
      assert.deepEqual(codes(), ['1.0.0 1.0.0', '1.0.0 1.0.0']);
      project.git('diff', '--exit-code');
    });

    it('do not start from a tarball that was published again', async () => {
      loseDownloads(project.scratch);
      each((ecosystem, name) => registry.publishServer(ecosystem, name, '1.0.0', { variant: '-republished' }));
      const before = project.marker('control').starts.length;
      const until = () =>
        names.every((name) => isRefused(project.scratch, name)) && project.marker('control').starts.length > before;
      await project.starts(['control'], { throughExec: true, env, args, until });
    });

    it('run an update once it is taken', async () => {
      each((ecosystem, name) => publishNext(registry, ecosystem, name, '1.2.0'));
      for (const name of names) {
        const { status, stderr } = cliOnLoopback(project.scratch, ['update', name, '--to', '1.2.0']);
        assert.equal(status, 0, stderr);
      }
      await starts();
      assert.deepEqual(codes(), ['1.2.0 1.2.0', '1.2.0 1.2.0']);
    });
  });
}
