import assert from 'node:assert/strict';
import fc from 'fast-check';
import { readLaunch } from '../../../src/config/launch';
import { copyableCommand } from '../../../src/editor/panel/copy';
import { highlight } from '../../../webview/card/highlight';
import { parseMessage } from '../../../src/editor/panel/messages';

const textOf = (segments, ...kinds) =>
  segments.flatMap(({ kind, text }) => (kinds.includes(kind) ? text : [])).join('');

describe('highlighting a changed value', () => {
  it('loses no character of a short value, and leaves unmarked only what both sides share', () => {
    const text = fc.string({ unit: fc.constantFrom(...'ab1 /-⟨⟩😀'), maxLength: 60 });
    const holds = (old: string, current: string) => {
      const { before, after } = highlight(old, current);
      assert.deepEqual([textOf(before, 'same', 'changed'), textOf(after, 'same', 'changed')], [old, current]);
      assert.equal(textOf(before, 'same'), textOf(after, 'same'));
    };
    fc.assert(fc.property(text, text, holds), { seed: 1 });
  });

  it('finds one letter in a long unbroken value, and shortens the rest', () => {
    const { after } = highlight(
      'A'.repeat(10_000) + 'x' + 'B'.repeat(10_000),
      'A'.repeat(10_000) + 'y' + 'B'.repeat(10_000),
    );
    assert.equal(textOf(after, 'changed'), 'y');
    assert.equal(textOf(after, 'same').length, 80);
  });

  it('marks the whole of a value that has little in common with the last', () => {
    assert.equal(textOf(highlight('a'.repeat(5000), 'b'.repeat(5000)).after, 'changed').length, 5000);
  });
});

describe('copying a command', () => {
  const copy = (platform, ...args) => copyableCommand(readLaunch({ command: 'tool', args }), platform);

  it('quotes what a shell would expand', () => {
    assert.equal(copy('linux', '-y', '$(id)', "it's", ''), `tool -y '$(id)' 'it'\\''s' ''`);
    assert.equal(copy('win32', 'C:\\x', '$(id)', "it's"), `tool C:\\x '$(id)' 'it''s'`);
  });

  it('puts no escape sequence on the clipboard', () => {
    assert.equal(copy('linux', '\u001b[201~id'), `tool '⟨U+001B⟩[201~id'`);
  });
});

describe('a message from the webview', () => {
  it('is accepted only in a shape that the panel sends', () => {
    const approval = { type: 'approve', version: 'v', keepBoth: false };
    assert.deepEqual(parseMessage(approval), approval);
    const others = [
      null,
      'approve',
      { type: 'approve' },
      { ...approval, version: 1 },
      { ...approval, id: 'a' },
      { type: 'run' },
    ];
    for (const message of others) assert.throws(() => parseMessage(message), /not valid/);
  });
});
