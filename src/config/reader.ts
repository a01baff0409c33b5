import { hash } from 'node:crypto';
import { kept } from '../base/collections';
import { unlessFailing } from '../base/errors';
import { megabyte, readBytes, readText, UnreadableFile, withoutByteOrderMark } from '../base/files';
import type { Json } from '../base/json';
import type { Document } from './document';
import { parseDocument } from './formats';
import type { Keep } from './formats/plain-json';
import { namesIn } from './listing';
import { isSameStamp, kindOf, missing, stampOf } from './stamp';

export interface ReadOptions {
  readonly keep?: Keep;
  readonly maxBytes?: number;
}

const defaultMaxBytes = 16 * megabyte;
const maxHashedBytes = 64 * megabyte;

interface CachedFile {
  readonly stamp: string;
  /** The file's text, or its digest where only that was asked for. */
  readonly content: string;
  document?: Document;
  parsed?: { readonly parse: unknown; readonly value: unknown };
}

/** Outlives a `Reader`, so that an unchanged file is parsed once. */
export type FileCache = Map<string, CachedFile>;

/** One look at the disk. It notes all that it touched, for the watcher and to tell whether the look still holds. */
export class Reader {
  /** Paths that were read or found missing. */
  readonly files = new Set<string>();
  /** Folders that were listed, each with the names that would matter. */
  readonly listings = new Map<string, RegExp[]>();
  private readonly checks: (() => boolean)[] = [];
  private readonly loaded = new Map<string, CachedFile | UnreadableFile | undefined>();
  private readonly kinds = new Map<string, ReturnType<typeof kindOf>>();

  constructor(
    private readonly cache: FileCache = new Map(),
    /** Text to use in place of the disk's, for findings while typing. Never used to decide a launch. */
    private readonly unsaved?: ReadonlyMap<string, string>,
  ) {}

  /** The result of `parse`, which runs once for each content. Throws `UnreadableFile`. */
  parsed<T>(file: string, parse: (text: string) => T, maxBytes = defaultMaxBytes): T | undefined {
    const loaded = this.load(file, file, () => readText(file, maxBytes));
    if (loaded && loaded.parsed?.parse !== parse) {
      loaded.parsed = { parse, value: parse(withoutByteOrderMark(loaded.content)) };
    }
    return loaded?.parsed?.value as T | undefined;
  }

  /** Throws `UnreadableFile`. Syntax errors are in the document's `flaws`. */
  document(file: string, { keep, maxBytes = defaultMaxBytes }: ReadOptions = {}): Document | undefined {
    const loaded = this.load(file, file, () => readText(file, maxBytes));
    return loaded && (loaded.document ??= parseDocument(file, loaded.content, keep));
  }

  /** The content of a file that must parse. Throws `UnreadableFile`. */
  value(file: string): Json | undefined {
    const document = this.document(file);
    const flaw = document?.flaws.find(({ path }) => !path);
    if (document && flaw) throw new UnreadableFile(file, flaw.message, document.positionAt(flaw.offset).line);
    return document?.value;
  }

  /** The SHA-256 of a file of any kind of content. Throws `UnreadableFile`. */
  digest(file: string): string | undefined {
    return this.load(`digest of ${file}`, file, () => {
      const bytes = readBytes(file, maxHashedBytes);
      return bytes && hash('sha256', bytes);
    })?.content;
  }

  exists(path: string): boolean {
    return this.kindOf(path) !== undefined;
  }

  isFolder(path: string): boolean {
    return this.kindOf(path) === 'folder';
  }

  /** The matching names in a folder, sorted. Throws `UnreadableFile`. */
  list(folder: string, pattern: RegExp, mayStopEarly = false): string[] {
    this.listings.set(folder, [...(this.listings.get(folder) ?? []), pattern]);
    const names = this.observe(folder, stampOf(folder), () => namesIn(folder, pattern, mayStopEarly).join('/'));
    return names ? names.split('/') : [];
  }

  /** Whether a new look would find the same. */
  isCurrent(): boolean {
    return unlessFailing(false, () => this.checks.every((check) => check()));
  }

  private kindOf(path: string): ReturnType<typeof kindOf> {
    return kept(this.kinds, path, () => {
      const kind = kindOf(path);
      this.files.add(path);
      this.checks.push(() => kindOf(path) === kind);
      return kind;
    });
  }

  private load(key: string, file: string, read: () => string | undefined): CachedFile | undefined {
    const loaded = kept(this.loaded, key, () => {
      try {
        return this.loadAfresh(key, file, read);
      } catch (error) {
        if (error instanceof UnreadableFile) return error;
        throw error;
      }
    });
    if (loaded instanceof UnreadableFile) throw loaded;
    return loaded;
  }

  private loadAfresh(key: string, file: string, read: () => string | undefined): CachedFile | undefined {
    this.files.add(file);
    const stamp = stampOf(file);
    const draft = this.unsaved?.get(key);
    if (draft !== undefined) return { stamp, content: draft };

    const cached = this.cache.get(key);
    this.cache.delete(key);
    const known = cached && isSameStamp(cached.stamp, stamp) ? cached.content : undefined;
    const content = this.observe(file, stamp, read, known);
    if (content === undefined) return undefined;
    const fresh = cached?.content === content ? { ...cached, stamp } : { stamp, content };
    this.cache.set(key, fresh);
    return fresh;
  }

  /** Reads a path unless its content is `known`, and notes how to tell later whether that has changed. */
  private observe(
    path: string,
    firstStamp: string,
    read: () => string | undefined,
    known?: string,
  ): string | undefined {
    let stamp = firstStamp;
    // Stays null if the read fails.
    let content: string | undefined | null = null;
    this.checks.push(() => {
      const now = stampOf(path);
      if (!isSameStamp(stamp, now) && read() !== content) return false;
      stamp = now;
      return true;
    });
    return (content = stamp === missing ? undefined : (known ?? read()));
  }
}
