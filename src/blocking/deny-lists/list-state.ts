import { digest } from '../../base/digest';
import type { Json } from '../../base/json';
import { visible } from '../../base/visible';
import type { ClientList } from '../../clients';
import { listedName } from '../../clients/deny-list';
import type { Declaration } from '../../config/model';
import type { Places } from '../../config/places';
import { writtenLaunch } from '../../config/wrapper';
import { keyOf, type Ledger } from '../../edits/ledger';
import { versionKey, type Server } from '../../scan/server';
import { launchMatcher } from '../matcher';
import { describeCollision } from './collisions';
import { readList } from './list-on-disk';

/** What one list does right now. Its text has been made visible. */
export interface ListState {
  readonly fault?: string;
  /** Why it could not be brought up to date. */
  readonly writeFault?: string;
  /** Whether an entry that stops this version of the server is in the client's file right now. */
  readonly isListed: (server: Server) => boolean;
  /** Whether an entry of ours in the client's file stops this launch, whichever server it was written for. */
  readonly stops: (declaration: Declaration) => boolean;
  readonly collisions: ReadonlyMap<string, string>;
}

export function stateOfList(list: ClientList, ledger: Ledger, places: Places): ListState {
  const file = list.file(places);
  const isFile = !list.isEditorSetting;
  const records = ledger.lists.filter(
    (record) => record.id === list.id && (record.file === file || (!isFile && !places.workspace.editorUserFolder)),
  );
  const entries = records.flatMap((record) => record.entries);
  const writeFault = records[0]?.fault;
  // In a remote window the editor's own settings are on another machine, so there the ledger's word must do.
  const onDisk = isFile ? readList(list, places) : { entries: undefined, fault: writeFault };
  const present = new Set(onDisk.entries?.map(digest) ?? (writeFault ? [] : entries.map(keyOf)));
  const stopped = new Set<string | undefined>();
  for (const entry of entries) {
    const key = keyOf(entry);
    for (const { id, version } of present.has(key) ? entry.causes : []) stopped.add(version).add(`${id} ${key}`);
  }
  // An entry by name stops every later version too.
  const isNamed = ({ declaration }: Server): boolean =>
    stopped.has(`${declaration.id} ${digest(list.byName(listedName(declaration, list)) ?? null)}`);
  const ours = new Set(entries.filter((entry) => entry.isOurs && present.has(keyOf(entry))).map(keyOf));
  const matchers = (declaration: Declaration): Json[] => [
    list.byName(listedName(declaration, list)) ?? null,
    launchMatcher({ launch: writtenLaunch(declaration) }),
  ];
  const collisions = ledger.collisions.filter((collision) => collision.list === list.id);
  return {
    fault: onDisk.fault && visible(onDisk.fault),
    writeFault: writeFault && visible(writeFault),
    isListed: (server) => stopped.size > 0 && (stopped.has(versionKey(server)) || isNamed(server)),
    stops: (declaration) => ours.size > 0 && matchers(declaration).some((matcher) => ours.has(digest(matcher))),
    collisions: new Map(collisions.map((found) => [found.approved.id, describeCollision(found, visible)])),
  };
}
