import { digest } from '../../base/digest';
import { isArray, itemsAt, type Json } from '../../base/json';
import { editConfig, undoEdit } from '../../edits/config';
import type { LedgerList } from '../../edits/ledger';

interface ListChange {
  readonly add: readonly Json[];
  /** By their digests. */
  readonly remove: readonly string[];
}

/** What a write took besides the entries. */
type Scaffolding = Pick<LedgerList, 'scaffold' | 'created'>;

/** Puts entries on one list and takes them off. */
export interface ListWriter {
  /** Undefined if there is no list yet. */
  read(): readonly Json[] | undefined;
  write(change: ListChange): Scaffolding | Promise<Scaffolding>;
  /** Removes what `write` added around the entries, where nothing else has come to depend on it. */
  clear(scaffolding: Scaffolding): void | Promise<void>;
}

/** If the user has listed the same entry as well, one of the two stays. */
export function positionsOf(list: readonly Json[], digests: readonly string[]): number[] {
  const left = new Set(digests);
  return [...list.keys()].reverse().filter((index) => left.delete(digest(list[index])));
}

export function fileWriter({ file, path }: Pick<LedgerList, 'file' | 'path'>): ListWriter {
  return {
    read() {
      let list: Json | undefined;
      editConfig({ file }, (draft) => (list = draft.get(path)));
      return isArray(list) ? list : undefined;
    },
    write({ add, remove }) {
      const { steps, created } = editConfig({ file }, (draft) => {
        // Adding first keeps the list from being empty in between, which would change its layout.
        draft.insert(path, add);
        draft.remove(path, positionsOf(itemsAt(draft.get(path)), remove));
      });
      return { scaffold: steps.filter(({ kind }) => kind !== 'items'), created };
    },
    clear: ({ scaffold, created }) => void undoEdit({ file, steps: scaffold, created }),
  };
}
