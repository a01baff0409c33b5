import type { Json, JsonObject, JsonPath } from '../base/json';
import type { Machine } from '../base/machine';
import type { Document } from './document';

/** The `id` of a file in `clients/`. */
export type ClientId = string;

/** `local` is an entry for one project, kept in a user's file. */
export type Scope = 'workspace' | 'local' | 'user' | 'managed';

export type Transport = 'stdio' | 'http' | 'sse' | 'ws';

/** What is open. */
export interface Workspace {
  readonly folders: readonly string[];
  /** What the editor calls each folder, for `${workspaceFolder:name}`. */
  readonly names?: Readonly<Record<string, string>>;
  /** The open `.code-workspace` file. */
  readonly file?: string;
  /** The running editor's `User` folder, which a flag or a fork can put anywhere. */
  readonly editorUserFolder?: string;
  /** The variables that move a client's files, where they are not to be taken from this process. */
  readonly moved?: Readonly<Record<string, string>>;
}

/** A config file that exists and could be read, at least in part. */
export interface ConfigFile {
  /** The path that clients open. Links inside a repository stay unresolved, so they cannot borrow an approval. */
  readonly file: string;
  readonly scope: Scope;
  readonly clients: readonly ClientId[];
  readonly document: Document;
}

/** What a decision is about. */
export interface Subject {
  readonly file: string;
  /** The keys above the entry, joined by dots, since one file can hold the same name under two of them. */
  readonly section: string;
  readonly name: string;
  /** Set for `local` entries. */
  readonly project?: string;
}

/** The parts of an entry that all clients share, under one set of names, before interpolation. */
export interface Launch {
  readonly transport: Transport;
  readonly command?: string;
  readonly args: readonly string[];
  readonly cwd?: string;
  /** `null` removes a variable. */
  readonly env: ReadonlyMap<string, string | null>;
  readonly envFile?: string;
  readonly url?: string;
  readonly headers: ReadonlyMap<string, string>;
  /** Where this client's spelling keeps each part, relative to the entry. */
  readonly paths: LaunchPaths;
}

interface LaunchPaths {
  readonly command: JsonPath;
  /** Argument `i` is at `[...args, firstArg + i]`. */
  readonly args: JsonPath;
  readonly firstArg: number;
  readonly env: JsonPath;
  readonly url: JsonPath;
  readonly headers: JsonPath;
}

/** One server entry in one file, however many clients read it. */
export interface Declaration extends Subject {
  readonly id: string;
  readonly scope: Scope;
  /** Empty when the entry sits where no client looks. */
  readonly clients: readonly ClientId[];
  /** Set when the entry is not in a plain config. A `launch` has no file at all: the gate saw it about to start. */
  readonly carrier?: 'agent' | 'plugin' | 'launch';
  /** For a `launch` that is nearly what an entry declares, that entry. */
  readonly departsFrom?: Declaration;
  /** The name that the client gives the server, where that is not `name`. */
  readonly qualifiedName?: string;
  /** The folder of the plugin that carries it. */
  readonly pluginRoot?: string;
  /** The folder that a workspace or local entry belongs to. */
  readonly folder?: string;
  /** Set when the entry belongs to another machine, such as Windows seen from WSL. */
  readonly elsewhere?: string;
  readonly document: Document;
  /** Where the entry is in `document`. */
  readonly path: JsonPath;
  readonly line: number;
  /** The entry as the client sees it: as written, with layers merged and our own wrapper taken off. */
  readonly entry: JsonObject;
  /** Whether the file starts the entry through `mcp-latch run`. */
  readonly wrapped: boolean;
  /** The id in our wrapper. It is another than `id` after a rename or a move, and the entry then counts as not wrapped. */
  readonly wrapperId?: string;
  /** Set when an entry of the user's shadows this one in its client: the id that it hands to the launcher. */
  readonly overrideId?: string;
  readonly launch: Launch;
  /** The `inputs` definitions that the entry refers to. */
  readonly inputs: readonly Json[];
  /** Why the entry or its file cannot be trusted to mean one thing. Such an entry never starts. */
  readonly fault?: string;
}

export interface Problem {
  readonly file: string;
  readonly line: number;
  readonly message: string;
  /** Set when it makes one entry invalid, and leaves the rest of its file readable. */
  readonly isOfEntry?: true;
}

export interface Discovery {
  readonly machine: Machine;
  readonly workspace: Workspace;
  readonly files: readonly ConfigFile[];
  readonly declarations: readonly Declaration[];
  /** Entries that only alter a server of another file, merged with it. They are audited, and decided as its pins. */
  readonly alterations?: readonly Declaration[];
  /** Entries of the user's that stand in for a repository's, to start it through the launcher. */
  readonly overrides?: readonly Declaration[];
  readonly problems: readonly Problem[];
  /** Every config location that was tried, found or not. */
  readonly searched: readonly string[];
}

export function isOfProject({ scope }: Declaration): boolean {
  return scope === 'workspace' || scope === 'local';
}
