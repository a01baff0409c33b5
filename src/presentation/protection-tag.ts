import type { ClientId, Declaration } from '../config/model';
import { coverageOf } from '../scan/may-start';
import type { Group } from './groups';

/** Says "protected" only if every client goes through the launcher. `clientsIn` says which of them count. */
export function protectionTag(
  group: Group,
  clientsIn = ({ clients }: Declaration): readonly ClientId[] => clients,
): string | false {
  const coverages = group.flatMap(({ declaration, record }) =>
    record?.protection ? coverageOf({ ...declaration, clients: clientsIn(declaration) }) : [],
  );
  if (coverages.length === 0) return false;
  if (coverages.every(({ covered }) => covered.length === 0)) return 'protection not applied';
  const isWhole = coverages.length === group.length && coverages.every(({ uncovered }) => uncovered.length === 0);
  return isWhole ? 'protected' : 'partly protected';
}
