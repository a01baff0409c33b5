import type { Json, JsonPath } from '../base/json';
import type { Document } from '../config/document';
import type { Declaration } from '../config/model';
import type { Places } from '../config/places';

/** What an editor window that trusts its workspace adds to what the files say. */
export interface EditorTraits {
  /** It has an agent host, which starts the editor's servers past the gate. */
  readonly hasAgentHost: boolean;
  /** The gate cannot be counted on for any launch: it does not work, or chat goes past it with no helper. */
  readonly bypassesGate: boolean;
}

export type Whereabouts = Pick<Declaration, 'clients' | 'folder'>;

/** A list in a user's settings that stops a client from starting a server, and that a repository cannot undo. */
export interface DenyList {
  readonly id: string;

  readonly path: JsonPath;
  file(places: Places): string;
  /** Set where only a running editor can write it. */
  readonly isEditorSetting?: boolean;
  /** False for a server that is better left to something else. */
  isNeededFor?(declaration: Declaration, editor: EditorTraits | undefined): boolean;
  /** Set when the client would start nothing from there anyway, which spares the namesakes elsewhere. */
  whyUntrusted?(server: Whereabouts, places: Places, editor: EditorTraits | undefined): string | undefined;
  /** The files that `whyUntrusted` reads. */
  trustFiles?(places: Places): string[];
  /** The entry that matches a name. Undefined for a name that the client would not match. */
  byName(name: string): Json | undefined;
  /** Whether it takes a command or URL too, which spares the namesakes in other folders. */
  readonly takesLaunches?: boolean;
  /** Whether it knows a plugin's server by the plugin's name and its own. */
  readonly qualifiesNames?: boolean;
  /** Takes the names that this list cannot. */
  readonly fallback?: DenyList;
  /** Why the client would ignore its settings file, beyond an error that stops us from reading it too. */
  faultIn?(settings: Document): string | undefined;
}

/** The name by which the list's client knows a server. */
export function listedName(
  { qualifiedName, name }: Pick<Declaration, 'qualifiedName' | 'name'>,
  list: DenyList,
): string {
  return list.qualifiesNames ? (qualifiedName ?? name) : name;
}
