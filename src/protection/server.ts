import type { Protection } from '../approval/protection';
import type { Machine } from '../base/machine';
import type { LockTerms } from '../scan/locking';

export type Environment = Readonly<Record<string, string | undefined>>;

/** A command with every variable filled in. */
export interface LocalStart {
  readonly command: string;
  readonly args: readonly string[];
  readonly cwd: string;
  /** What the server would get without protection. Only a minimal base is taken from it. */
  readonly inherited: Environment;
  /** What its entry declares. `undefined` removes a variable. */
  readonly declared: Environment;
}

export interface RemoteStart {
  readonly url: string;
  readonly headers: Readonly<Record<string, string>>;
  readonly fetch?: typeof fetch;
}

/** An approved server, with all that is needed to hold it. */
export interface ProtectedServer<Start = LocalStart | RemoteStart> {
  readonly machine: Machine;
  readonly id: string;
  readonly name: string;
  readonly file: string;
  readonly protection: Protection;
  readonly terms?: LockTerms;
  /** The keys that the editor which admitted it trusts. Without them, the store's list is believed. */
  readonly approvers?: readonly string[];
  readonly start: Start;
  /** The open folders, which never count as the server's own code as a whole. */
  readonly folders: readonly string[];
}
