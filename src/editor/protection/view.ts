// What the extension and the panel's Protection section say to each other.
import type { Protection } from '../../approval/protection';
import type { OpenRefusal } from '../../protection/refusals';

export interface ProtectionView {
  readonly state: 'off' | 'starting' | 'on';
  readonly isApproved: boolean;
  readonly isRemote: boolean;
  /** Completes "Cannot guard: …". */
  readonly cannotGuard?: string;
  /** Why only limits and tool pins can be had here, with the fix. */
  readonly noSandbox?: string;
  /** The config edit that is still to be made. */
  readonly edits?: string;
  /** Whether the user can have its entry rewritten, to cover every client. */
  readonly isRewritable: boolean;
  /** Why the last thing that the user asked for failed. */
  readonly failure?: string;
  /** Whether it runs in this window under other settings than these. */
  readonly needsRestart: boolean;
  /** What it seems to need beyond its settings, as one sentence. */
  readonly proposal?: string;
  /** What its entry names and is not proposed. */
  readonly leftOut: readonly string[];
  readonly warnings: readonly string[];
  /** In force when it is on, and a draft until then. */
  readonly settings: Omit<Protection, 'pinned'>;
  readonly covered: readonly string[];
  readonly uncovered: readonly string[];
  /** What the clients in `uncovered` do instead. */
  readonly gap?: string;
  readonly tools: readonly { readonly name: string; readonly description: string }[];
  readonly instructions: readonly string[];
  readonly refusals: readonly OpenRefusal[];
  readonly withheld: readonly { readonly digest: string; readonly title: string; readonly diff: readonly string[] }[];
}
