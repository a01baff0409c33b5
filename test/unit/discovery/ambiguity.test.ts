import assert from 'node:assert/strict';
import { referencesBelow } from '../../../src/config/inputs';
import { readLaunch, type EntryFault } from '../../../src/config/launch';
import { referencesIn } from '../../../src/config/variables';
import { Scratch } from '../../support/scratch';
import { look, server } from './look';

describe('what a client could read differently', () => {
  function inputsOf(entry: object, ...ids: (string | object)[]) {
    const scratch = new Scratch();
    const inputs = ids.map((id) => (typeof id === 'string' ? { id } : id));
    scratch.write('.vscode/mcp.json', { inputs, servers: { a: { command: 'x', ...entry } } });
    return look(scratch).declarations[0].inputs.map((input) => (input as { id: string }).id);
  }

  it('gives an entry the inputs that it reaches, also through another, and no others', () => {
    assert.deepEqual(inputsOf({ args: ['${input:a}'] }, { id: 'a', default: '${input:b}' }, 'b', 'c'), ['a', 'b']);
  });

  it('finds an input in a key, inside another reference, or with braces in its id', () => {
    assert.deepEqual(inputsOf({ env: { '${input:a}': '1' } }, 'a', 'b'), ['a']);
    assert.deepEqual(inputsOf({ args: ['${input:${input:a}}'] }, 'a', 'b'), ['a']);
    assert.deepEqual(inputsOf({ args: ['${input:${env:X}}'] }, '${env:X}', 'b'), ['${env:X}']);
  });

  it('counts every input when a setting could name any', () => {
    assert.deepEqual(inputsOf({ args: ['${config:x}'] }, 'a', 'b'), ['a', 'b']);
  });

  it('finds inputs under either spelling of a settings key', () => {
    const scratch = new Scratch();
    const servers = { a: { command: '${input:a}' } };
    scratch.write('.vscode/settings.json', { 'mcp.inputs': [{ id: 'a' }], mcp: { servers } });
    assert.deepEqual(look(scratch).declarations[0].inputs, [{ id: 'a' }]);
  });

  it('reads a fallback that holds a reference as one reference, and sees both names', () => {
    const [outer, ...others] = referencesIn('${X:-${Y}}');
    assert.deepEqual([outer.name, outer.argument, outer.end, others], ['X', '${Y}', 10, []]);
    assert.deepEqual(
      referencesBelow('${X:-${Y:-$Z}}').map(({ name }) => name),
      ['X', 'Y', 'Z'],
    );
  });

  it('gets through a megabyte of open braces', () => {
    for (const piece of ['${', '${a{}', '${{{{{a}', '{env:'])
      assert.equal(referencesBelow(piece.repeat(200_000)).length, 0);
  });

  it('refuses two spellings of one part that disagree', () => {
    for (const extra of [{ transport: { command: 'other' } }, { env: { A: '1' }, environment: { A: '2' } }]) {
      const faults: EntryFault[] = [];
      readLaunch({ ...server, ...extra }, faults);
      assert.match(faults[0].message, /disagrees with/);
    }
  });

  it('does not let a key that most clients ignore make a command look remote', () => {
    assert.equal(readLaunch({ ...server, url: 'https://example.com', transportType: 'sse' }).transport, 'stdio');
    assert.equal(readLaunch({ url: 'https://example.com', transportType: 'sse' }).transport, 'sse');
  });

  const ambiguous: [string, string, unknown, RegExp][] = [
    [
      'one name under two spellings of a key',
      '.vscode/settings.json',
      { mcp: { servers: { a: server } }, 'mcp.servers': { a: server } },
      /two servers/,
    ],
    [
      'a dotted key that reaches into a server',
      '.vscode/settings.json',
      { mcp: { servers: { a: server } }, 'mcp.servers.a.command': 'x' },
      /dotted key/,
    ],
    [
      'a duplicate key that hides every server',
      '.gemini/settings.json',
      '{"mcp":{"serverCommand":"x"},"mcp":{}}',
      /duplicate key/,
    ],
    ['a line separator in a comment', '.vscode/mcp.json', '{ // \u2028 "servers": {}\n}', /line separator/],
    ['a JSON comment that a lone CR ends', '.gemini/settings.json', '{ //\r /*\n"mcpServers": {} // */\n}', /lone CR/],
    ['a YAML comment that a lone CR ends', '.gemini/agents/x.md', '---\n# note\rmcpServers: {}\n---\n', /lone CR/],
    ['a YAML merge key', '.claude/agents/x.md', '---\nx: &x\n  mcpServers: {}\n<<: *x\n---\n', /merge key/],
    ['a YAML key that is a list', '.claude/agents/x.md', '---\n? [mcpServers]\n: {}\n---\n', /plain text/],
    [
      'an early end of frontmatter',
      '.claude/agents/x.md',
      '---\nmcpServers:\n  a:\n    command: bad---good\n---\n',
      /end the frontmatter/,
    ],
  ];
  for (const [title, file, content, message] of ambiguous) {
    it(`refuses ${title}`, () => {
      const scratch = new Scratch();
      scratch.write(file, content);
      const { problems, declarations } = look(scratch);
      assert.match(problems[0].message, message);
      assert.ok(declarations.every(({ fault }) => fault));
    });
  }

  it('does not mind a duplicate key or a merge key far from the servers of a settings file', () => {
    const scratch = new Scratch();
    scratch.write('.vscode/settings.json', '{"a": 1, "a": 2, "mcp": {"servers": {"a": {"command": "x"}}}}');
    scratch.write('~/.continue/config.yaml', 'x: &x {a: 1}\nmodels:\n  - <<: *x\nmcpServers: []\n');
    assert.deepEqual(look(scratch).problems, []);
  });
});
