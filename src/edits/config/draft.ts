import { isDeepStrictEqual } from 'node:util';
import { digest } from '../../base/digest';
import { UserError } from '../../base/errors';
import { UnreadableFile } from '../../base/files';
import { isArray, isObject, isSameJson, valueAt, type Json, type JsonPath } from '../../base/json';
import type { Document } from '../../config/document';
import { parseDocument } from '../../config/formats';
import { at, cut, lineEndingOf, spliced, type Splice } from '../../config/splice';
import { redactText } from '../../launch/secrets';
import type { EditTarget } from './file';
import { insertion, insideOf, removal, replacement, type Addition } from './layout';

/** One thing to take back. What we wrote is known by its digest alone, since it may hold a secret. */
export type UndoStep =
  | { readonly kind: 'member'; readonly path: JsonPath; readonly digest: string }
  | { readonly kind: 'items'; readonly path: JsonPath; readonly digests: readonly string[]; readonly index?: number }
  | { readonly kind: 'value'; readonly path: JsonPath; readonly digest: string; readonly was: string }
  | { readonly kind: 'container'; readonly path: JsonPath }
  | { readonly kind: 'padding'; readonly path: JsonPath; readonly was: string }
  | { readonly kind: 'root'; readonly added: string };

/** A config's text while it is being edited. Each change is checked to alter its target and nothing else. */
export class ConfigDraft {
  /** In the order in which they were done. */
  readonly steps: UndoStep[] = [];
  private document: Document;
  private readonly byteOrderMark: string;

  constructor(
    private readonly target: Pick<EditTarget, 'file' | 'focus'>,
    text: string,
  ) {
    this.document = this.parse(text);
    this.byteOrderMark = this.document.hasByteOrderMark ? '\uFEFF' : '';
    const [flaw] = this.document.flaws;
    if (flaw) throw new UnreadableFile(target.file, flaw.message, this.document.positionAt(flaw.offset).line);
  }

  get text(): string {
    return this.byteOrderMark + this.document.text;
  }

  /** A copy, on which an edit can be tried. */
  rehearsal(): ConfigDraft {
    return new ConfigDraft(this.target, this.text);
  }

  get(path: JsonPath): Json | undefined {
    return valueAt(this.document.value, path);
  }

  /** Adds or replaces a value, and creates the objects above it. */
  set(path: JsonPath, value: Json): void {
    if (this.get(path) === undefined) {
      this.addMember(path, value);
      this.steps.push({ kind: 'member', path, digest: digest(value) });
      return;
    }
    const was = this.source(path);
    if (redactText(was, String(path.at(-1))) !== was) this.refuse(path, 'holds a secret, which replacing would lose');
    this.change(path, value, [replacement(this.document, path, value)]);
    this.steps.push({ kind: 'value', path, digest: digest(value), was });
  }

  /** Adds items to a list, which is created if need be: before `index`, or else at the end. */
  insert(path: JsonPath, values: readonly Json[], index?: number): void {
    if (values.length === 0) return;
    this.ensure(path, []);
    const list = this.get(path) as readonly Json[];
    const additions = values.map((value) => ({ value }));
    const position = index ?? list.length;
    this.add(path, [...list.slice(0, position), ...values, ...list.slice(position)], additions, index);
    this.steps.push({ kind: 'items', path, digests: values.map(digest), index });
  }

  /** Removes members by key, or items by index. There is no undoing this, as that would take a copy of them. */
  remove(path: JsonPath, steps: readonly (string | number)[]): void {
    const [container, gone] = [this.get(path), new Set(steps)];
    if (gone.size === 0 || typeof container !== 'object' || container === null) return;
    const rest = isArray(container)
      ? container.filter((_, index) => !gone.has(index))
      : Object.fromEntries(Object.entries(container).filter(([key]) => !gone.has(key)));
    this.change(path, rest, removal(this.document, path, gone));
  }

