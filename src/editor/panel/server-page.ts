import type { HistoryEvent } from '../../approval/history';
import { dayOf } from '../../approval/prompt';
import { redactText } from '../../audit/secrets';
import { visible } from '../../base/visible';
import type { Origin } from '../../snapshot/origin';
import type { Server } from '../../snapshot/snapshot';
import { cardOf, type CardOptions } from './card';
import { findingsOf, pendingOf, type Group } from './groups';
import type { Scene } from './scene';
import type { ServerPage, ServerSettings } from './views';

const maxEvents = 100;

export interface ServerPageOptions extends CardOptions {
  /** The member whose settings are shown. */
  readonly id: string;
  readonly atSettings: boolean;
  readonly history: readonly HistoryEvent[];
  readonly origin: Origin | undefined;
}

export async function serverPage(group: Group, scene: Scene, options: ServerPageOptions): Promise<ServerPage> {
  const [server] = group;
  const ids = new Set(group.map(({ declaration }) => declaration.id));
  return {
    kind: 'server',
    card: cardOf(group, scene, options),
    summary: summaryOf(server),
    fingerprint: server.fingerprint,
    commit: options.origin && originText(options.origin),
    dismissed: findingsOf(group, ({ dismissed }) => dismissed).map((finding) => ({
      ...scene.findingView(finding),
      reason: visible(finding.reason),
    })),
    enforcement: scene.enforcementOf(group).map((row) => ({ ...row, detail: row.detail && visible(row.detail) })),
    history: options.history
      .filter(({ id }) => ids.has(id))
      .slice(-maxEvents)
      .reverse()
      .map(({ time, kind, by, detail }) => ({ time, kind, by: visible(by), detail: detail && visible(detail) })),
    canReset:
      server.verdict.cause?.code !== 'denied-by-administrator' &&
      group.some(({ record, problem }) => record ?? problem),
    othersPending: pendingOf(scene.groups).filter((other) => other !== group).length,
    settings: await settingsOf(group.find(({ declaration }) => declaration.id === options.id) ?? server, group, scene),
    opensAtSettings: options.atSettings,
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

function originText(origin: Origin): string {
  if (origin === 'uncommitted') return 'This version is not committed.';
  const { hash, author, time, subject } = origin;
  return visible(redactText(`Commit ${hash.slice(0, 7)} by ${author} on ${dayOf(time)}: ${subject}`));
}

async function settingsOf(server: Server, group: Group, scene: Scene): Promise<ServerSettings> {
  const { contributions } = scene;
  const { id, elsewhere } = server.declaration;
  if (elsewhere !== undefined) return { id, actions: [] };
  const names = server.pins.items.filter(({ kind }) => kind === 'script').map(({ file }) => scene.labelOf(file));
  return {
    id,
    scripts: names.length > 0 ? { names, held: group.every(({ record }) => record?.holdScripts) } : undefined,
    actions: contributions.serverActions?.(server).map(({ label }) => label) ?? [],
    protection: await contributions.protection?.data(server),
  };
}
