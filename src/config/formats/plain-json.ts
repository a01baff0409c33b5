import type { Json, JsonPath } from '../../base/json';
import type { Parsed } from '../document';
import { TreeBuilder } from './tree';

/** Says which members to keep, so that the rest of a huge file costs neither time nor memory. */
export type Keep = (path: JsonPath) => boolean;

const string = String.raw`"[^"\\]*(?:\\.[^"\\]*)*"`;
const unquoted = String.raw`[ \t\r\n,:\w.+-]*`;
const nextToken = new RegExp(String.raw`[ \t\r\n]*(${string}|[\w.+-]+|[[\]{},:]|$)`, 'y');
const toNextBracket = new RegExp(String.raw`${unquoted}(?:${string}${unquoted})*[[\]{}]`, 'y');

/**
 * Leaps over what is not kept, which the full parser cannot, and checks only its strings and brackets.
 * Undefined unless the text is strict JSON without a flaw.
 */
export function parseKeptJson(text: string, keep: Keep): Parsed | undefined {
  let [token, end] = ['', 0];

  function advance(): string {
    nextToken.lastIndex = end;
    const found = nextToken.exec(text)?.[1];
    expect(found !== undefined);
    end = nextToken.lastIndex;
    return (token = found);
  }

  function skipValue(tree: TreeBuilder): void {
    const open = token === '{' || token === '[' ? [token] : [];
    if (open.length === 0) JSON.parse(token);
    for (toNextBracket.lastIndex = end; open.length > 0; end = toNextBracket.lastIndex) {
      tree.checkDepth(end, open.length - 1);
      expect(toNextBracket.test(text));
      const bracket = text.charAt(toNextBracket.lastIndex - 1);
      if (bracket === '{' || bracket === '[') open.push(bracket);
      else expect(open.pop() === (bracket === '}' ? '{' : '['));
    }
  }

  function readMember(tree: TreeBuilder): void {
    expect(token.startsWith('"'));
    tree.key(JSON.parse(token) as string, { start: end - token.length, end });
    expect(advance() === ':');
    advance();
    (keep(tree.path) ? readValue : skipValue)(tree);
  }

  function readValue(tree: TreeBuilder): void {
    if (token === '{' || token === '[') readContainer(tree);
    else tree.add(JSON.parse(token) as Json, end - token.length, end);
  }

  function readContainer(tree: TreeBuilder): void {
    const [empty, closer, readItem] = token === '{' ? [{}, '}', readMember] : [[], ']', readValue];
    tree.begin(empty, end - 1);
    if (advance() !== closer) {
      readItem(tree);
      while (advance() === ',') {
        advance();
        readItem(tree);
      }
      expect(token === closer);
    }
    tree.end(end);
  }

  try {
    advance();
    const parsed = TreeBuilder.build(readValue);
    return parsed.flaws.length === 0 && advance() === '' ? parsed : undefined;
  } catch {
    return undefined;
  }
}

function expect(condition: boolean): asserts condition {
  if (!condition) throw new SyntaxError('not strict JSON');
}
