import type { Json, JsonPath } from '../../base/json';
import type { Document } from '../../discovery/document';
import type { ClientId, Declaration, Workspace } from '../../discovery/model';
import type { Places } from '../../discovery/places';
import type { ApprovedLaunches } from './matcher';

/** What an editor window that trusts its workspace adds to what the files say. */
export interface EditorTraits {
  /** It has an agent host, which starts the editor's servers past the gate. */
  readonly hasAgentHost: boolean;
  /** The gate cannot be counted on for any launch: it does not work, or chat goes past it with no helper. */
  readonly bypassesGate: boolean;
}

/** A workspace whose servers the lists answer for. */
export interface Coverage {
  readonly workspace: Workspace;
  readonly editor?: EditorTraits;
}

export type Whereabouts = Pick<Declaration, 'clients' | 'folder'>;

/** A list in a user's settings that stops a client from starting a server, and that a repository cannot undo. */
export interface List {
  readonly id: string;
  readonly client: ClientId;
  readonly path: JsonPath;
  file(places: Places): string;
  /** Whether an entry in the list would affect this server. */
  reaches(server: Whereabouts, editor: EditorTraits | undefined): boolean;
  /** False for a server that is better left to something else. */
  isNeededFor?(declaration: Declaration, editor: EditorTraits | undefined): boolean;
  /** Set when the client would start nothing from there anyway, which spares the namesakes elsewhere. */
  whyUntrusted?(server: Whereabouts, places: Places, editor: EditorTraits | undefined): string | undefined;
  /** The files that `whyUntrusted` reads. */
  trustFiles?(places: Places): string[];
  /** The entry that matches a name. Undefined for a name that the client would not match. */
  byName(name: string): Json | undefined;
  /** An entry to prefer to the name, as it spares the namesakes in other folders. */
  byLaunch?(declaration: Declaration, approved: ApprovedLaunches): Json | undefined;
  /** Takes the names that this list cannot. */
  readonly fallback?: List;
  /** Why the client would ignore its settings file, beyond an error that stops us from reading it too. */
  faultIn?(settings: Document): string | undefined;
}

/** The name by which a client knows a server. Only Claude Code puts a plugin's name in front. */
export function listedName(
  { qualifiedName, name }: Pick<Declaration, 'qualifiedName' | 'name'>,
  client: ClientId,
): string {
  return client === 'claude-code' ? (qualifiedName ?? name) : name;
}
