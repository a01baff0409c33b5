import { hash } from 'node:crypto';
import { lstatSync, readlinkSync } from 'node:fs';
import { digest } from '../../base/digest';
import { unlessFailing } from '../../base/errors';
import { megabyte, readBytes, unlessUnreadable } from '../../base/files';
import { askGit } from '../../base/git';
import type { Places } from '../../config/places';
import { gitStateOf } from '../pins/git-state';
import { blobsAt, historyOf, type Blob } from './history';
import { Lineage, type Source } from './lineage';
import { headBefore, type Git } from './reflog';

const maxBytes = 64 * megabyte;
const maxRemembered = 2000;

/** What git said, for as long as the checkout and the files stay as they are. An editor looks many times between edits. */
const answers = new Map<string, unknown>();

/** One working tree of a git repository. Paths are from its root, with forward slashes. Its methods throw if git fails. */
export class Checkout {
  private readonly git: Git = (args, input) => askGit(this.root, args, this.places.machine, input);

  private constructor(
    readonly root: string,
    private readonly places: Places,
  ) {}

  /** The nearest, so that a submodule answers for its own files. */
  static around(path: string, places: Places): Checkout | undefined {
    const root = places.repository(places.reader.isFolder(path) ? path : places.paths.dirname(path))?.root;
    return root === undefined ? undefined : places.once(`checkout at ${root}`, () => new Checkout(root, places));
  }

  pathOf(file: string): string {
    const { paths } = this.places;
    return paths.relative(this.root, file).split(paths.sep).join('/');
  }

  /** Undefined before the first commit. */
  head(): string | undefined {
    const ask = (): string => this.git(['rev-list', '--ignore-missing', '--max-count=1', 'HEAD', '--']).toString();
    return this.remembered(['head'], ask).trim() || undefined;
  }

  headBefore(timeMs: number): string | undefined {
    return this.head() && this.remembered(['head before', timeMs], () => headBefore(this.git, timeMs));
  }

  /** The files that differ between `base` and what is checked out or being merged. */
  changedSince(base: string | undefined): string[] {
    const namesTo = (tip: string): string[] => {
      const command = base === undefined ? ['ls-tree'] : ['diff-tree', '--no-renames', base];
      return this.git([...command, tip, '-r', '-z', '--name-only', '--'])
        .toString()
        .split('\0');
    };
    const all = this.remembered(['changed', base], () => this.tips().flatMap(namesTo));
    return [...new Set(all)];
  }

  /** For each path, the versions from elsewhere that it has taken in since `base`. */
  sourcesSince(base: string | undefined, paths: readonly string[]): ReadonlyMap<string, readonly Source[]> {
    const tips = this.tips();
    const [head] = tips;
    if (head === undefined || paths.length === 0) return new Map();
    const onDisk = paths.map((path) => this.blobsOnDisk(path, head.length === 64 ? 'sha256' : 'sha1'));
    return this.remembered(['sources', base, paths, onDisk], () => {
      const history = historyOf(this.git, base, tips, paths);
      const [atBase, ...atTips] = [base, ...tips].map((commit) => blobsAt(this.git, commit, paths));
      const sourcesOf = (path: string, index: number): readonly Source[] => {
        const lineage = new Lineage(history, path, { commit: base, blob: atBase?.get(path) ?? '' });
        const incoming = tips.map((commit, at) => ({ commit, blob: atTips[at]?.get(path) ?? '' }));
        return lineage.ofWorkingTree(onDisk[index] ?? [], incoming.shift() ?? { commit: head, blob: '' }, incoming);
      };
      return new Map(paths.map((path, index) => [path, sourcesOf(path, index)]));
    });
  }

  /** As it is stored: no filter is run on it. */
  content(blob: Blob): Buffer {
    return blob === '' ? Buffer.alloc(0) : this.git(['cat-file', 'blob', blob]);
  }

  /** Whether a blob passes a test, which is asked once. */
  passes(blob: Blob, testName: string, test: (content: Buffer) => boolean): boolean {
    return this.remembered(['test', blob, testName], () => unlessFailing(false, () => test(this.content(blob))));
  }

  blobAt(commit: string | undefined, path: string): Blob {
    return this.remembered(['blob', commit, path], () => blobsAt(this.git, commit, [path]).get(path) ?? '');
  }

  private tips(): string[] {
    const head = this.head();
    return head === undefined ? [] : [head, ...gitStateOf(this.root, this.places).incoming.slice(0, 8)];
  }

  private blobsOnDisk(path: string, algorithm: string): Blob[] {
    const file = this.places.paths.join(this.root, path);
    const stats = unlessFailing(undefined, () => lstatSync(file));
    if (!stats) return [''];
    const bytes = stats.isSymbolicLink()
      ? readlinkSync(file, 'buffer')
      : unlessUnreadable(() => readBytes(file, maxBytes));
    return (bytes ? withEachLineEnd(bytes) : []).map((content) =>
      hash(algorithm, Buffer.concat([Buffer.from(`blob ${content.length}\0`), content])),
    );
  }

  private remembered<T>(question: readonly unknown[], ask: () => T): T {
    const key = digest([this.root, gitStateOf(this.root, this.places), question.map((part) => part ?? null)]);
    if (answers.has(key)) return answers.get(key) as T;
    const answer = ask();
    if (answers.size === maxRemembered) answers.clear();
    answers.set(key, answer);
    return answer;
  }
}

/** git may turn line ends either way between the repository and the disk. */
export function withEachLineEnd(content: Buffer): Buffer[] {
  const text = content.toString('latin1');
  const spellings = new Set([text, text.replaceAll('\r\n', '\n'), text.replace(/\r?\n/g, '\r\n')]);
  return [...spellings].map((spelling) => Buffer.from(spelling, 'latin1'));
}
