import { unlessUnreadable } from '../../base/files';
import type { Places } from '../../config/places';

/** What git's own files say of a checkout. They are read like any pinned file, so a snapshot ends when they change. */
export interface GitState {
  /** The commit that is checked out, or else a text that changes with it. */
  readonly head: string;
  /** The commits that an unfinished merge, cherry-pick or rebase is bringing in. */
  readonly incoming: readonly string[];
}

const incomingFiles = ['MERGE_HEAD', 'CHERRY_PICK_HEAD', 'SQUASH_MSG'];
const trimmed = (text: string): string => text.trim();

/** Runs no program. */
export function gitStateOf(root: string, places: Places): GitState {
  return places.once(`git state of ${root}`, () => {
    const { paths, reader } = places;
    const read = (...segments: string[]): string | undefined =>
      unlessUnreadable(() => reader.parsed(paths.join(...segments), trimmed));
    const link = reader.isFolder(paths.join(root, '.git')) ? undefined : read(root, '.git');
    const own = paths.resolve(root, link?.replace(/^gitdir: /, '') ?? '.git');
    const common = paths.resolve(own, read(own, 'commondir') ?? '.');

    const head = read(own, 'HEAD') ?? '';
    const branch = /^ref: (.+)/.exec(head)?.[1];
    const packed = (): string | undefined =>
      read(common, 'packed-refs')
        ?.split('\n')
        .find((line) => line.endsWith(` ${branch ?? ''}`))
        ?.split(' ')[0];
    const tables = (): string => [own, common].map((folder) => read(folder, 'reftable', 'tables.list')).join();
    // REBASE_HEAD can outlast its rebase.
    const isRebasing = ['rebase-merge', 'rebase-apply'].some((name) => reader.exists(paths.join(own, name)));
    const texts = [...incomingFiles, ...(isRebasing ? ['REBASE_HEAD'] : [])].map((name) => read(own, name) ?? '');
    return {
      head: branch === undefined ? head : (read(common, branch) ?? packed() ?? tables()),
      incoming: texts.join('\n').match(/(?<=^|^commit )[0-9a-f]{40,64}$/gm) ?? [],
    };
  });
}
