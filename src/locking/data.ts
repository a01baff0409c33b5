// Some servers keep files inside their package folder. Between two copies they wait in the server's `kept` folder.
import {
  closeSync,
  constants,
  fstatSync,
  lstatSync,
  mkdirSync,
  mkdtempSync,
  openSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  renameSync,
  rmSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { basename, dirname, join, sep } from 'node:path';
import { unlessFailing } from '../base/errors';
import { unlessMissing } from '../base/files';

/** By path, with `/` between its steps: what tells that a file was written to. */
export type Signatures = ReadonlyMap<string, string>;

/** It is kept like any data, but never put into another release, where it would run unapproved. */
const code = /\.([cm]?[jt]s|node|wasm|py|pth|so|pyd|dll|dylib|sh|cmd|ps1|exe)$|(^|\/)(package\.json|\.?bin\/[^/]+)$/;
const pythonLibrary = /^venv\/lib\/python[\d.]+\//;

/** `O_NOFOLLOW_ANY`, which Node does not name. */
const noLinkOnMacOs = process.platform === 'darwin' ? 0x20000000 : 0;

export function keptFolder(serverFolder: string): string {
  return join(serverFolder, 'kept');
}

/** Links are passed over, since a confined server could aim one at anything. */
export function filesIn(root: string, since = 0): Signatures {
  const files = new Map<string, string>();
  const walk = (path: string): void => {
    const entries = unlessMissing(root, () => readdirSync(join(root, path), { withFileTypes: true })) ?? [];
    for (const entry of entries) {
      const inner = path === '' ? entry.name : `${path}/${entry.name}`;
      if (entry.isDirectory() && entry.name !== '__pycache__') walk(inner);
      const stats = entry.isFile() ? lstatSync(join(root, inner), { throwIfNoEntry: false }) : undefined;
      if (stats && stats.mtimeMs > since) files.set(inner, `${stats.size} ${stats.mtimeMs}`);
    }
  };
  walk('');
  return files;
}

/** `tree` is a real path. `place` is where it would be in one of our own. */
export function keep(tree: string, paths: readonly string[], kept: string, how: 'copy' | 'move', place = ''): void {
  for (const path of paths) {
    const [from, to] = [join(tree, path), join(kept, place, path)];
    mkdirSync(dirname(to), { recursive: true, mode: 0o700 });
    if (how === 'move') merge(from, to, kept);
    else if (copyUnlessLinked(from, `${kept}-draft`)) merge(`${kept}-draft`, to, kept);
  }
}

/** A server that still runs could swap a folder for a link at any moment, so it is the open file that is checked. */
function copyUnlessLinked(from: string, to: string): boolean {
  const descriptor = unlessFailing(undefined, () => openSync(from, constants.O_NONBLOCK | noLinkOnMacOs));
  if (descriptor === undefined) return false;
  try {
    const stats = fstatSync(descriptor);
    const opened = process.platform === 'linux' ? readlinkSync(`/proc/self/fd/${descriptor}`) : from;
    if (!stats.isFile() || opened !== from) return false;
    writeFileSync(to, readFileSync(descriptor), { mode: stats.mode });
    utimesSync(to, stats.atime, stats.mtime);
    return true;
  } finally {
    closeSync(descriptor);
  }
}

/** Nothing may run in `tree` meanwhile. */
export function restore(kept: string, tree: string, installed: () => Signatures): void {
  const paths = [...filesIn(kept).keys()].filter((path) => !code.test(path));
  if (paths.length === 0) return;
  const [pristine, present] = [installed(), filesIn(tree)];
  const library = [...pristine.keys()].map((path) => pythonLibrary.exec(path)?.[0]).find(Boolean);
  for (const former of paths) {
    const path = library === undefined ? former : former.replace(pythonLibrary, library);
    const to = join(tree, path);
    if (leadsThroughLink(to, tree)) continue;
    mkdirSync(dirname(to), { recursive: true });
    if (present.get(path) === pristine.get(path)) renameSync(join(kept, former), to);
    else merge(join(kept, former), to, kept);
  }
}

function leadsThroughLink(path: string, tree: string): boolean {
  const steps = path.slice(tree.length + 1).split(sep);
  return steps.some((_, index) => {
    const stats = unlessMissing(path, () => lstatSync(join(tree, ...steps.slice(0, index + 1))));
    return stats !== undefined && !(index === steps.length - 1 ? stats.isFile() : stats.isDirectory());
  });
}

/** Moves a file. Where another is in its place, the later one stays there, and the earlier goes beside `kept`. */
function merge(from: string, to: string, kept: string): void {
  const [ours, theirs] = [lstatSync(from), lstatSync(to, { throwIfNoEntry: false })];
  if (theirs?.size === ours.size && readFileSync(from).equals(readFileSync(to))) {
    rmSync(from);
    return;
  }
  const earlier = theirs && (theirs.mtimeMs > ours.mtimeMs ? from : to);
  if (earlier !== undefined) {
    mkdirSync(`${kept}-earlier`, { recursive: true, mode: 0o700 });
    const aside = join(mkdtempSync(join(`${kept}-earlier`, 'file-')), basename(to));
    renameSync(earlier, aside);
  }
  if (earlier !== from) renameSync(from, to);
}
