import { readdirSync } from 'node:fs';
import { digestOfPins } from '../approval/pins/pin';
import { canonicalPath, isWithin, readText, unlessMissing, unlessUnreadable } from '../base/files';
import { idOf } from '../config/declarations';
import type { ClientId } from '../config/model';
import type { Places } from '../config/places';
import { repositoryOf, type Repository } from '../config/repository';
import { mayStart } from '../scan/may-start';
import { isPending, type Server } from '../scan/server';
import type { Snapshots } from './snapshots';

/** The sibling worktree in which the very same server is approved, if that is all that this one lacks. */
export function approvedSiblingOf(
  server: Server,
  client: ClientId,
  places: Places,
  snapshots: Snapshots,
): string | undefined {
  if (!isPending(server)) return undefined;
  const { paths } = places;
  const { declaration } = server;
  for (const folder of places.folders) {
    const repository = places.repository(folder);
    const isRepositoryFile = declaration.scope === 'workspace';
    if (!repository || (isRepositoryFile && !isWithin(declaration.file, repository.root))) continue;
    const find = (): string[] => unlessUnreadable(() => siblingsOf(repository, places)) ?? [];
    for (const sibling of places.once(`siblings of ${repository.root}`, find)) {
      const there = (path: string): string => paths.join(sibling, paths.relative(repository.root, path));
      const id = isRepositoryFile ? idOf({ ...declaration, file: there(declaration.file) }) : declaration.id;
      const twin = snapshots.at({ folders: [there(folder)] }).server(id);
      if (twin && mayStart(twin, client) && identityOf(twin) === identityOf(server)) return sibling;
    }
  }
  return undefined;
}

function identityOf({ fingerprint, pins, record }: Server): string {
  return `${fingerprint} ${digestOfPins(pins.items.filter(({ kind }) => kind !== 'script' || record?.holdScripts)) ?? ''}`;
}

/** Any folder can claim to be a worktree, so the claim counts only if the main repository lists that folder. */
function siblingsOf({ root, mainRoot }: Repository, { paths }: Places): string[] {
  const register = paths.join(mainRoot, '.git', 'worktrees');
  const linked = (unlessMissing(register, () => readdirSync(register)) ?? []).flatMap((name) => {
    const link = readText(paths.join(register, name, 'gitdir'), 4096)?.trim();
    return link ? [canonicalPath(paths.dirname(paths.resolve(register, name, link)))] : [];
  });
  // The same goes for a register that names a folder which is not its worktree.
  const all = [mainRoot, ...linked.filter((folder) => repositoryOf([folder], paths)?.mainRoot === mainRoot)];
  return all.includes(root) ? all.filter((folder) => folder !== root) : [];
}
