// The one way in which the product edits a config that belongs to someone else.
import type { Declaration } from '../../config/model';
import { ConfigDraft, type UndoStep } from './draft';
import { removeEmptyFolders, rewriteFile, type Created, type EditTarget } from './file';

export type { ConfigDraft, EditTarget, UndoStep };

/** All that it takes to undo an edit. It is plain JSON and holds no secret, so it may be stored. */
export interface Undo extends EditTarget {
  readonly steps: readonly UndoStep[];
  readonly created: Created;
}

/** The file of a declaration, confined to its folder if it is a repository's. */
export function targetOf({ file, scope, folder }: Declaration, openFolders: readonly string[]): EditTarget {
  return {
    file,
    within: scope === 'workspace' ? [...openFolders, ...(folder === undefined ? [] : [folder])] : undefined,
  };
}

/**
 * Edits a JSON, JSONC or TOML file, which need not exist. `edit` may run more than once.
 * Throws `UserError`, and writes nothing, if the file has a syntax error or a duplicate key, or may not be written.
 */
export function editConfig(target: EditTarget, edit: (draft: ConfigDraft) => void): Undo {
  let steps: readonly UndoStep[] = [];
  const created = rewriteFile(target, (text) => {
    const draft = new ConfigDraft(target, text ?? '');
    edit(draft);
    steps = draft.steps;
    return draft.text === '' ? text : draft.text;
  });
  return { file: target.file, within: target.within, steps, created };
}

/**
 * Takes an edit back and keeps whatever else has changed since; if nothing has, the bytes are those from before.
 * Returns false if a value that we wrote has been edited, in which case that value stays.
 */
export function undoEdit(undo: Undo): boolean {
  let isComplete = true;
  rewriteFile(undo, (text) => {
    if (text === undefined) return undefined;
    const draft = new ConfigDraft(undo, text);
    isComplete = draft.takeBack(undo.steps);
    return draft.text === '' && undo.created.length > 0 ? undefined : draft.text;
  });
  removeEmptyFolders(undo.created);
  return isComplete;
}
