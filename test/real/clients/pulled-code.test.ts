import assert from 'node:assert/strict';
import { claude, codex, copilot, gemini, installClients } from '../../support/clients';
import { Project } from '../../support/clients/project';
import { Clone } from '../../support/clone';
import { installTimeout } from '../../support/tools';
import { query, workspaceServer } from '../../support/workspace-server';

describe('workspace code, through exec', function () {
  before(function () {
    this.timeout(installTimeout);
    installClients();
  });

  for (const client of [claude, copilot, gemini, codex]) {
    it(`starts in ${client.name} after my own commit, and not after a pull`, async () => {
      const project = new Project(client);
      const { mine, theirs } = Clone.pair(project.scratch, workspaceServer);
      const local = { command: process.execPath, args: ['tools/server.mjs', project.marker('local').file] };
      project.approve({ control: project.entry('control'), local });

      mine.commit('Mine', { 'tools/server.mjs': `${workspaceServer['tools/server.mjs']}// mine\n` });
      assert.match(await project.starts(['control', 'local'], { throughExec: true }), /Edited here.*server\.mjs/);

      theirs.commit('Theirs', { 'tools/query.mjs': query('drop table users') });
      mine.git('pull');
      assert.match(await project.starts(['control'], { throughExec: true }), /blocked "local".*query\.mjs changed/);
    });
  }
});
