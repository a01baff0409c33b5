import fc from 'fast-check';
import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { fingerprintOf } from '../../../src/approval/fingerprint';
import { ignoredKeys } from '../../../src/config/ignored-keys';
import { parseDocument } from '../../../src/config/formats';
import { inputFinder } from '../../../src/config/inputs';
import { readLaunch } from '../../../src/config/launch';

const seeded = { seed: 20270102, numRuns: 300 };

function ofText(text, inputs = []) {
  const entry = parseDocument('mcp.json', text).value;
  return fingerprintOf({ entry, launch: readLaunch(entry), inputs: inputFinder(inputs)(entry) });
}
const of = (entry, inputs = []) => ofText(JSON.stringify(entry), inputs);

describe('fingerprint', () => {
  // Stored approvals depend on these. A change here needs a migration.
  const vectors = [
    [
      { command: 'node', args: ['server.js'] },
      '{"entry":{"args":["server.js"],"command":"node"},"inputs":[],"transport":"stdio","version":1}',
      '99c8400a8c75f802758f839a1a5e23e9b9179def5dd1f9bac040f26d081b6d42',
    ],
    [
      {
        type: 'stdio',
        env: { B: '2', A: 'é"\n' },
        cwd: '${workspaceFolder}',
        command: 'uvx',
        description: 'x',
        z: [1, null],
      },
      '{"entry":{"command":"uvx","cwd":"${workspaceFolder}","env":{"A":"é\\"\\n","B":"2"},"z":[1,null]},"inputs":[],"transport":"stdio","version":1}',
      '6e1a21c8a0585c47fadc41f79c058e1f579ffa331f80d7570e618e58b6368e54',
    ],
    [
      { type: 'sse', url: 'https://example.com/sse', headers: { Authorization: 'Bearer ${input:token}' } },
      '{"entry":{"headers":{"Authorization":"Bearer ${input:token}"},"url":"https://example.com/sse"},"inputs":[{"id":"token","type":"promptString"}],"transport":"sse","version":1}',
      'afa83db9a46e3ec6e8d35c45269992c2bd3d959fb246c33c34924f0ad41144a2',
    ],
  ];
  for (const [entry, canonical, expected] of vectors) {
    it(`is frozen for ${canonical.slice(0, 50)}`, () => {
      assert.equal(createHash('sha256').update(canonical).digest('hex'), expected);
      assert.equal(of(entry, [{ type: 'promptString', id: 'token' }]), expected);
    });
  }

  it('is the same for other spellings of one meaning', () => {
    for (const extra of [{ type: 'stdio' }, { type: 'local' }, { args: [] }, { env: {} }]) {
      assert.equal(of({ command: 'a', ...extra }), of({ command: 'a' }));
    }
    assert.equal(of({ url: 'https://example.com', type: 'streamable-http' }), of({ url: 'https://example.com' }));
  });

  it('leaves out the listed keys, but only at the top of the entry', () => {
    for (const key of ignoredKeys) {
      assert.equal(of({ command: 'a', [key]: 'x' }), of({ command: 'a' }));
      assert.notEqual(of({ command: 'a', env: { [key]: 'x' } }), of({ command: 'a' }));
    }
  });

  it('tells apart launches that look alike', () => {
    const texts = [
      '{"command":"a","args":["b c"]}',
      '{"command":"a","args":["b","c"]}',
      '{"command":"a b","args":["c"]}',
      '{"command":"a","args":[""]}',
      '{"command":"a"}',
      '{"command":"a","env":{"X":null}}',
      '{"command":"a","env":{"X":"null"}}',
      '{"command":"a","env":{"X":1e999}}',
      '{"command":"a","env":{"X":""}}',
      '{"command":"a","__proto__":{"cwd":"/"}}',
      '{"command":"a","env":{"__proto__":"x"}}',
      '{"command":"a","url":"https://example.com"}',
      '{"command":"a","url":"https://example.com","type":"stdio"}',
      '{"command":"a","url":"https://example.com","type":"http"}',
      '{"command":"a","type":"future"}',
      '{"command":"\\ud800"}',
      '{"command":"\\ud801"}',
    ];
    assert.equal(new Set(texts.map((text) => ofText(text))).size, texts.length);
  });

  it('covers the inputs that the entry refers to, and no others', () => {
    const entry = { command: 'a', args: ['${input:used}'] };
    const used = { id: 'used', type: 'promptString' };
    assert.equal(of(entry, [used, { id: 'other', type: 'command' }]), of(entry, [used]));
    assert.notEqual(of(entry, [{ ...used, type: 'command', command: 'x' }]), of(entry, [used]));
  });

  const text = fc.string({ unit: 'binary', maxLength: 12 });
  const names = fc.dictionary(text, text, { minKeys: 1, maxKeys: 3 });
  const launchFields = {
    command: text,
    args: fc.array(text, { minLength: 1, maxLength: 4 }),
    cwd: text,
    type: fc.constantFrom('stdio', 'http', 'sse', 'ws'),
    env: names,
    envFile: text,
    url: text,
    headers: names,
    headersHelper: text,
    notYetInvented: fc.jsonValue({ maxDepth: 2 }),
  };
  const entries = fc.record(launchFields, { requiredKeys: [] }).map((entry) => JSON.parse(JSON.stringify(entry)));

  it('moves with any change to a launch field', () => {
    const changes = fc.oneof(...Object.entries(launchFields).map(([key, value]) => fc.tuple(fc.constant(key), value)));
    fc.assert(
      fc.property(entries, changes, (entry, [key, value]) => {
        const before = { type: 'stdio', ...entry };
        const after = JSON.parse(JSON.stringify({ ...before, [key]: value }));
        fc.pre(JSON.stringify(after[key]) !== JSON.stringify(before[key]));
        assert.notEqual(of(after), of(before));
      }),
      seeded,
    );
  });

  it('survives any reformatting', () => {
    fc.assert(
      fc.property(entries, fc.infiniteStream(fc.nat()), (entry, stream) => {
        const pick = (choices) => choices[stream.next().value % choices.length];
        const gap = () => pick(['', ' ', '\t', '\n', '\r\n', '/* a "remark" */', '// remark\n']);
        const escaped = (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
        const string = (value) => pick([JSON.stringify(value), `"${value.split('').map(escaped).join('')}"`]);
        const list = (items) => items.join(',') + (items.length > 0 ? pick(['', ',']) : '');
        const write = (value) => gap() + bare(value) + gap();
        const bare = (value) => {
          if (typeof value === 'string') return string(value);
          if (Array.isArray(value)) return `[${list(value.map(write))}]`;
          if (value === null || typeof value !== 'object') return JSON.stringify(value);
          const members = Object.entries(value).map(([key, member]) => `${write(key)}:${write(member)}`);
          return `{${list(pick([members, members.toReversed()]))}}`;
        };
        assert.equal(ofText(pick(['', '\uFEFF']) + write(entry)), of(entry));
      }),
      seeded,
    );
  });
});
