import type { AST } from 'toml-eslint-parser';
import type { Json } from '../../base/json';
import type { Parsed, Span } from '../document';
import type * as Library from './toml.library';
import { TreeBuilder } from './tree';

const toml = (): typeof Library => require('./toml.library') as typeof Library;

/** TOML may add to a table from many places, so tables are gathered first and emitted whole. */
interface Gathered {
  readonly key: Span;
  span: Span;
  members?: Map<string | number, Gathered>;
  isList?: boolean;
  scalar?: Json;
}

export function parseToml(text: string): Parsed {
  return TreeBuilder.build((tree) => {
    const whole = { start: 0, end: text.length };
    const root: Gathered = { key: whole, span: whole, members: new Map() };
    try {
      for (const node of toml().parseTOML(text).body[0].body) gather(root, node);
    } catch (error) {
      if (!(error instanceof toml().ParseError)) throw error;
      tree.flaw({ offset: error.index, message: `TOML syntax error: ${error.message}` });
    }
    emit(tree, root);
  });
}

function gather(parent: Gathered, node: AST.TOMLKeyValue | AST.TOMLTable): void {
  const keys = node.key.keys.map((key) => (key.type === 'TOMLBare' ? key.name : key.value));
  const target = descend(parent, node.type === 'TOMLTable' ? node.resolvedKey : keys, node);
  if (node.type === 'TOMLKeyValue') return void fill(target, node.value);
  target.members ??= new Map();
  for (const pair of node.body) gather(target, pair);
}

function descend(from: Gathered, path: (string | number)[], node: AST.TOMLKeyValue | AST.TOMLTable): Gathered {
  return path.reduce((parent, step) => {
    parent.isList = typeof step === 'number';
    const child = parent.members?.get(step) ?? { key: spanOf(node.key), span: spanOf(node) };
    (parent.members ??= new Map()).set(step, child);
    return child;
  }, from);
}

function fill(target: Gathered, node: AST.TOMLContentNode): Gathered {
  target.span = spanOf(node);
  if (node.type === 'TOMLValue') {
    target.scalar = node.value instanceof Date ? node.value.toISOString() : node.value;
  } else if (node.type === 'TOMLArray') {
    const items = node.elements.map((item) => fill({ key: spanOf(item), span: spanOf(item) }, item));
    target.members = new Map(items.entries());
    target.isList = true;
  } else {
    target.members = new Map();
    for (const pair of node.body) gather(target, pair);
  }
  return target;
}

function emit(tree: TreeBuilder, { span, members, isList, scalar }: Gathered): void {
  if (!members) return void tree.add(scalar ?? null, span.start, span.end);
  tree.begin(isList ? [] : {}, span.start);
  for (const [step, member] of members) {
    if (typeof step === 'string') tree.key(step, member.key);
    emit(tree, member);
  }
  tree.end(span.end);
}

function spanOf({ range: [start, end] }: { range: [number, number] }): Span {
  return { start, end };
}