  /** Swaps the plain start of a string and leaves the rest as it is written. The opposite swap undoes it. */
  replacePrefix(path: JsonPath, from: string, to: string): void {
    const value = this.get(path);
    if (typeof value !== 'string' || !value.startsWith(from)) this.refuse(path, 'is not the text that was expected');
    const quote = /^("""|'''|"|')?/.exec(this.source(path))?.[0] ?? '';
    const start = this.document.spanOf(path).start + quote.length;
    this.change(path, to + value.slice(from.length), [{ start, end: start + from.length, text: to }]);
  }

  /** Creates an empty list or object, unless there is one. */
  ensure(path: JsonPath, empty: readonly [] | Record<string, never>): void {
    const existing = this.get(path);
    if (existing !== undefined) {
      if (!(isArray(empty) ? isArray(existing) : isObject(existing))) {
        this.refuse(path, `must be ${isArray(empty) ? 'a list' : 'an object'}`);
      }
    } else if (path.length > 0) {
      this.addMember(path, empty);
      this.steps.push({ kind: 'container', path });
    } else {
      const { text } = this.document;
      const added = `${text === '' || text.endsWith('\n') ? '' : '\n'}{}\n`.replaceAll('\n', lineEndingOf(text));
      this.change([], {}, [at(text.length, added)]);
      this.steps.push({ kind: 'root', added });
    }
  }

  /** Takes steps back, last first. Returns false if something that we wrote has been edited since; that stays. */
  takeBack(steps: readonly UndoStep[]): boolean {
    return steps
      .toReversed()
      .map((step) => this.takeBackOne(step, steps))
      .every(Boolean);
  }

  private takeBackOne(step: UndoStep, steps: readonly UndoStep[]): boolean {
    const { text } = this.document;
    if (step.kind === 'root') {
      if (text.endsWith(step.added)) this.change([], undefined, [cut(text.length - step.added.length, text.length)]);
      return true;
    }
    const { path } = step;
    const value = this.get(path);
    if (value === undefined) return true;
    if ('digest' in step && digest(value) !== step.digest) return false;
    const isBare = /^[[{]\s*[\]}]$/.test(this.source(path));
    if (step.kind === 'items') this.remove(path, isArray(value) ? indexesOf(value, step) : []);
    else if (step.kind === 'value') this.rewrite({ ...this.document.spanOf(path), text: step.was });
    else if (step.kind === 'padding' && isBare) this.rewrite({ ...insideOf(this.document, path), text: step.was });
    else if (step.kind === 'member' || isBare) this.removeWithHolders(path, steps);
    return true;
  }

  /** The objects that we made, and that hold nothing else, go in the same edit: each costs a copy of the file. */
  private removeWithHolders(path: JsonPath, steps: readonly UndoStep[]): void {
    const parent = path.slice(0, -1);
    const around = (): string => this.source(parent).replace(this.source(path), '');
    if (isMadeBy(steps, parent) && /^\{\s*"[^"]*"\s*:\s*\}$/.test(around())) this.removeWithHolders(parent, steps);
    else this.remove(parent, path.slice(-1));
  }

  private addMember(path: JsonPath, value: Json): void {
    const [parent, key] = [path.slice(0, -1), String(path.at(-1))];
    this.ensure(parent, {});
    this.add(parent, { ...(this.get(parent) as object), [key]: value }, [{ key, value }]);
  }

  private add(path: JsonPath, expected: Json, additions: readonly Addition[], index?: number): void {
    const was = /^[[{](\s*)[\]}]$/.exec(this.source(path))?.[1];
    this.change(path, expected, insertion(this.document, path, additions, index));
    if (was !== undefined && !isMadeBy(this.steps, path)) this.steps.push({ kind: 'padding', path, was });
  }

  private change(path: JsonPath, expected: Json | undefined, splices: readonly Splice[]): void {
    const wanted = withValue(this.document.value, path, expected);
    this.rewrite(...splices);
    if (!isSameJson(this.document.value, wanted)) this.refuse(path, unsafe);
  }

  private rewrite(...splices: readonly Splice[]): void {
    this.document = this.parse(spliced(this.document.text, splices));
    if (this.document.flaws.length > 0) this.refuse([], unsafe);
  }

  private parse(text: string): Document {
    const { file, focus } = this.target;
    // The neighbours of each step stay, without their members, since an edit must know where they are.
    const keep =
      focus && ((path: JsonPath) => path.slice(0, -1).every((step, index) => step === (focus[index] ?? step)));
    return parseDocument(file, text, keep);
  }

  private source(path: JsonPath): string {
    const { start, end } = this.document.spanOf(path);
    return this.document.text.slice(start, end);
  }

  private refuse(path: JsonPath, why: string): never {
    const what = path.length > 0 ? `"${path.join('.')}"` : 'its top level';
    throw new UserError(`${this.target.file} was left as it is: ${what} ${why}.`);
  }
}

const unsafe = 'is written in a way that cannot be edited safely';

function isMadeBy(steps: readonly UndoStep[], path: JsonPath): boolean {
  return steps.some((step) => step.kind === 'container' && isDeepStrictEqual(step.path, path));
}

/** An equal item of the user's own stays: ours is the one nearest to where we put it. */
function indexesOf(list: readonly Json[], { digests, index }: UndoStep & { kind: 'items' }): number[] {
  const left = new Map<string, number>();
  for (const ours of digests) left.set(ours, (left.get(ours) ?? 0) + 1);
  const order = index === undefined ? [...list.keys()].reverse() : [...list.keys()].slice(index);
  return order.filter((position) => {
    const key = digest(list[position]);
    const count = left.get(key) ?? 0;
    left.set(key, count - 1);
    return count > 0;
  });
}

function withValue(root: Json | undefined, [step, ...rest]: JsonPath, value: Json | undefined): Json | undefined {
  if (step === undefined) return value;
  const member = withValue(valueAt(root, [step]), rest, value);
  return isArray(root) ? root.with(Number(step), member ?? null) : { ...(root as object), [step]: member };
}
