import type { Assessment, Survey, Surveyor } from '../approval/survey';
import { visible } from '../base/visible';
import { clientLabels, fileLists } from '../discovery/clients';
import { readLedger } from './ledger';
import { readList } from './list-on-disk';
import { mayStart } from './protect/coverage';
import { EnforcementStatus, notSynced, type Enforcement } from './status';

/** What is in force for one client in one folder. */
export interface ClientOverview extends Pick<Enforcement, 'client' | 'label' | 'how' | 'detail' | 'isUnknown'> {
  /** Its deny list. */
  readonly file?: string;
  readonly servers: number;
  /** The unapproved servers that nothing of ours would stop. */
  readonly notEnforced: readonly (Pick<Assessment['declaration'], 'id' | 'name'> &
    Pick<Enforcement, 'detail' | 'isSpared'>)[];
}

/** For each client that has a deny list or reads a server here. */
export function overviewOfClients(
  survey: Survey,
  servers: readonly Assessment[],
  surveyor: Surveyor,
): ClientOverview[] {
  const status = new EnforcementStatus(survey, surveyor);
  const byClient = new Map<string, { server: Assessment; row: Enforcement }[]>(
    fileLists.map(({ client }) => [client, []]),
  );
  for (const server of servers) {
    for (const row of status.of(server)) {
      const rows = byClient.get(row.client) ?? [];
      byClient.set(row.client, rows);
      rows.push({ server, row });
    }
  }

  const { isOn } = readLedger(surveyor.machine);
  return [...byClient].flatMap(([client, rows]): ClientOverview[] => {
    const notEnforced = rows
      .filter(({ server, row }) => !mayStart(server, client) && !row.blocks && !row.isUnknown)
      .map(({ server: { declaration }, row: { detail, isSpared } }) => ({
        id: declaration.id,
        name: declaration.name,
        detail,
        isSpared,
      }));
    const counts = { client, servers: rows.length, notEnforced };
    const list = fileLists.find((candidate) => candidate.client === client);
    if (!list) {
      const weakest = (rows.find(({ row }) => !row.blocks) ?? rows[0])?.row;
      return weakest
        ? [{ ...counts, label: weakest.label, how: weakest.how, detail: weakest.detail, isUnknown: weakest.isUnknown }]
        : [];
    }
    const { fault } = readList(list, survey.places);
    const detail = fault === undefined ? (isOn ? undefined : notSynced) : visible(fault);
    const how = detail === undefined ? "by the client's deny list" : 'watching only';
    return [{ ...counts, label: clientLabels([client]), how, detail, file: list.file(survey.places) }];
  });
}
