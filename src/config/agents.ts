import type { Places } from './places';
import type { Source } from './source';

export interface AgentFolders {
  /** Relative to each of `projects`, which are the open folders unless given. */
  readonly inProject: string;
  readonly projects?: readonly string[];
  readonly ofUser?: string;
  readonly files: RegExp;
}

/** The custom agents of one client. Each may bring servers of its own, which clients start without asking. */
export function agentSources(places: Places, where: AgentFolders, sections: Source['sections']): Source[] {
  return sourcesBelow(places, where, { carrier: 'agent', isSettings: true, sections });
}

/** Every matching file at any depth of the project's and the user's folder. */
export function sourcesBelow(
  places: Places,
  { inProject, projects = places.folders, ofUser, files }: AgentFolders,
  options: Omit<Source, 'file' | 'scope'>,
): Source[] {
  return [
    ...projects.flatMap((folder) =>
      places
        .walk(places.paths.join(folder, inProject), files)
        .map((file): Source => ({ ...options, file, scope: 'workspace', folder })),
    ),
    ...places.ofUser(ofUser === undefined ? [] : places.walk(ofUser, files), options),
  ];
}
