import { unlessFailing } from '../../base/errors';
import type { ProtectedServer } from '../server';
import type { CurrentPolicy, NetworkPolicy } from './allowlist';
import type * as Library from './store.library';

/** Follows the server's signed decision. While that is missing, damaged or not an approver's, the last policy holds. */
export function storedPolicy({ machine, id, protection, approvers }: ProtectedServer): CurrentPolicy {
  let store: Library.Store | undefined;
  // Most servers never connect, and their launchers need not load it.
  const openStore = (): Library.Store => new (require('./store.library') as typeof Library).Store(machine);
  let latest: NetworkPolicy = protection;
  return () => {
    const { record, signedBy = '' } = unlessFailing({}, () => (store ??= openStore()).read(id));
    if (record?.protection?.mode === 'confine' && (approvers?.includes(signedBy) ?? true)) latest = record.protection;
    return latest;
  };
}
