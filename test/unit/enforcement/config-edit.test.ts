import fc from 'fast-check';
import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { editConfig, undoEdit } from '../../../src/edits/config';
import { ConfigDraft } from '../../../src/edits/config/draft';
import { Scratch } from '../../support/scratch';
import { itOnPosix } from '../discovery/look';

const read = (file) => fs.readFileSync(file, 'utf8');

describe('editing a config', () => {
  let scratch: Scratch;
  beforeEach(() => (scratch = new Scratch()));

  function roundTrip(name, before, edit) {
    const file = scratch.write(name, before);
    const undo = JSON.parse(JSON.stringify(editConfig({ file }, edit)));
    const edited = read(file);
    assert.notEqual(edited, before);
    assert.equal(undoEdit(undo), true);
    assert.equal(read(file), before);
    return edited;
  }

  it('follows the layout of the file and leaves comments with their lines', () => {
    const edited = roundTrip('a.json', '\uFEFF{\r\n\t"a": 1 // mine\r\n}', (draft) => draft.insert(['b', 'c'], ['x']));
    assert.equal(edited, '\uFEFF{\r\n\t"a": 1, // mine\r\n\t"b": {\r\n\t\t"c": [\r\n\t\t\t"x"\r\n\t\t]\r\n\t}\r\n}');
  });

  it('restores the bytes whatever the layout, and in whichever order items are removed', () => {
    const gap = fc.constantFrom('', ' ', '\n', '\n  ', '\r\n\t', ' // a, b\n', '/* , */', '\n\n  // c\n  ');
    const container = (open, close, members) =>
      fc
        .tuple(fc.subarray(members), fc.array(gap, { minLength: 8, maxLength: 8 }), fc.boolean())
        .map(([chosen, gaps, hasComma]) => {
          const body = chosen.map((member, index) => gaps[2 * index] + member + gaps[2 * index + 1]).join(',');
          return open + body + (hasComma && body ? ',' : '') + gaps[7] + close;
        });
    const files = container('[', ']', ['"x"', '"b"', '{}']).chain((list) =>
      fc.oneof(gap, container('{', '}', ['"2": 0', `"list": ${list}`, '"1": {}'])),
    );
    fc.assert(
      fc.property(files, fc.boolean(), fc.boolean(), (text, atFront, oldestFirst) => {
        const draft = new ConfigDraft('a.json', text);
        draft.insert(['list'], ['x', { y: [1] }], atFront ? 0 : undefined);
        draft.insert(['list'], ['z']);
        draft.set(['1', 'deep', 'key'], { command: 'c' });
        const items = draft.steps.filter(({ kind }) => kind === 'items');
        draft.takeBack(oldestFirst ? items.toReversed() : items);
        draft.takeBack(draft.steps.filter((step) => !items.includes(step)));
        assert.equal(draft.text, text);
      }),
      { seed: 5, numRuns: 1500 },
    );
  });

  for (const [shape, text] of Object.entries({
    'a table': '# top\n[s.a]\ncommand = \'node\' # why\n\n[s.a.env]\nK = "v"\n',
    'a table with arguments': '[s.a]\r\ncommand = "node"\r\nargs = [\r\n  "x", # one\r\n]',
    'dotted keys': '[s]\na.command = "node"\nb.command = "other"',
    'an inline table': 's = { a = { command = "node" } }\n',
  })) {
    it(`edits TOML written as ${shape}`, () => {
      const edited = roundTrip('a.toml', text, (draft) => {
        draft.set(['s', 'a', 'command'], 'wrapper');
        draft.insert(['s', 'a', 'args'], ['--', 'node'], 0);
      });
      assert.match(edited, /command = "wrapper"/);
      assert.match(edited, /"--",\s+"node"/);
    });
  }

  it('removes the file and folders that it created', () => {
    const undo = editConfig({ file: scratch.path('a/b/c.json') }, (draft) => draft.set(['servers', 'x'], {}));
    assert.deepEqual(JSON.parse(read(undo.file)), { servers: { x: {} } });
    undoEdit(undo);
    assert.deepEqual(fs.readdirSync(scratch.project), []);
  });

  it('keeps what the user has added or edited since', () => {
    const file = scratch.path('a.json');
    const undo = editConfig({ file }, (draft) => ['x', 'y'].forEach((name) => draft.set(['servers', name], 1)));
    scratch.write(file, { servers: { x: 1, y: 2, z: 3 } });
    assert.equal(undoEdit(undo), false);
    assert.deepEqual(JSON.parse(read(file)), { servers: { y: 2, z: 3 } });
  });

  it('puts no secret in the undo', () => {
    const token = `ghp_${'a1B2c3D4e5F6'.repeat(3)}`;
    const file = scratch.write('a.json', { token });
    assert.ok(!JSON.stringify(editConfig({ file }, (draft) => draft.set(['copy'], { token }))).includes(token));
    assert.throws(() => editConfig({ file }, (draft) => draft.set(['token'], '')), /holds a secret/);
  });

  for (const [text, cause] of [
    ['{"a": [}', /syntax error/],
    ['{"b": 1, "b": 2}', /duplicate key/],
    ['{"a": "text"}', /"a" must be a list/],
    ['[]', /top level must be an object/],
  ] as const) {
    it(`leaves ${text} alone and says why`, () => {
      const file = scratch.write('a.json', text);
      assert.throws(() => editConfig({ file }, (draft) => draft.insert(['a'], [1])), cause);
      assert.equal(read(file), text);
    });
  }

  itOnPosix('keeps links and the mode', () => {
    const real = scratch.write('~/dotfiles/a.json', '{}');
    fs.chmodSync(real, 0o640);
    fs.symlinkSync(real, scratch.path('~/soft.json'));
    editConfig({ file: scratch.path('~/soft.json') }, (draft) => draft.set(['a'], 1));
    fs.linkSync(real, scratch.path('~/hard.json'));
    editConfig({ file: scratch.path('~/hard.json') }, (draft) => draft.set(['b'], 2));
    assert.deepEqual(JSON.parse(read(real)), { a: 1, b: 2 });
    assert.equal(fs.readlinkSync(scratch.path('~/soft.json')), real);
    assert.equal(fs.statSync(real).mode & 0o777, 0o640);
  });

  itOnPosix('does not follow a link out of the workspace, even to a file that does not exist', () => {
    fs.symlinkSync(scratch.home, scratch.path('folder'));
    fs.symlinkSync('../home/new.json', scratch.path('file.json'));
    for (const name of ['folder/deep/a.json', 'file.json']) {
      const target = { file: scratch.path(name), within: [scratch.project] };
      assert.throws(() => editConfig(target, (draft) => draft.set(['a'], 1)), /leads out of the workspace/);
    }
    assert.deepEqual(fs.readdirSync(scratch.home), []);
  });

  it('starts again from what another program wrote meanwhile', () => {
    const file = scratch.write('a.json', '{}');
    editConfig({ file }, (draft) => {
      if (draft.get(['theirs']) === undefined) scratch.write(file, { theirs: 1 });
      draft.set(['ours'], 2);
    });
    assert.deepEqual(JSON.parse(read(file)), { theirs: 1, ours: 2 });
  });
});
