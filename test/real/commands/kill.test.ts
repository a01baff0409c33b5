import assert from 'node:assert/strict';
import { killWriters } from '../../unit/faults/killing';

describe('kill -9 in the middle of a write', () => {
  it('loses no approval, damages no config, can be undone, and leaves no file behind for good', async function () {
    this.timeout(300_000);
    const { cut, leftOver } = await killWriters(30, 1);
    assert.deepEqual([cut, leftOver], [['approve', 'edit', 'sync', 'undo'], []]);
  });
});
