// Which entries should start through the launcher. A checkout, or a client that saves its config, can undo our edit.
import { usesLauncher } from '../approval/record';
import type { Store } from '../approval/store';
import { kept } from '../base/collections';
import type { Declaration } from '../config/model';
import type { Difference } from '../edits/difference';
import { isDisabledInConfig } from '../edits/disable';
import type { Wrapping } from '../edits/gaps';
import type { Ledger } from '../edits/ledger';
import { placeOf, undoWrapping, wrap } from '../edits/wrapping';
import { overridingClient, routeOf } from '../scan/may-start';
import type { Server } from '../scan/server';
import type { Snapshot } from '../scan/snapshot';

/** Which files may be edited. Without either, only the user's own configs that no client keeps rewriting. */
export interface Leave {
  /** The user has just made a decision, so any config of their own. */
  readonly followsDecision?: boolean;
  /** The ids of the servers for which the user asked, so any file that holds one. Others are left alone. */
  readonly asked?: readonly string[];
}

export function entryDifferences(snapshot: Snapshot, store: Store, ledger: Ledger, leave: Leave): Difference[] {
  const all = [
    ...snapshot.servers.flatMap((server) => unprotected(server, snapshot, ledger, leave)),
    ...leftovers(snapshot, store, ledger, leave),
  ];
  return all.filter(({ id = '' }) => leave.asked?.includes(id) ?? true);
}

function unprotected(server: Server, { places }: Snapshot, ledger: Ledger, leave: Leave): Difference[] {
  const { declaration, verdict, record } = server;
  const route = wantedRoute(server, ledger);
  const isRouted = declaration.wrapped || (route === 'override' && declaration.overrideId !== undefined);
  // In a client with no deny list, the launcher is what stops a user's server that is not approved.
  const stopsIt = record?.locking === 'launcher' && declaration.scope === 'user' && verdict.status !== 'invalid';
  const isWanted = verdict.status === 'approved' || (stopsIt && !isDisabledInConfig(declaration));
  if (route === undefined || isRouted || !isWanted) return [];
  const repair: Difference['repair'] = (current, save) => wrap(declaration, route, places, current, save);
  const mayEdit = route === 'override' ? mayEditBusyFile(leave) : mayEditEntry(declaration, leave);
  const { file } = placeOf(declaration, route, places);
  const isPlain = record?.protection === undefined;
  return [
    { code: 'unprotected', id: declaration.id, declaration, file, isPlain, repair: mayEdit ? repair : undefined },
  ];
}

function wantedRoute({ declaration, record }: Server, { wrappings }: Ledger): Wrapping['kind'] | undefined {
  if (!record || !usesLauncher(record) || declaration.elsewhere !== undefined) return undefined;
  if (record.locking === 'launcher') return 'entry';
  // 0.1.0 kept the user's choice nowhere but in the edit.
  const wasRewritten =
    declaration.wrapperId !== undefined || wrappings[declaration.id]?.some(({ kind }) => kind === 'entry');
  const isEverywhere = record.reach === undefined ? wasRewritten : record.reach === 'everywhere';
  return isEverywhere ? 'entry' : routeOf(declaration);
}

/** The launcher blocks a server that is not approved, so its wrapper stays until it is, or until the user asks. */
function leftovers(snapshot: Snapshot, store: Store, ledger: Ledger, leave: Leave): Difference[] {
  const { asked = [] } = leave;
  const needsLauncher = ({ declaration, record, verdict }: Server): boolean =>
    usesLauncher(record) || (verdict.status !== 'approved' && !asked.includes(declaration.id));
  const isUnused = (id: string): boolean => {
    const users = snapshot.servers.filter(({ declaration }) => declaration.id === id || declaration.overrideId === id);
    const { record, fault, refusal } = store.read(id);
    return (
      !users.some(needsLauncher) && !usesLauncher(record) && (asked.includes(id) || (fault ?? refusal) === undefined)
    );
  };

  const unused = asked.filter((id) => ledger.wrappings[id] && isUnused(id));
  const found = new Map<string, Declaration[]>(unused.map((id) => [id, []]));
  for (const server of snapshot.servers) {
    const { declaration } = server;
    if (declaration.wrapperId !== undefined && !needsLauncher(server))
      kept(found, declaration.id, () => []).push(declaration);
  }
  for (const override of snapshot.discovery.overrides ?? []) {
    const [, id = ''] = override.launch.args;
    if (isUnused(id)) kept(found, id, () => []).push(override);
  }
  return Array.from(found, ([id, declarations]) => {
    const [declaration] = declarations;
    const repair: Difference['repair'] = (current) => undoWrapping(id, declarations, store.machine, current);
    const mayEdit = declarations.every((one) => mayEditEntry(one, leave));
    const file = declaration?.file ?? ledger.wrappings[id]?.[0]?.undo.file ?? '';
    return { code: 'leftover', id, declaration, file, repair: mayEdit ? repair : undefined };
  });
}

function mayEditEntry(declaration: Declaration, leave: Leave): boolean {
  if (routeOf(declaration) !== 'entry') return leave.asked !== undefined;
  return !overridingClient(declaration) || mayEditBusyFile(leave);
}

/** A client writes that file under no lock that we share, so either side's write could be lost. */
function mayEditBusyFile({ asked, followsDecision = false }: Leave): boolean {
  return asked !== undefined || followsDecision;
}
