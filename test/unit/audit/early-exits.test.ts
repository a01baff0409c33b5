import assert from 'node:assert/strict';
import fc from 'fast-check';
import { connectionPasswordsIn } from '../../../src/launch/secrets/connection-strings';
import { referencesIn } from '../../../src/config/variables';

const textOf = (...parts: string[]) =>
  fc.array(fc.constantFrom(...parts), { maxLength: 8 }).map((chosen) => chosen.join(''));
const seeded = { seed: 1, numRuns: 3000 };

describe('an early exit', () => {
  it('skips no reference', () => {
    const text = textOf('$', '{', '}', '%', 'env:', 'file:', 'NAME', ' ');
    // A lone "%" is no reference, but makes the whole search run.
    fc.assert(
      fc.property(text, (any) => assert.deepEqual(referencesIn(any), referencesIn(`${any} %`))),
      seeded,
    );
  });

  it('skips no connection string', () => {
    const text = textOf('mysql://', 'user:', 'user/', 'hunter2', '@', 'tcp(', 'host:1521/a', ';pwd', '=', ';');
    let found = 0;
    const property = fc.property(text, (any) => {
      if (connectionPasswordsIn(any).length === 0) return;
      found++;
      assert.match(any, /[@=]/);
    });
    fc.assert(property, seeded);
    assert.ok(found > 20);
  });
});
