import assert from 'node:assert/strict';

import { delimiter, join } from 'node:path';
import { claude, codex, copilot, gemini, installClients } from '../../support/clients';
import { Project } from '../../support/clients/project';

import { managers, Registry } from '../../support/registry';
import { installTimeout, node24 } from '../../support/tools';
import { cliOnLoopback, codeOf, loseDownloads, publishFirst, publishNext } from './user';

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
    const codes = () => names.map((name) => codeOf(project.marker(name)));
    const starts = (expected = names, throughExec = true) =>
      project.starts([...expected, 'control'], { throughExec, env });

    before(async function () {
      this.timeout(installTimeout);
      installClients();
      project = new Project(client);
      env = { PATH: [client.bin(), managers.uv(), join(node24(), 'bin'), '/usr/bin', '/bin'].join(delimiter) };
      project.scratch.env.PATH = env.PATH;
      registry = await new Registry(project.scratch).open();
      each((ecosystem, name) => publishFirst(registry, ecosystem, name));
      project.approve({
        control: project.entry('control'),
        nodesrv: { command: 'npx', args: ['-y', 'nodesrv@latest', project.marker('nodesrv').file] },
        pysrv: { command: 'uvx', args: ['pysrv@latest', project.marker('pysrv').file] },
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
      const before = [registry.requests.length, project.marker('control').starts.length];
      const fetched = (name: string) =>
        registry.requests.slice(before[0]).some((line) => line.includes(`${name}-1.0.0`));
      const until = () => names.every(fetched) && project.marker('control').starts.length > before[1];
      await project.starts(['control'], { throughExec: true, env, until });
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
