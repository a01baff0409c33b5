import { versionKey, type Assessment } from '../approval/survey';
import { redactText } from '../audit/secrets';
import { digest } from '../base/digest';
import { canonicalPath } from '../base/files';
import type { Json } from '../base/json';
import { visible } from '../base/visible';
import type { ClientList } from '../discovery/clients';
import { listedName, type EditorTraits, type Whereabouts } from '../discovery/clients/deny-list';
import { isOfProject } from '../discovery/model';
import type { Places } from '../discovery/places';
import { keyOf, type Cause, type Coverage, type Ledger, type Listed } from './ledger';
import type { Looks } from './looks';
import { ApprovedLaunches, denyingMatcher } from './matcher';
import { mayStart } from './protect/coverage';
import { recoverNames } from './recovery';
import { approvedSiblingOf } from './worktrees';

/** Whether an entry in the list would affect this server. */
export function reaches(list: ClientList, { clients }: Whereabouts, editor: EditorTraits | undefined): boolean {
  return clients.includes(list.client) && (!list.isEditorSetting || editor !== undefined);
}

export interface WantedEntry {
  /** Absent for an entry that is known only by its digest, which can be kept but not written. */
  value?: Json;
  readonly causes: Cause[];
}

type Demand = [Listed, Omit<Cause, 'seenIn'>];

/**
 * An editor and the command line each have their own key for a folder, so that neither lifts the other's entries.
 * All windows share the view with no folder, and may differ in their traits, so there the traits count too.
 */
export function coverageKey({ workspace, editor }: Coverage): string {
  const folders = workspace.folders.map(canonicalPath);
  return digest({ ...workspace, folders, editor: folders.length > 0 ? editor !== undefined : editor }).slice(0, 16);
}

export function withoutFolders({ workspace: { editorUserFolder, moved }, editor }: Coverage): Coverage {
  return { workspace: { folders: [], editorUserFolder, moved }, editor };
}

/** Neither an administrator's denial nor a confinement gives way to a namesake. */
function isLiftable({ verdict }: Assessment): boolean {
  return verdict.status !== 'approved' && verdict.cause.code !== 'denied-by-administrator';
}

/** Says what each list should hold. Whether a server is approved is `Survey.assess`'s word alone. */
export class Planner {
  private readonly approved: ApprovedLaunches;
  private readonly lifted: ReadonlySet<string>;

  constructor(
    private readonly looks: Looks,
    private readonly ledger: Ledger,
  ) {
    this.approved = new ApprovedLaunches(looks.surveyor.store);
    this.lifted = new Set(ledger.lifted);
  }

  /** By the digest of each entry. */
  wantedIn(list: ClientList, file: string): Map<string, WantedEntry> {
    const wanted = new Map<string, WantedEntry>();
    for (const [seenIn, coverage] of Object.entries(this.ledger.coverage)) {
      for (const [listed, cause] of [...this.declared(list, coverage), ...this.unreadable(list, file, coverage)]) {
        const key = keyOf(listed);
        const entry = wanted.get(key) ?? { causes: [] };
        wanted.set(key, entry);
        entry.value ??= listed.value;
        entry.causes.push({ ...cause, name: redactText(cause.name), seenIn });
      }
    }
    return wanted;
  }

  /** Why an unapproved server that a list reaches is not put on it. */
  whySkipped(
    list: ClientList,
    server: Assessment,
    places: Places,
    editor: EditorTraits | undefined,
  ): string | undefined {
    const isLifted = isLiftable(server) && this.lifted.has(versionKey(server));
    if (isLifted) return 'You lifted its block, to let an approved namesake start.';
    const reason = list.whyUntrusted?.(server.declaration, places, editor);
    const sibling = reason === undefined ? approvedSiblingOf(server, list.client, places, this.looks) : undefined;
    return sibling === undefined
      ? reason
      : `Denying it would stop its approved twin in the worktree ${visible(sibling)}.`;
  }

  private *declared(list: ClientList, coverage: Coverage): Generator<Demand> {
    const { workspace, editor } = coverage;
    const { survey, servers } = this.looks.at(workspace);
    const belongs = (server: Assessment): boolean => !mayStart(server, list.client, editor);
    // A user's own server counts against a workspace only if something in that workspace made the difference.
    const anywhere =
      workspace.folders.length > 0 ? this.looks.at(withoutFolders(coverage).workspace).servers : undefined;
    for (const server of servers.values()) {
      const { declaration } = server;
      const { id, file, elsewhere } = declaration;
      if (!belongs(server) || elsewhere !== undefined || !reaches(list, declaration, editor)) continue;
      if (list.isNeededFor?.(declaration, editor) === false) continue;
      const general = isOfProject(declaration) ? undefined : anywhere?.get(id);
      if (general && belongs(general)) continue;
      if (this.whySkipped(list, server, survey.places, editor) !== undefined) continue;
      const name = listedName(declaration, list);
      const value = (list.takesLaunches ? denyingMatcher(declaration, this.approved) : undefined) ?? list.byName(name);
      const version = server.verdict.status === 'approved' ? undefined : versionKey(server);
      if (value !== undefined) yield [{ value }, { id, name, file, version }];
    }
  }

  /** A file that cannot be read is neither approved nor gone: what it caused stays, and what it may hold is added. */
  private *unreadable(list: ClientList, listFile: string, coverage: Coverage): Generator<Demand> {
    const { survey, servers } = this.looks.at(coverage.workspace);
    const troubled = new Set(survey.discovery.problems.map(({ file }) => file));
    if (troubled.size === 0) return;

    const recovered = new Set<string>();
    for (const { file, name, folder } of recoverNames(list.client, survey)) {
      const whereabouts = { clients: [list.client], folder };
      if (!reaches(list, whereabouts, coverage.editor) || recovered.has(`${file}\0${name}`)) continue;
      if (list.whyUntrusted?.(whereabouts, survey.places, coverage.editor) !== undefined) continue;
      recovered.add(`${file}\0${name}`);
      const value = list.byName(name);
      if (value === undefined) continue;
      // A cause whose name is masked is recognised by its entry.
      recovered.add(`${file}\0${digest(value)}`);
      yield [{ value }, { id: '', name, file }];
    }

    const seenIn = coverageKey(coverage);
    const earlier = this.ledger.lists.find(({ id, file }) => id === list.id && file === listFile)?.entries ?? [];
    for (const entry of earlier) {
      for (const cause of entry.causes) {
        if (cause.seenIn !== seenIn || !troubled.has(cause.file) || servers.has(cause.id)) continue;
        if (![cause.name, keyOf(entry)].some((sign) => recovered.has(`${cause.file}\0${sign}`))) yield [entry, cause];
      }
    }
  }
}
