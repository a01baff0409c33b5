import { existsSync } from 'node:fs';
import type { PlatformPath } from 'node:path';
import { canonicalPath, listFolder, readText, unlessUnreadable } from '../base/files';

const maxLinkBytes = 4096;

export interface Repository {
  readonly root: string;
  /** The main worktree, which is `root` unless this is a linked one. */
  readonly mainRoot: string;
}

/** Finds the git repository without running git, whose config can run programs. */
export function repositoryOf(
  ancestors: readonly string[],
  paths: PlatformPath,
  exists: (path: string) => boolean = existsSync,
): Repository | undefined {
  const root = ancestors.find((folder) => exists(paths.join(folder, '.git')));
  return root === undefined ? undefined : { root, mainRoot: mainWorktreeOf(root, paths) ?? root };
}

function mainWorktreeOf(root: string, paths: PlatformPath): string | undefined {
  const follow = (file: string, prefix: string): string | undefined => {
    // In a main worktree, .git is a folder.
    const text = unlessUnreadable(() => readText(file, maxLinkBytes))?.trim();
    const target = text?.startsWith(prefix) ? text.slice(prefix.length) : undefined;
    return target && canonicalPath(paths.resolve(paths.dirname(file), target));
  };
  const record = follow(paths.join(root, '.git'), 'gitdir: ');
  const main = record && /^(.+)[\\/]\.git[\\/]worktrees[\\/][^\\/]+$/.exec(record)?.[1];
  // Any folder can claim to be a worktree of a trusted project. Only that project's own record makes it one.
  const claimed = main && follow(paths.join(record, 'gitdir'), '');
  return claimed === paths.join(root, '.git') ? main : undefined;
}

/** The main worktree first, then each linked one that it lists and that names it in turn. Throws `UnreadableFile`. */
export function worktreesOf({ root, mainRoot }: Repository, paths: PlatformPath): string[] {
  const register = paths.join(mainRoot, '.git', 'worktrees');
  const linked = listFolder(register).flatMap((name) => {
    const link = readText(paths.join(register, name, 'gitdir'), maxLinkBytes)?.trim();
    return link ? [canonicalPath(paths.dirname(paths.resolve(register, name, link)))] : [];
  });
  const all = [mainRoot, ...linked.filter((folder) => mainWorktreeOf(folder, paths) === mainRoot)];
  return all.includes(root) ? all : [root];
}
