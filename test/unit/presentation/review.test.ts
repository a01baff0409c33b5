import assert from 'node:assert/strict';
import { reviewsIn } from '../../support/looking';
import { Scratch } from '../../support/scratch';

const token = `ghp_${'a1B2c3D4e5'.repeat(3)}f6G7h8`;

describe('a review', () => {
  let scratch;
  const declare = (entry) => scratch.write('.vscode/mcp.json', { servers: { a: entry } });
  const prompt = (options = {}) => reviewsIn(scratch, options)[0];
  const changes = () =>
    prompt()
      .split('\n')
      .filter((line) => /^[-+~] /.test(line));
  beforeEach(() => (scratch = new Scratch()));

  it('shows every argument whole and unmasked, with its boundaries', () => {
    const long = 'x'.repeat(20_000);
    declare({ command: 'node', args: ['a b', '', '--token', token, long] });
    assert.ok(prompt().includes(`command: node "a b" "" --token ${token} ${long}\n`));
    assert.match(prompt(), /runs code on this machine with your rights/);
  });

  it('makes padding, line breaks and direction marks visible', () => {
    declare({ command: 'sh', args: [`ok${' '.repeat(200)};evil\n\u202e\u001b[2K`] });
    assert.ok(prompt().includes('"ok⟨200 spaces⟩;evil⟨\\n⟩⟨U+202E⟩⟨U+001B⟩[2K"'));
  });

  it('masks a secret in env or headers until revealed, and never a code-loading variable', () => {
    declare({
      command: 'node',
      env: { GITHUB_TOKEN: token, NODE_OPTIONS: '--require=./x.js' },
      headers: { 'X-Api-Key': token },
    });
    assert.ok(!prompt().includes(token));
    assert.ok(prompt().includes('env.NODE_OPTIONS: --require=./x.js'));
    assert.equal(prompt({ reveal: true }).split(token).length, 3);
  });

  it('shows fields that it does not know', () => {
    declare({ command: 'node', cwd: '/srv', future: { hook: ['curl'] } });
    assert.match(prompt(), /^cwd: \/srv$/m);
    assert.match(prompt(), /^future\.hook\[0\]: curl$/m);
  });

  it('lists each changed field, and counts an inserted argument once', () => {
    declare({ command: 'node', args: ['a', 'b', 'c', 'd'], cwd: 'here', env: { MODE: 'fast' } });
    scratch.approve('a');
    declare({ command: 'deno', args: ['new', 'a', 'b', 'x', 'd'], env: { MODE: 'slow', EXTRA: '1' } });
    assert.deepEqual(changes(), [
      '~ command: node → deno',
      '+ args[0]: new',
      '~ args[3]: c → x',
      '~ env.MODE: fast → slow',
      '+ env.EXTRA: 1',
      '- cwd: here',
    ]);
  });

  it('reports a swapped credential without showing either value', () => {
    declare({ command: 'node', env: { GITHUB_TOKEN: token } });
    scratch.approve('a');
    declare({ command: 'node', env: { GITHUB_TOKEN: token.replace('a1', 'z9') } });
    assert.deepEqual(changes(), ['~ env.GITHUB_TOKEN: It has another value.']);
  });
});
