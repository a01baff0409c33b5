import type { Splice } from '../../config/splice';

/** Changes to `Document.text`. They do not overlap. */
export interface Fix {
  readonly title: string;
  readonly edits: readonly Splice[];
}
