import type { NewerRelease, PackageTree } from '../approval/locks';
import { counted } from '../base/visible';
import type { Facts } from './managers/manager';

const maxNamed = 8;
const maxQuoted = 200;

export interface Side {
  readonly tree: PackageTree;
  readonly version: string;
}

/** What a reviewer wants to know of going from one release to another. */
export async function notesOn(
  from: Side,
  to: Side,
  factsOf: (version: string) => Promise<Facts>,
): Promise<Pick<NewerRelease, 'publishedAt' | 'notes'>> {
  const ask = (version: string): Promise<Facts | undefined> => factsOf(version).catch(() => undefined);
  const before = await ask(from.version);
  const after = from.version === to.version ? before : await ask(to.version);
  const namesOf = ({ tree }: Side): string[] => tree.packages.map(({ name }) => name);
  const added = newIn(namesOf(to), namesOf(from));
  const scripted = newIn(
    [...to.tree.scripted, ...(after?.scripted ?? [])],
    [...from.tree.scripted, ...(before?.scripted ?? [])],
  );
  const releasesOf = ({ tree }: Side): string[] => tree.packages.map(({ name, version }) => `${name} ${version}`);
  const changed = newIn(releasesOf(to), releasesOf(from));
  const notes = [
    scripted.length > 0 && `New install script in ${listed(scripted)}.`,
    added.length > 0 && `New ${added.length === 1 ? 'dependency' : 'dependencies'}: ${listed(added)}.`,
    before?.publisher !== undefined &&
      before.publisher !== after?.publisher &&
      after &&
      `Published by ${after.publisher?.slice(0, maxQuoted) ?? 'someone unnamed'}, not by ${before.publisher.slice(0, maxQuoted)}.`,
    before?.hasProvenance && after?.hasProvenance === false && 'It has no provenance, which the locked release has.',
    after?.deprecation && `Deprecated: ${after.deprecation.slice(0, maxQuoted)}`,
    from.version === to.version && `Only dependencies change: ${listed(changed) || 'some are dropped'}.`,
    !(before && after) && 'The registry did not say who published it, or whether it has an install script.',
  ];
  return {
    publishedAt: from.version === to.version ? undefined : after?.publishedAt,
    notes: notes.filter((note) => typeof note === 'string' && note !== '') as string[],
  };
}

function newIn(names: readonly string[], earlier: readonly string[]): string[] {
  const known = new Set(earlier);
  return [...new Set(names)].filter((name) => !known.has(name));
}

function listed(names: readonly string[]): string {
  const rest = names.length - maxNamed;
  return names.slice(0, maxNamed).join(', ') + (rest > 0 ? ` and ${counted(rest, 'other')}` : '');
}
