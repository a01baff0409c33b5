import assert from 'node:assert/strict';
import { chmodSync, existsSync, renameSync, rmSync } from 'node:fs';
import { Store } from '../../../src/approval/store';
import { Scanner } from '../../../src/scan/scanner';
import { originOf } from '../../../src/scan/origin';
import { Scratch } from '../../support/scratch';
import { commit, git } from './showcase';

describe('the commit behind an entry', () => {
  let scratch: Scratch;
  const declare = (command: string, others = {}) =>
    scratch.write('.vscode/mcp.json', { servers: { a: { command }, ...others } });
  const origin = async (folder = scratch.project, machine = scratch.machine) => {
    const snapshot = new Scanner(scratch.machine, new Store(scratch.machine)).scan({
      workspace: { folders: [folder] },
    });
    const found = await originOf(snapshot.declarations[0], machine);
    return typeof found === 'object' ? found.subject : found;
  };
  beforeEach(() => {
    scratch = new Scratch();
    git(scratch, 'init', '--quiet', '--initial-branch=main');
    declare('one');
    commit(scratch, 'Add');
  });

  function trap() {
    const program = scratch.write('../trap.sh', `#!/bin/sh\ntouch '${scratch.path('../ran')}'\nexit 1\n`);
    chmodSync(program, 0o755);
    return { program, hasRun: () => existsSync(scratch.path('../ran')) };
  }

  it('is the one on the merged branch, not the merge or a later edit of the file', async () => {
    git(scratch, 'switch', '--quiet', '--create', 'topic');
    declare('two');
    commit(scratch, 'Change');
    git(scratch, 'switch', '--quiet', 'main');
    git(scratch, 'merge', '--quiet', '--no-ff', '--message', 'Merge', 'topic');
    declare('two', { b: { command: 'other' } });
    commit(scratch, 'Add another');
    assert.equal(await origin(), 'Change');
  });

  it('is none for an edit that is not committed', async () => {
    declare('two');
    assert.equal(await origin(), 'uncommitted');
  });

  it('is unknown in a shallow clone, outside a repository and without git', async () => {
    declare('two');
    commit(scratch, 'Change');
    git(scratch, 'clone', '--quiet', '--depth=1', `file://${scratch.project}`, '../shallow');
    assert.equal(await origin(scratch.path('../shallow')), undefined);
    assert.equal(
      await origin(scratch.project, { ...scratch.machine, env: { PATH: scratch.folder('empty') } }),
      undefined,
    );
    rmSync(scratch.path('.git'), { recursive: true });
    assert.equal(await origin(), undefined);
  });

  it('is found without running a program that the repository’s config names', async () => {
    const { program, hasRun } = trap();
    declare('two');
    scratch.write('.gitattributes', '* diff=x filter=x\n');
    commit(scratch, 'Change');
    const keys = ['core.fsmonitor', 'core.pager', 'pager.rev-list', 'diff.external', 'diff.x.textconv', 'gpg.program'];
    for (const key of [...keys, 'filter.x.clean', 'filter.x.smudge']) git(scratch, 'config', key, program);
    git(scratch, 'config', 'log.showSignature', 'true');
    assert.equal(await origin(), 'Change');
    assert(!hasRun());
    assert.throws(() => git(scratch, 'log', '--patch'));
    assert(hasRun(), 'an ordinary git command does run it');
  });

  it('fetches nothing that a partial clone lacks', async () => {
    const { program, hasRun } = trap();
    const blob = git(scratch, 'rev-parse', 'HEAD:.vscode/mcp.json').trim();
    declare('two');
    commit(scratch, 'Change');
    renameSync(scratch.path(`.git/objects/${blob.slice(0, 2)}/${blob.slice(2)}`), scratch.path('../blob'));
    const remote = { url: scratch.folder('remote'), promisor: 'true', uploadpack: program };
    for (const [key, value] of Object.entries(remote)) git(scratch, 'config', `remote.origin.${key}`, value);
    assert.equal(await origin(), undefined);
    assert(!hasRun());
    assert.throws(() => git(scratch, 'cat-file', 'blob', blob));
    assert(hasRun(), 'an ordinary git command does run it');
  });
});
