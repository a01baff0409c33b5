import type { ParsedNode } from 'yaml';
import type { Json } from '../../base/json';
import type { Parsed, Span } from '../document';
import { TreeBuilder } from './tree';
import type * as Library from './yaml.library';

const yaml = (): typeof Library => require('./yaml.library') as typeof Library;

// An alias repeats a value at no cost in bytes, so what aliases add has a limit of its own.
const maxRepeatedCharacters = 256 * 1024;

/** `offset` is where `text` starts in its file. */
export function parseYaml(text: string, offset = 0): Parsed {
  return TreeBuilder.build((tree) => {
    const oddBreak = text.search(/\r(?!\n)|[\u0085\u2028\u2029]/);
    if (oddBreak >= 0) {
      tree.giveUp(
        offset + oddBreak,
        'only some clients end a line at a lone CR or a Unicode separator; use LF or CRLF',
      );
    }
    // The tree finds duplicate keys in linear time, which the library does not.
    const { contents, errors } = yaml().parseDocument(text, {
      uniqueKeys: false,
      prettyErrors: false,
      logLevel: 'silent',
    });
    // The library's own messages can quote the source, and with it a secret.
    for (const { code, pos } of errors) {
      tree.flaw({ offset: offset + pos[0], message: `YAML syntax error: ${code.toLowerCase().replaceAll('_', ' ')}` });
    }
    if (contents) new Emitter(tree, offset).emit(contents);
  });
}

class Emitter {
  private readonly anchors = new Map<string, ParsedNode>();
  private readonly targets = new Map<ParsedNode, ParsedNode | undefined>();
  private repeated = 0;

  constructor(
    private readonly tree: TreeBuilder,
    private readonly offset: number,
  ) {}

  emit(written: ParsedNode): void {
    const { tree } = this;
    const { start, end } = this.spanOf(written);
    const node = this.resolve(written);
    if (yaml().isSeq<ParsedNode>(node)) {
      tree.begin([], start);
      for (const item of node.items) this.emit(item);
      tree.end(end);
    } else if (yaml().isMap<ParsedNode, ParsedNode | null>(node)) {
      tree.begin({}, start);
      for (const { key, value } of node.items) this.emitMember(key, value);
      tree.end(end);
    } else {
      tree.add(yaml().isScalar(node) ? scalarOf(node.value, node.source) : null, start, end);
    }
  }

  private emitMember(key: ParsedNode, value: ParsedNode | null): void {
    const span = this.spanOf(key);
    const name = this.resolve(key);
    // Some parsers turn a list or binary key into a string, which could then name a server.
    if (!yaml().isScalar(name) || name.tag) this.tree.giveUp(span.start, 'a key must be plain text');
    this.tree.key(name.source, span);
    if (name.source === '<<') {
      const message = 'only some clients apply a merge key ("<<"); write the values out';
      this.tree.flaw({ offset: span.start, message, path: this.tree.path.slice(0, -1) });
    }
    if (value) this.emit(value);
    else this.tree.add(null, span.end, span.end);
  }

  /** Each node takes effect when it is first met, so that a repeated value cannot redefine an anchor. */
  private resolve(node: ParsedNode): ParsedNode {
    if (!this.targets.has(node)) {
      if (node.anchor) this.anchors.set(node.anchor, node);
      this.targets.set(node, yaml().isAlias(node) ? this.anchors.get(node.source) : node);
    }
    const target = this.targets.get(node);
    if (!target) this.tree.giveUp(this.spanOf(node).start, 'YAML syntax error: an alias has no anchor');
    if (target !== node && (this.repeated += target.range[1] - target.range[0]) > maxRepeatedCharacters) {
      this.tree.giveUp(this.spanOf(node).start, `aliases repeat more than ${maxRepeatedCharacters / 1024} KB`);
    }
    return target;
  }

  private spanOf({ range: [start, end] }: ParsedNode): Span {
    return { start: start + this.offset, end: end + this.offset };
  }
}

function scalarOf(value: unknown, source: string | undefined): Json {
  const isJson = value === null || typeof value === 'string' || typeof value === 'number' || typeof value === 'boolean';
  return isJson ? value : (source ?? '');
}
