import fc from 'fast-check';
import assert from 'node:assert/strict';
import { stringify } from 'yaml';
import { forEachLeaf, type Json, type JsonPath } from '../../../src/base/json';
import { Document } from '../../../src/config/document';
import { parseDocument } from '../../../src/config/formats';
import { parseTolerantly } from '../../../src/config/formats/json';
import { parseKeptJson } from '../../../src/config/formats/plain-json';

const seeded = { seed: 20270102, numRuns: 300 };
const value = { s: { a: { command: 'node', args: ['one', 'two'] } } };
const yaml = '# note\ns:\n  a:\n    command: "node"\n    args:\n      - one\n      - "two"\n';
const samples = {
  'plain.json': '{\n"s": {\n  "a": {\n    "command": "node",\n    "args": [\n      "one",\n      "two"]}}}\n',
  'comments.json':
    '// note\n{ "s": {\n  "a": { /* note */\n    "command": "node",\n    "args": [\n      "one",\n      "two",],},},}\n',
  'x.toml': '# note\n\n[s.a]\n    command = "node"\n    args = [\n      "one",\n      "two",]\n',
  'x.yaml': yaml,
  'x.md': `${yaml.replace('# note', '---')}# mcpServers\n---\nBody: [\n`,
};

describe('each format', () => {
  for (const [file, text] of Object.entries(samples)) {
    for (const [saved, content] of Object.entries({
      'as is': text,
      'with a BOM and CRLF': `\uFEFF${text.replaceAll('\n', '\r\n')}`,
    })) {
      it(`gives the values and positions of ${file} ${saved}`, () => {
        const document = parseDocument(file, content);
        assert.deepEqual([document.value, document.flaws], [value, []]);
        const { start, end } = document.spanOf(['s', 'a', 'args', 1]);
        assert.equal(document.text.slice(start, end), '"two"');
        assert.deepEqual(document.positionAt(start), { line: 7, column: file.match(/yaml|md/) ? 9 : 7 });
        assert.deepEqual(document.positionAt(document.keySpanOf(['s', 'a', 'command']).start), { line: 4, column: 5 });
      });
    }

    it(`reads an empty ${file} as holding nothing`, () => {
      for (const empty of ['', '\uFEFF', ' \r\n']) {
        const document = parseDocument(file, empty);
        assert.deepEqual([document.value ?? {}, document.flaws], [{}, []]);
      }
    });

    it(`neither throws nor quotes the source, however ${file} is damaged`, () => {
      const pieces = [
        ...'{}[]",:\\\n\t #&*!|>-=\'/%@`\u0000\u2028',
        '"""',
        '/*',
        '---',
        '__proto__',
        '\\u',
        'hunter2',
        '!hunter2!x ',
      ];
      const edit = fc.tuple(fc.nat(text.length), fc.nat(4), fc.array(fc.constantFrom(...pieces), { maxLength: 3 }));
      const damaged = fc
        .array(edit, { minLength: 1, maxLength: 4 })
        .map((edits) =>
          edits.reduce((sofar, [at, cut, added]) => sofar.slice(0, at) + added.join('') + sofar.slice(at + cut), text),
        );
      const property = fc.property(damaged, (content) => {
        const document = parseDocument(file, content);
        for (const { offset, message, path } of document.flaws) {
          assert.ok(offset >= 0 && offset <= content.length);
          if (!path) assert.doesNotMatch(message, /hunter2|node/);
        }
        forEachLeaf(document.value ?? null, (_leaf, path) => assert.ok(document.spanOf(path).end <= content.length));
      });
      fc.assert(property, seeded);
    });
  }

  it('keeps a key named __proto__', () => {
    const texts = {
      'x.json': '{"__proto__": 1}',
      'y.json': '{"__proto__": 1,}',
      'x.toml': '__proto__ = 1',
      'x.yaml': '__proto__: 1',
    };
    for (const [file, text] of Object.entries(texts)) {
      assert.deepEqual(Object.entries(parseDocument(file, text).value as object), [['__proto__', 1]], file);
    }
  });

  it('notes where JSON stops being strict', () => {
    const offsets = ['{"a": 1}', '{"a": 1,}', '{/**/}'].map((text) => parseDocument('x.json', text).firstExtension);
    assert.deepEqual(offsets, [undefined, 7, 1]);
  });

  it('expands a YAML alias to the anchor that was in force at it', () => {
    assert.deepEqual(parseDocument('x.yaml', 'a: &x 1\nb: &y [*x]\nc: &x 2\nd: *y').value, {
      a: 1,
      b: [1],
      c: 2,
      d: [1],
    });
  });

  it('reads back any value that was written as YAML', () => {
    const json = fc.jsonValue({ maxDepth: 3 }).map((any) => JSON.parse(JSON.stringify({ any })));
    fc.assert(
      fc.property(json, (any) => assert.deepEqual(parseDocument('x.yaml', stringify(any)).value, any)),
      seeded,
    );
  });
});

describe('leaping over the members of JSON that are not kept', () => {
  const key = fc.constantFrom('"a"', '"\\u0061"', '"b"', '":"', '"\\u003a"', '"__proto__"', '"}\\""', '"1"');
  const { object } = fc.letrec<Record<string, string>>((tie) => ({
    any: fc.oneof(
      { maxDepth: 3 },
      key,
      fc.constantFrom('1', '-1e999', 'null', 'tru', '01', '"\t"'),
      tie('object'),
      tie('list'),
    ),
    list: fc.array(tie('any'), { maxLength: 3 }).map((items) => `[${items.join(' ,')}]`),
    object: fc
      .tuple(
        fc.array(fc.tuple(key, tie('any')), { maxLength: 3 }),
        fc.constantFrom('', '', '', '\r\n', ' ', ',', '//\n'),
      )
      .map(([members, end]) => `{ ${members.map((member) => member.join(' : ')).join(',\n')}${end}}`),
  }));

  it('agrees with the full parser on values and positions whenever it answers', () => {
    let answered = 0;
    const property = fc.property(object, fc.subarray(['a', 'b', ':', '__proto__', '}"', '1']), (text, kept) => {
      const keep = (path) => kept.includes(path.at(-1));
      const parsed = parseKeptJson(text, keep);
      if (!parsed) return;
      answered++;
      const [quick, full] = [parsed, parseTolerantly(text, keep)].map((each) => new Document('json', text, each));
      // In what it leaps over, it does not look for a bad literal or a trailing comma.
      if (kept.length === 6) assert.deepEqual([full.flaws, full.firstExtension], [[], undefined]);
      if (full.flaws.length > 0) return;
      assert.deepEqual(quick.value, full.value);
      forEachLeaf(full.value as Json, (_leaf, path) => {
        assert.deepEqual([quick.spanOf(path), quick.keySpanOf(path)], [full.spanOf(path), full.keySpanOf(path)]);
      });
    });
    fc.assert(property, { ...seeded, numRuns: 3000 });
    assert.ok(answered > 500);
  });

  it('leaves out the same members as the full parser', () => {
    const text = JSON.stringify({ kept: { kept: [1], other: { a: '}"' } }, other: [{ kept: 1 }] });
    const keep = (path: JsonPath) => path.at(-1) === 'kept';
    assert.deepEqual(parseKeptJson(text, keep)?.value, { kept: { kept: [1] } });
    assert.deepEqual(parseTolerantly(text, keep).value, { kept: { kept: [1] } });
    assert.equal(parseKeptJson(text.slice(0, -3), keep), undefined);
  });
});
