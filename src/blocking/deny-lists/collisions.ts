import { uniqueBy } from '../../base/collections';
import { digest } from '../../base/digest';
import type { ClientList } from '../../clients';
import { listedName } from '../../clients/deny-list';
import { idOf } from '../../config/declarations';
import type { Subject } from '../../config/model';
import { likelyFoldersOf } from '../../config/workspace';
import type { Collision, Ledger } from '../../edits/ledger';
import { redactText } from '../../launch/secrets';
import { mayStart } from '../../scan/may-start';
import type { Server } from '../../scan/server';
import type { Snapshots } from '../snapshots';
import { reaches, type WantedEntry } from './plan';

/** The approved servers, in any folder, that share a name with an entry. */
export function collisionsIn(
  list: ClientList,
  wanted: Map<string, WantedEntry>,
  snapshots: Snapshots,
  ledger: Ledger,
): Collision[] {
  const causesNaming = (name: string): WantedEntry['causes'] =>
    wanted.get(digest(list.byName(name) ?? null))?.causes ?? [];
  if (wanted.size === 0) return [];

  const inView = Object.values(ledger.coverage).flatMap(({ workspace }) => snapshots.at(workspace).servers);
  const seen = new Set(inView.map(({ declaration }) => declaration.id));
  const elsewhere = snapshots.scanner.store
    .records()
    .filter(({ subject, approvals }) => approvals.length > 0 && causesNaming(subject.name).length > 0)
    .flatMap(({ subject }) => (seen.has(idOf(subject)) ? [] : lookUp(subject, snapshots)));

  const collisions: Collision[] = [];
  for (const server of [...inView, ...elsewhere].filter(({ verdict }) => verdict.status === 'approved')) {
    const { declaration } = server;
    const name = listedName(declaration, list);
    for (const blocked of causesNaming(name)) {
      const editor = ledger.coverage[blocked.seenIn]?.editor;
      if (!mayStart(server, list.client, editor) || !reaches(list, declaration, editor)) continue;
      const approved = { id: declaration.id, name: redactText(name), file: declaration.file };
      collisions.push({ list: list.id, blocked, approved });
    }
  }
  return distinctCollisions(collisions);
}

function lookUp(subject: Subject, snapshots: Snapshots): Server[] {
  for (const folder of likelyFoldersOf(subject)) {
    const server = snapshots.at({ folders: [folder] }).server(idOf(subject));
    if (server) return [server];
  }
  return [];
}

/** The same for every list, and for every later edit of either server. */
export function collisionKey({ blocked, approved }: Collision): string {
  return `${blocked.id || blocked.file} ${approved.id}`;
}

export function distinctCollisions(collisions: readonly Collision[]): Collision[] {
  return uniqueBy(collisions, collisionKey);
}

/** `show` makes untrusted text fit for where the sentence goes. */
export function describeCollision({ blocked, approved }: Collision, show: (text: string) => string): string {
  const name = `"${show(blocked.name)}"`;
  if (blocked.id === approved.id) {
    return `${name} in ${show(blocked.file)} is changed by one project's files, and blocking it by name stops it in every project.`;
  }
  return `Blocking ${name} in ${show(blocked.file)} by name also stops the approved ${name} in ${show(approved.file)}.`;
}
