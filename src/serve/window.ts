import type { Workspace } from '../config/model';

export const windowVariable = 'MCP_LATCH_WINDOW';

/** What an editor tells the `serve` that it starts, so that both reach the same verdicts. */
export interface EditorWindow {
  readonly workspace: Workspace;
  /** The editor's own copy of the approvers' keys, which a write to the store cannot extend. */
  readonly trustedKeys?: readonly string[];
}
