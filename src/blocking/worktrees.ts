import { readdirSync } from 'node:fs';
import { consultedAmong, digestOfPins } from '../approval/pins/pin';
import { decideWithGit } from '../approval/provenance';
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
      const here = (path: string): string =>
        isWithin(path, sibling) ? paths.join(repository.root, paths.relative(sibling, path)) : path;
      const id = isRepositoryFile ? idOf({ ...declaration, file: there(declaration.file) }) : declaration.id;
      const twin = snapshots.at({ folders: [there(folder)] }).server(id);
      if (twin && mayStart(twin, client) && isCoveredBy(twin, server, here, places)) return sibling;
    }
  }
  return undefined;
}

/** Whether the twin's approval would hold for these files. Worktrees share their commits, and who made them. */
function isCoveredBy(twin: Server, server: Server, here: (path: string) => string, places: Places): boolean {
  const { record, verdict, pins } = twin;
  if (!record || !verdict.baseline || twin.fingerprint !== server.fingerprint) return false;
  if (settingsDigestOf(twin) !== settingsDigestOf(server)) return false;
  const scripts = consultedAmong(verdict.baseline.pins, pins).filter(({ kind }) => kind === 'script');
  const approved = [
    ...server.pins.items.filter(({ kind }) => kind !== 'script'),
    ...scripts.map((pin) => ({ ...pin, file: here(pin.file) })),
  ];
  const approvals = [{ ...verdict.baseline, pins: approved }];
  const { declaration, fingerprint, equivalents } = server;
  const candidate = { declaration, fingerprint, equivalents, pins: server.pins };
  return decideWithGit(candidate, { record: { ...record, approvals } }, places).verdict.status === 'approved';
}

function settingsDigestOf({ pins }: Server): string | undefined {
  return digestOfPins(pins.items.filter(({ kind }) => kind !== 'script'));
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
