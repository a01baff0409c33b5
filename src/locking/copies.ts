// The installed copies of one server's package. A confined server may write to a copy's tree, and to nothing around it.
import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { uptime } from 'node:os';
import { join } from 'node:path';
import { unlessFailing } from '../base/errors';
import { canonicalPath, listFolder, megabyte, readText, statOf } from '../base/files';
import { hasEnded, ownName } from '../base/leftovers';
import { writePrivateFile } from '../base/private-file';
import { filesIn, keep, restore, type Signatures } from './data';

/** Short, since Windows limits the length of a path. */
const prefixLength = 10;

export class Copy {
  readonly tree: string;
  /** What the package manager put in the tree. Anything else there is the server's data. */
  private readonly installedFile: string;
  /** Written last. It names the interpreter that the copy is tied to, if there is one. */
  private readonly readyFile: string;
  /** Has a file for each process that was started from the tree, and is there for as long as that may hold data. */
  private readonly usersFolder: string;

  constructor(
    readonly folder: string,
    readonly name: string,
  ) {
    this.tree = join(folder, 'tree');
    this.installedFile = join(folder, 'installed.json');
    this.readyFile = join(folder, 'ready');
    this.usersFolder = join(folder, 'users');
  }

  isOf(digest: string): boolean {
    return this.name.startsWith(digest.slice(0, prefixLength)) && existsSync(this.readyFile);
  }

  get interpreter(): string | undefined {
    return readText(this.readyFile, megabyte) || undefined;
  }

  finish(interpreter = ''): void {
    // A confined install has its home there.
    rmSync(join(this.folder, 'home'), { recursive: true, force: true });
    writePrivateFile(this.installedFile, JSON.stringify([...filesIn(this.tree)]));
    writePrivateFile(this.readyFile, interpreter);
  }

  /** It will not be started again. */
  outdate(): void {
    rmSync(this.readyFile, { force: true });
  }

  /** Keeps it from being removed until `ended` aborts, or this process ends. */
  claim(ended?: AbortSignal): void {
    const claim = join(this.usersFolder, ownName());
    mkdirSync(this.usersFolder, { recursive: true });
    writeFileSync(claim, '');
    ended?.addEventListener('abort', () => rmSync(claim, { force: true }));
  }

  /** Claims it, and puts the server's data in. That waits while another process runs there, which could lay a link. */
  use(kept: string, ended?: AbortSignal): void {
    const isShared = this.isInUse();
    this.claim(ended);
    if (!isShared) restore(kept, this.tree, () => this.installed());
  }

  /** The files that the server has made or changed. */
  data(): string[] {
    if (!existsSync(this.usersFolder) || !existsSync(this.installedFile)) return [];
    const installed = this.installed();
    return [...filesIn(this.tree)]
      .filter(([path, signature]) => installed.get(path) !== signature)
      .map(([path]) => path);
  }

  /** Takes the server's data out. While it still runs there, it is left its own, which is taken again later. */
  giveUpData(kept: string): void {
    const isInUse = this.isInUse();
    keep(this.tree, this.data(), kept, isInUse ? 'copy' : 'move');
    if (!isInUse) rmSync(this.usersFolder, { recursive: true, force: true });
  }

  isInUse(): boolean {
    return this.forgetEndedUsers().length > 0;
  }

  /** Only one that holds no data goes. */
  remove(): void {
    if (existsSync(this.usersFolder)) return;
    this.outdate();
    // A package manager that outlived its launcher may still write there. The next launch tries again.
    unlessFailing(undefined, () => rmSync(this.folder, { recursive: true, force: true }));
  }

  private installed(): Signatures {
    return new Map(JSON.parse(readText(this.installedFile, 256 * megabyte) ?? '[]') as [string, string][]);
  }

  private forgetEndedUsers(): string[] {
    const users = listFolder(this.usersFolder);
    // A process id from before the last boot may be another's by now.
    const isOld = (name: string): boolean =>
      (statOf(join(this.usersFolder, name))?.mtimeMs ?? 0) < Date.now() - uptime() * 1000;
    const ended = users.filter((name) => hasEnded(Number.parseInt(name)) || isOld(name));
    for (const name of ended) rmSync(join(this.usersFolder, name), { force: true });
    return users.filter((name) => !ended.includes(name));
  }
}

export function copiesIn(serverFolder: string): Copy[] {
  const folder = join(serverFolder, 'copies');
  return listFolder(folder).map((name) => new Copy(join(canonicalPath(folder), name), name));
}

/** A virtual environment cannot be moved, so each is installed where it will stay. */
export function newCopy(serverFolder: string, digest = ''): Copy {
  const name = `${digest.slice(0, prefixLength)}-${randomBytes(2).toString('hex')}`;
  mkdirSync(join(serverFolder, 'copies', name, 'tree'), { recursive: true, mode: 0o700 });
  return new Copy(canonicalPath(join(serverFolder, 'copies', name)), name);
}
