import { UserError } from '../base/errors';
import type { Json } from '../base/json';
import type { ConfigFile, Declaration } from '../config/model';
import type { Places } from '../config/places';
import type { Source } from '../config/source';

/** Servers that a flag brings: from a file, or from `text` if the flag's value is the config itself. */
export interface FlagSource extends Source {
  readonly text?: string;
}

/** What one run of a client would load from these folders. */
export interface ClientRun {
  readonly places: Places;
  readonly files: readonly ConfigFile[];
  readonly blocked: readonly Declaration[];
  readonly approved: readonly Declaration[];
}

/** A run in which at least one server is blocked. */
export interface Holding extends ClientRun {
  readonly args: readonly string[];
  /** An entry that denies this launch and no approved one, if there can be one. */
  readonly launchEntry: (declaration: Declaration) => Json | undefined;
  /** Writes a private file that lasts as long as the client runs, and gives its path. */
  readonly temporaryFile: (content: string) => string;
}

/** The client would start this unapproved server whatever we tell it. The message says why. */
export class CannotHold extends UserError {
  constructor(
    readonly servers: readonly Declaration[],
    reason: string,
  ) {
    super(reason);
  }
}

/** How `exec` reads a client's command line, and keeps servers from starting for that one run. */
export interface Terminal {
  readonly programs: readonly string[];
  /** Commands that start no server, by their first words. They must work while a config is broken, to mend it. */
  readonly harmless?: readonly string[];
  /** Flags that name the folder to work in. */
  readonly folderFlags?: readonly string[];
  /** Flags with which it loads configs that do not exist until it runs. */
  readonly unseenFlags?: readonly string[];
  /** Set if, with these flags, it starts this folder's servers in a worktree that it makes, and that worktree's too. */
  readonly worktree?: {
    readonly flags: readonly string[];
    /** The arguments with which it starts the entry that `entryOf` gives, if any, in place of each of `approved`. */
    replace(args: readonly string[], run: ClientRun, entryOf: (server: Declaration) => Json | undefined): string[];
  };
  /** The flag with which it loads only what other flags name. */
  readonly onlyFlagsFlag?: string;
  /** Whether these arguments make it pass over the entries at its `overridePlace`. */
  dropsOverrides?(args: readonly string[]): boolean;
  sources?(args: readonly string[], places: Places): FlagSource[];
  /** The arguments with which it starts none of `blocked`. Absent if there are none. Throws `CannotHold`. */
  hold?(holding: Holding): string[];
  /** For a run that reads its configs again on request: what to pass on in place of each line of its input. */
  rewriteInput?(args: readonly string[], atStart: ClientRun, chats: Chats): ((line: string) => string) | undefined;
}

export interface Chats {
  /** Decides for these folders. Throws if the client must not work there. */
  readonly decide: (folders: readonly string[]) => ClientRun;
  /** Where a chat may be that names no folder. */
  readonly openFolders: () => readonly string[];
}

export function refuseAny(servers: readonly Declaration[], reason: string): void {
  if (servers.length > 0) throw new CannotHold(servers, reason);
}
