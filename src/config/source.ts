import type { Json, JsonObject, JsonPath } from '../base/json';
import type { Declaration, Scope } from './model';
import type { ReadOptions } from './reader';

/** A file that a client reads, whether or not it exists. */
export interface Source extends ReadOptions {
  readonly file: string;
  readonly scope: Scope;
  readonly folder?: string;
  readonly carrier?: Declaration['carrier'];
  readonly pluginRoot?: string;
  readonly elsewhere?: string;
  /** A general settings file, in which a duplicate key far from the servers does not matter. */
  readonly isSettings?: boolean;
  /** Where the servers are. Absent for a file that only the audit reads. */
  readonly sections?: (root: JsonObject) => Section[];
}

export interface Section {
  readonly path: JsonPath;
  /** What decisions call the section, where `path` holds a position in a list, which may shift. */
  readonly label?: string;
  /** The entries look like servers, but this client does not read them here. */
  readonly unread?: boolean;
  readonly project?: string;
  /** Where the definitions of `${input:…}` are, if not under `inputs` beside the section. */
  readonly inputs?: readonly JsonPath[];
  /** Why a value at `path` makes the whole file invalid: the client would read it in a way that we do not follow. */
  readonly refusal?: string;
  /** The name that the client gives an entry, where that is not its own. */
  readonly qualify?: (name: string) => string | undefined;
  /** Lists the entries, where the value at `path` is not simply a map from names to entries. */
  readonly members?: (value: Json) => Member[];
}

export interface Member {
  readonly name: string;
  /** Relative to the section. */
  readonly path: JsonPath;
  readonly entry: Json;
  /** The client itself knows how to start it, so the entry needs neither command nor URL. */
  readonly builtIn?: boolean;
  /** It is no server of its own, but is merged into one that another file declares. */
  readonly alters?: boolean;
}
