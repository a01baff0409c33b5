import assert from 'node:assert/strict';
import { symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { filesIn, keep, restore } from '../../../src/locking/data';
import { Scratch } from '../../support/scratch';
import { itOnPosix } from '../discovery/look';

describe("a server's data, where the server has turned a folder into a link", () => {
  function linkedTree() {
    const scratch = new Scratch();
    const [tree, kept, outside] = [
      scratch.folder('tree'),
      scratch.folder('kept'),
      dirname(scratch.write('~/own/key', 'secret')),
    ];
    symlinkSync(outside, join(tree, 'notes'));
    return { scratch, tree, kept, outside };
  }

  itOnPosix('is not read from outside, even if it was listed before', () => {
    const { scratch, tree, kept } = linkedTree();
    scratch.write(join(tree, 'plain'), 'data');
    keep(tree, ['notes/key', 'plain'], kept, 'copy');
    assert.deepEqual([...filesIn(kept).keys()], ['plain']);
  });

  itOnPosix('is not written outside, and stays kept', () => {
    const { scratch, tree, kept, outside } = linkedTree();
    scratch.write(join(kept, 'notes/.profile'), 'data');
    restore(kept, tree, () => new Map());
    assert.deepEqual([[...filesIn(outside).keys()], [...filesIn(kept).keys()]], [['key'], ['notes/.profile']]);
  });
});
