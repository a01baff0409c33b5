import type { Store } from '../approval/store';
import { recordIdsOf } from '../approval/worktrees';
import { UserError } from '../base/errors';
import { visible } from '../base/visible';
import { isOfProject, type Subject } from '../config/model';
import type { Server } from './server';
import type { Snapshot } from './snapshot';

/** The server that the user means by an id from `scan`, or by a name that only one has. */
export function findServer(snapshot: Snapshot, idOrName: string): Server {
  const { declarations, discovery } = snapshot;
  const withId = declarations.find(({ id }) => id === idOrName);
  const [match, ...others] = withId ? [withId] : declarations.filter(({ name }) => name === idOrName);
  if (!match) {
    const hint =
      discovery.problems.length > 0
        ? 'Some configs cannot be read; "mcp-latch scan" says which.'
        : '"mcp-latch scan" lists them.';
    throw new UserError(`No server "${visible(idOrName)}" is declared for this folder. ${hint}`);
  }
  if (others.length > 0) {
    const choices = [match, ...others].map(({ id, file, line }) => `\n  ${id} ${visible(file)}:${line}`);
    throw new UserError(`Several servers are named "${visible(idOrName)}". Use one of these ids:${choices.join('')}`);
  }
  return snapshot.assess(match);
}

/** These ids, and those of the same entries in other worktrees, whose decisions would otherwise hold here. */
export function withWorktrees({ declarations, places }: Snapshot, ids: readonly string[]): string[] {
  const meant = declarations.filter(({ id }) => ids.includes(id));
  return [...new Set([...ids, ...meant.flatMap((declaration) => recordIdsOf(declaration, places))])];
}

/** The ids of the decisions on the open folders' own servers, also on those that only another branch declares. */
export function decidedInProject({ declarations, places }: Snapshot, store: Store): string[] {
  const declared = new Set(declarations.map(({ id }) => id));
  const folders = places.repositoryFolders().filter((folder) => !places.ancestors(places.home()).includes(folder));
  const belongsHere = ({ file, project }: Subject): boolean => {
    if (project !== undefined) return folders.includes(project);
    const above = places.ancestors(places.paths.dirname(file));
    // A repository inside the folder is a project of its own.
    const nearest = above.find((folder) => folders.includes(folder) || places.repository(folder)?.root === folder);
    return file !== '' && nearest !== undefined && folders.includes(nearest);
  };
  const ofProject = new Set(declarations.filter(isOfProject).flatMap((one) => recordIdsOf(one, places)));
  return store.ids().filter((id) => {
    if (ofProject.has(id)) return true;
    const subject = declared.has(id) ? undefined : store.read(id).record?.subject;
    return subject !== undefined && belongsHere(subject);
  });
}
