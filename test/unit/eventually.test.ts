import assert from 'node:assert/strict';
import { eventually, eventuallyPasses } from '../support/eventually';

describe('waiting in a test', () => {
  const briefly = { timeout: 0, interval: 1 };

  it('takes no missing value for success, and no false one for a passed assertion', async () => {
    await assert.rejects(
      eventually(() => undefined, briefly),
      /Still undefined/,
    );
    await assert.rejects(eventuallyPasses((() => false) as () => void, briefly), /Still false/);
    await assert.rejects(
      eventuallyPasses(() => assert.fail('not yet'), briefly),
      /not yet/,
    );
  });
});
