import { readHistory } from '../../approval/history';
import { dayOf, visible } from '../../base/visible';
import type { ScriptHold } from '../../decisions/decisions';
import { redactText } from '../../launch/secrets';
import { findingsOf, type Group } from '../../presentation/groups';
import { scriptNoteOf } from '../../presentation/scripts';
import { findingView } from '../../presentation/sources';
import type { Server } from '../../scan/server';
import type { Latch } from '../latch';
import { lockViewOf } from '../locking/section';
import type { Route } from './messages';
import type { Presenter } from './presenter';
import type { ServerPage, ServerSettings } from './views';

const maxEvents = 100;

/** The route's `id` is that of the member whose settings are shown. */
export async function serverPage(
  group: Group,
  presenter: Presenter,
  { id, atSettings = false }: Route & { page: 'server' },
  latch: Latch,
  commit: string | undefined,
): Promise<ServerPage> {
  const [server] = group;
  const isDeniedByAdministrator = server.verdict.cause.code === 'denied-by-administrator';
  return {
    kind: 'server',
    card: presenter.cardOf(group),
    summary: [summaryOf(server), scriptNoteOf(server)].filter(Boolean).join(' '),
    fingerprint: server.fingerprint,
    commit,
    dismissed: findingsOf(group, ({ dismissed }) => dismissed).map((finding) => ({
      ...findingView(finding, presenter.labelOf),
      reason: visible(finding.reason),
    })),
    enforcement: presenter.enforcementOf(group).map((row) => ({ ...row, detail: row.detail && visible(row.detail) })),
    history: historyOf(group, latch),
    canReset: !isDeniedByAdministrator && group.some(({ record, problem }) => record ?? problem),
    othersPending: presenter.pending.filter((other) => other !== group).length,
    settings: await settingsOf(group.find(({ declaration }) => declaration.id === id) ?? server, group, presenter),
    opensAtSettings: atSettings,
  };
}

function summaryOf({ verdict: { status, reason, baseline }, declaration: { elsewhere } }: Server): string {
  if (elsewhere !== undefined) return `It belongs to ${elsewhere}, and is only listed and audited from here.`;
  if (status === 'approved' && baseline)
    return `${baseline.isShared ? 'A shared decision' : 'You'} approved it on ${dayOf(baseline.approvedAt)}.`;
  // A reason that begins with a variable's or a file's name keeps its case.
  const sentence = reason.replace(/^(it|its|you|an?) /, (word) => word.charAt(0).toUpperCase() + word.slice(1));
  return `${visible(redactText(sentence))}.`;
}

/** An unreadable history must not keep the user from deciding. */
function historyOf(group: Group, latch: Latch): ServerPage['history'] {
  try {
    return readHistory(latch.machine)
      .filter(({ id }) => group.some(({ declaration }) => declaration.id === id))
      .slice(-maxEvents)
      .reverse()
      .map(({ time, kind, by, detail }) => ({ time, kind, by: visible(by), detail: detail && visible(detail) }));
  } catch (error) {
    latch.logError(error);
    return [];
  }
}

/** Where the members differ, the laxest is the truth. */
function scriptHoldOf(group: Group): ScriptHold {
  if (group.some(({ record }) => record?.trustRepository && !record.holdScripts)) return 'none';
  return group.every(({ record }) => record?.holdScripts) ? 'all' : 'pulled';
}

async function settingsOf(
  server: Server,
  group: Group,
  { contributions, labelOf }: Presenter,
): Promise<ServerSettings> {
  const { id, elsewhere } = server.declaration;
  if (elsewhere !== undefined) return { id, actions: [] };
  const names = server.pins.items.filter(({ kind }) => kind === 'script').map(({ file }) => labelOf(file));
  return {
    id,
    scripts: names.length > 0 ? { names, hold: scriptHoldOf(group) } : undefined,
    actions: contributions.serverActions?.(server) ?? [],
    lock: lockViewOf(server),
    protection: await contributions.protection?.data(server),
  };
}
