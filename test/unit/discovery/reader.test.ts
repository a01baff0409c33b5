import assert from 'node:assert/strict';
import { rmSync, statSync, utimesSync } from 'node:fs';
import { mock } from 'node:test';
import { Reader, type FileCache } from '../../../src/config/reader';
import { Scratch } from '../../support/scratch';
import { eventually } from '../../support/eventually';

describe('a look at the disk', () => {
  afterEach(() => mock.restoreAll());

  for (const [age, later] of Object.entries({ 'just written': 0, 'written long ago': 60_000 })) {
    it(`sees a same-size edit with its time restored, in a file that was ${age}`, async () => {
      const scratch = new Scratch();
      const file = scratch.write('x.json', { a: 1 });
      utimesSync(file, 1000, 1000);
      const { ctimeMs } = statSync(file);
      const now = Date.now;
      mock.method(Date, 'now', () => now() + later);
      const cache: FileCache = new Map();
      const reader = new Reader(cache);
      const first = reader.document(file);
      assert.ok(reader.isCurrent());
      assert.equal(new Reader(cache).document(file), first);

      await eventually(() => {
        utimesSync(scratch.write(file, { a: 2 }), 1000, 1000);
        return later === 0 || statSync(file).ctimeMs !== ctimeMs;
      });
      assert.ok(!reader.isCurrent());
      assert.deepEqual(new Reader(cache).value(file), { a: 2 });
    });
  }

  it('ends when a missing file, a matching name or a repository appears, and not for other names', () => {
    const looks: [(reader: Reader, scratch: Scratch) => unknown, string][] = [
      [(reader, scratch) => reader.document(scratch.path('a/x.json')), 'a/x.json'],
      [(reader, scratch) => reader.list(scratch.project, /\.md$/), 'x.md'],
      [(reader, scratch) => reader.exists(scratch.path('.git')), '.git/HEAD'],
      [(reader, scratch) => reader.digest(scratch.path('x.js')), 'x.js'],
    ];
    for (const [look, file] of looks) {
      const [reader, scratch] = [new Reader(), new Scratch()];
      look(reader, scratch);
      scratch.write('unrelated', '');
      assert.ok(reader.isCurrent(), file);
      scratch.write(file, '');
      assert.ok(!reader.isCurrent(), file);
    }
  });

  it('ends when an unreadable file is removed', () => {
    const [reader, folder] = [new Reader(), new Scratch().folder('x.json')];
    assert.throws(() => reader.document(folder), /not a regular file/);
    rmSync(folder, { recursive: true });
    assert.ok(!reader.isCurrent());
  });
});
