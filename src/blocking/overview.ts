import { kept } from '../base/collections';
import { visible } from '../base/visible';
import { clientLabels, fileLists } from '../clients';
import { readLedger } from '../edits/ledger';
import { mayStart } from '../scan/may-start';
import type { Scanner } from '../scan/scanner';
import type { Server } from '../scan/server';
import type { Snapshot } from '../scan/snapshot';
import { readList } from './deny-lists/list-on-disk';
import { EnforcementStatus, mechanisms, notSynced, type Enforcement } from './status';

/** What is in force for one client in one folder. */
export interface ClientOverview extends Pick<Enforcement, 'client' | 'label' | 'how' | 'detail' | 'isUnknown'> {
  /** Its deny list. */
  readonly file?: string;
  readonly servers: number;
  /** The unapproved servers that nothing of ours would stop. */
  readonly notEnforced: readonly (Pick<Server['declaration'], 'id' | 'name'> &
    Pick<Enforcement, 'detail' | 'isSpared'>)[];
}

/** For each client that has a deny list or reads a server here. */
export function overviewOfClients(snapshot: Snapshot, scanner: Scanner): ClientOverview[] {
  const status = new EnforcementStatus(snapshot, scanner);
  const byClient = new Map<string, { server: Server; row: Enforcement }[]>(fileLists.map(({ client }) => [client, []]));
  for (const server of snapshot.servers)
    for (const row of status.of(server)) kept(byClient, row.client, () => []).push({ server, row });

  const { isOn } = readLedger(scanner.machine);
  return [...byClient].flatMap(([client, rows]): ClientOverview[] => {
    const notEnforced = rows
      .filter(({ server, row }) => !mayStart(server, client) && !row.blocks && !row.isUnknown)
      .map(({ server: { declaration: it }, row: { detail, isSpared } }) => ({
        id: it.id,
        name: it.name,
        detail,
        isSpared,
      }));
    const counts = { client, servers: rows.length, notEnforced };
    const list = fileLists.find((candidate) => candidate.client === client);
    if (!list) {
      const weakest = (rows.find(({ row }) => !row.blocks) ?? rows[0])?.row;
      if (!weakest) return [];
      const { label, how, detail, isUnknown } = weakest;
      return [{ ...counts, label, how, detail, isUnknown }];
    }
    const { fault } = readList(list, snapshot.places);
    const detail = fault === undefined ? (isOn ? undefined : notSynced) : visible(fault);
    const how = mechanisms[detail === undefined ? 'list' : 'none'];
    return [{ ...counts, label: clientLabels([client]), how, detail, file: list.file(snapshot.places) }];
  });
}
