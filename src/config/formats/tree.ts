import type { Json } from '../../base/json';
import { maxDepth, maxValues, type Flaw, type Parsed, type Place, type Span } from '../document';

const maxFlaws = 100;
const nothing: Pick<Parsed, 'value' | 'place'> = { value: undefined, place: { start: 0, end: 0 } };

/** Ends a parse that is not worth finishing. What was built so far is kept. */
class GiveUp extends Error {}

interface Open {
  readonly value: Json[] | Record<string, Json>;
  readonly children: Map<string | number, Place>;
  readonly place: Place;
}

/** Builds values and their places from a parser's events, and applies the limits that hold for every format. */
export class TreeBuilder {
  readonly path: (string | number)[] = [];
  private readonly open: Open[] = [];
  private readonly flaws: Flaw[] = [];
  private root = nothing;
  private values = 0;
  private keySpan: Span | undefined;

  static build(parse: (tree: TreeBuilder) => void): Parsed {
    const tree = new TreeBuilder();
    try {
      parse(tree);
    } catch (error) {
      if (error instanceof RangeError) tree.flaws.push({ offset: 0, message: 'nested too deeply to read' });
      else if (!(error instanceof GiveUp)) throw error;
    }
    return { ...tree.root, flaws: tree.flaws };
  }

  /** Names the next value of the open object. */
  key(name: string, span: Span): void {
    const depth = this.open.length;
    this.path.length = depth - 1;
    this.path.push(name);
    this.keySpan = span;
    if (this.open[depth - 1]?.children.has(name)) {
      const message = `duplicate key "${name}": clients disagree on which one counts, so remove one`;
      this.flaw({ offset: span.start, message, path: [...this.path] });
    }
  }

  add(value: Json, start: number, end: number): Place {
    if (++this.values > maxValues) {
      this.root = nothing;
      this.giveUp(start, `holds more than the limit of ${maxValues} values`);
    }
    const place: Place = { start, end, key: this.keySpan, children: undefined };
    const parent = this.open[this.open.length - 1];
    this.keySpan = undefined;
    if (!parent) {
      this.root = { value, place };
    } else if (Array.isArray(parent.value)) {
      this.path[this.open.length - 1] = parent.value.length;
      parent.children.set(parent.value.push(value) - 1, place);
    } else {
      const name = String(this.path[this.open.length - 1]);
      parent.children.set(name, place);
      // Plain assignment would turn this one key into a prototype and hide it.
      if (name === '__proto__') Object.defineProperty(parent.value, name, { value, enumerable: true, writable: true });
      else parent.value[name] = value;
    }
    return place;
  }

  begin(value: Open['value'], start: number): void {
    this.checkDepth(start, 0);
    const place = this.add(value, start, start + 1);
    place.children = new Map();
    this.open.push({ value, place, children: place.children });
  }

  end(end: number): void {
    const closed = this.open.pop();
    if (closed) closed.place.end = end;
    this.path.length = this.open.length;
  }

  checkDepth(offset: number, unrecordedLevels: number): void {
    if (this.open.length + unrecordedLevels >= maxDepth)
      this.giveUp(offset, `nested more than ${maxDepth} levels deep`);
  }

  flaw(flaw: Flaw): void {
    if (this.flaws.push(flaw) >= maxFlaws) this.giveUp(flaw.offset, `more than ${maxFlaws} errors`);
  }

  giveUp(offset: number, message: string): never {
    this.flaws.push({ offset, message });
    throw new GiveUp();
  }
}
