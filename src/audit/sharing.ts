import { ancestorsOf, megabyte, readBytes, unlessUnreadable } from '../base/files';
import { pathsOf, type Machine } from '../base/machine';
import type { ConfigFile } from '../config/model';
import { repositoryOf } from '../config/repository';

/** `unknown` is a file that is meant to stay personal, in a folder where nothing shows whether it did. */
export type Sharing = 'shared' | 'personal' | 'unknown';

/** Whether a file travels with the repository. One named like `settings.local.json` does only if git tracks it. */
export function sharingOf({ file, scope }: Pick<ConfigFile, 'file' | 'scope'>, machine: Machine): Sharing {
  if (scope !== 'workspace') return 'personal';
  if (!file.endsWith('.local.json')) return 'shared';
  const paths = pathsOf(machine);
  // Such a file sits in a client's folder, directly below the project's.
  const repository = repositoryOf(ancestorsOf(paths.dirname(file), paths), paths);
  if (!repository) return 'unknown';
  const index = unlessUnreadable(() => readBytes(paths.join(repository.root, '.git', 'index'), 64 * megabyte));
  // Versions 2 and 3 of git's index hold each path whole.
  if (!index || index.length < 8 || index.readUInt32BE(4) > 3) return 'unknown';
  return index.includes(`${paths.relative(repository.root, file).replaceAll('\\', '/')}\0`) ? 'shared' : 'personal';
}
