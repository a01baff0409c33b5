import { kept } from '../../base/collections';
import { digest } from '../../base/digest';
import { canonicalPath } from '../../base/files';
import type { Json } from '../../base/json';
import type { ClientList } from '../../clients';
import { listedName, type EditorTraits, type Whereabouts } from '../../clients/deny-list';
import { isOfProject } from '../../config/model';
import type { Places } from '../../config/places';
import { keyOf, liveRuns, type Ledger, type ListCause, type Listed, type Viewpoint } from '../../edits/ledger';
import { redactText } from '../../launch/secrets';
import { mayStart } from '../../scan/may-start';
import { versionKey, type Server } from '../../scan/server';
import { ApprovedLaunches, denyingMatcher } from '../matcher';
import type { Snapshots } from '../snapshots';
import { likelyServers } from '../unread';

/** Whether an entry in the list would affect this server. */
export function reaches(list: ClientList, { clients }: Whereabouts, editor: EditorTraits | undefined): boolean {
  return clients.includes(list.client) && (!list.isEditorSetting || editor !== undefined);
}

export interface WantedEntry {
  /** Absent for an entry that is known only by its digest, which can be kept but not written. */
  value?: Json;
  readonly causes: ListCause[];
}

type Demand = [Listed, Omit<ListCause, 'seenIn'>];

/**
 * An editor and the command line each have their own key for a folder, so that neither lifts the other's entries.
 * All windows share the view with no folder, and may differ in their traits, so there the traits count too.
 */
export function viewpointKey({ workspace, editor }: Viewpoint): string {
  const folders = workspace.folders.map(canonicalPath);
  return digest({ ...workspace, folders, editor: folders.length > 0 ? editor !== undefined : editor }).slice(0, 16);
}

export function withoutFolders({ workspace: { editorUserFolder, moved }, editor }: Viewpoint): Viewpoint {
  return { workspace: { folders: [], editorUserFolder, moved }, editor };
}

/** Neither an administrator's denial nor a confinement gives way to a namesake. */
function isLiftable({ verdict }: Server): boolean {
  return verdict.status !== 'approved' && verdict.cause.code !== 'denied-by-administrator';
}

/** Says what each list should hold. Whether a server is approved is `Snapshot.assess`'s word alone. */
export class Planner {
  private readonly approved: ApprovedLaunches;
  private readonly lifted: ReadonlySet<string>;
  private readonly runs: Ledger['runs'];

  constructor(
    private readonly snapshots: Snapshots,
    private readonly ledger: Ledger,
  ) {
    this.approved = new ApprovedLaunches(snapshots.scanner.store);
    this.lifted = new Set(ledger.lifted);
    this.runs = liveRuns(ledger);
  }

  /** By the digest of each entry. */
  wantedIn(list: ClientList, file: string): Map<string, WantedEntry> {
    const wanted = new Map<string, WantedEntry>();
    for (const [seenIn, viewpoint] of Object.entries(this.ledger.coverage)) {
      for (const [listed, cause] of [...this.declared(list, viewpoint), ...this.unreadable(list, file, viewpoint)]) {
        const entry = kept(wanted, keyOf(listed), () => ({ causes: [] }));
        entry.value ??= listed.value;
        entry.causes.push({ ...cause, name: redactText(cause.name), seenIn });
      }
    }
    return wanted;
  }

  /** Why an unapproved server that a list reaches is not put on it. */
  whySkipped(list: ClientList, server: Server, places: Places, editor: EditorTraits | undefined): string | undefined {
    const isLifted = isLiftable(server) && this.lifted.has(versionKey(server));
    if (isLifted) return 'You lifted its block, to let an approved namesake start.';
    if (this.givesWay(list, server))
      return 'An approved namesake is running through "mcp-latch exec". Until that ends, only "exec" blocks this one.';
    return list.whyUntrusted?.(server.declaration, places, editor);
  }

  private givesWay(list: ClientList, server: Server): boolean {
    const name = redactText(listedName(server.declaration, list));
    const isInUse = this.runs.some((run) => run.list === list.id && run.names.includes(name));
    return isInUse && isLiftable(server) && this.launchEntry(list, server) === undefined;
  }

  private launchEntry(list: ClientList, { declaration }: Server): Json | undefined {
    return list.takesLaunches ? denyingMatcher(declaration, this.approved) : undefined;
  }

  private *declared(list: ClientList, viewpoint: Viewpoint): Generator<Demand> {
    const { workspace, editor } = viewpoint;
    const snapshot = this.snapshots.at(workspace);
    const belongs = (server: Server): boolean => !mayStart(server, list.client, editor);
    // A user's own server counts against a workspace only if something in that workspace made the difference.
    const anywhere = workspace.folders.length > 0 ? this.snapshots.at(withoutFolders(viewpoint).workspace) : undefined;
    for (const server of snapshot.servers) {
      const { declaration } = server;
      const { id, file, elsewhere } = declaration;
      if (!belongs(server) || elsewhere !== undefined || !reaches(list, declaration, editor)) continue;
      if (list.isNeededFor?.(declaration, editor) === false) continue;
      const general = isOfProject(declaration) ? undefined : anywhere?.server(id);
      if (general && belongs(general)) continue;
      if (this.whySkipped(list, server, snapshot.places, editor) !== undefined) continue;
      const name = listedName(declaration, list);
      const value = this.launchEntry(list, server) ?? list.byName(name);
      const version = server.verdict.status === 'approved' ? undefined : versionKey(server);
      if (value !== undefined) yield [{ value }, { id, name, file, version }];
    }
  }

  /** A file that cannot be read is neither approved nor gone: what it caused stays, and what it may hold is added. */
  private *unreadable(list: ClientList, listFile: string, viewpoint: Viewpoint): Generator<Demand> {
    const snapshot = this.snapshots.at(viewpoint.workspace);
    const troubled = new Set(snapshot.discovery.problems.map(({ file }) => file));
    if (troubled.size === 0) return;

    const recovered = new Set<string>();
    for (const { file, name, folder } of likelyServers(snapshot, list.client)) {
      const whereabouts = { clients: [list.client], folder };
      if (!reaches(list, whereabouts, viewpoint.editor) || recovered.has(`${file}\0${name}`)) continue;
      if (list.whyUntrusted?.(whereabouts, snapshot.places, viewpoint.editor) !== undefined) continue;
      recovered.add(`${file}\0${name}`);
      const value = list.byName(name);
      if (value === undefined) continue;
      // A cause whose name is masked is recognised by its entry.
      recovered.add(`${file}\0${digest(value)}`);
      yield [{ value }, { id: '', name, file }];
    }

    const seenIn = viewpointKey(viewpoint);
    const earlier = this.ledger.lists.find(({ id, file }) => id === list.id && file === listFile)?.entries ?? [];
    for (const entry of earlier) {
      for (const cause of entry.causes) {
        if (cause.seenIn !== seenIn || !troubled.has(cause.file) || snapshot.server(cause.id)) continue;
        if (![cause.name, keyOf(entry)].some((sign) => recovered.has(`${cause.file}\0${sign}`))) yield [entry, cause];
      }
    }
  }
}
