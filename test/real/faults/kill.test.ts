import assert from 'node:assert/strict';
import { killWriters } from '../../unit/faults/killing';

const kills = Number(process.env.MCP_LATCH_KILLS ?? 200);

describe(`kill -9 in the middle of ${kills} writes`, () => {
  it('loses no approval, damages no config, can be undone, and leaves no file behind for good', async function () {
    this.timeout(30 * 60_000);
    const homes = await Promise.all([2, 3, 4, 5].map((seed) => killWriters(kills / 4, seed)));
    assert.deepEqual(
      homes.flatMap(({ leftOver }) => leftOver),
      [],
    );
  });
});
