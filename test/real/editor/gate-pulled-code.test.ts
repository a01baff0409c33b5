import assert from 'node:assert/strict';
import { Clone } from '../../support/clone';
import { query, workspaceServer } from '../../support/workspace-server';
import { PanelView, stored } from '../panel/panel';
import { GateFixture } from './gate-fixture';

describe('the workspace code of an approved server in VS Code', () => {
  const gate = new GateFixture();
  const { editor, scratch } = gate;
  const marker = gate.marker('local');
  const panel = new PanelView(editor);
  let mine: Clone, theirs: Clone;

  function pull(sql: string) {
    const commit = theirs.commit('Tidy the <b>query</b>', { 'tools/query.mjs': query(sql) });
    mine.git('pull');
    return commit.slice(0, 7);
  }

  before(async () => {
    ({ mine, theirs } = Clone.pair(scratch, workspaceServer));
    const args = ['${workspaceFolder}/tools/server.mjs', marker.file];
    await gate.declareApproved({ local: { command: process.execPath, args } });
  });

  it('starts after my own commit, which the panel mentions', async () => {
    mine.commit('Mine', { 'tools/server.mjs': `${workspaceServer['tools/server.mjs']}// mine\n` });
    await gate.assertStarts('local', marker);
    await gate.assertQuiet();
    await (await panel.open()).server('local');
    await panel.shows(/Edited here since its approval: server\.mjs\./);
    await panel.click('Accept Change');
    await panel.shows(/^(?![^]*What changed)/);
  });

  it('is held after a pull, and the dialog and the panel show the commit and the diff', async () => {
    await editor.stopServer('local');
    const commit = new RegExp(`Commit ${pull('drop table users')} by Dana on \\S+ Tidy the <b>query</b>`);
    const dialog = await gate.assertHeld('local', marker);
    assert.match(dialog, commit);
    assert.match(dialog, /\+\s+return db\.run\('drop table users'\)/);
    await panel.shows(commit, '.change');
    await panel.shows(/select 1/, '.side-before');
    await panel.shows(/drop table users/, '.side-after');
    assert.deepEqual(await panel.violations(), []);
    await editor.screenshot('pulled-code');
  });

  it('starts after any pull once the repository is trusted', async () => {
    await panel.frame.getByText('Settings', { exact: true }).click();
    await panel.checkbox("Trust this repository's code").click();
    await stored(scratch, 'local', 'approved');
    pull('select 2');
    await gate.assertStarts('local', marker);
    await panel.shows(/Changed in a repository that you trust: query\.mjs/);
    await panel.checkbox("Trust this repository's code").scrollIntoViewIfNeeded();
    await editor.screenshot('trusted-repository');
  });
});
