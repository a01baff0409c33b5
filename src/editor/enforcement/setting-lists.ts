import * as vscode from 'vscode';
import { messageOf, UserError } from '../../base/errors';
import { isArray, itemsAt, type Json } from '../../base/json';
import { positionsOf, type ListWriter } from '../../blocking/deny-lists/list-writer';
import { editorList } from '../../clients';
import type { Latch } from '../latch';
import { hasServerLists } from './traits';

/** For VS Code's own list, where it has one. */
export function editorListWriter(latch: Latch): ListWriter | undefined {
  return hasServerLists(latch) ? settingWriter(String(editorList.path[0])) : undefined;
}

/** Through the settings API, which applies a change at once and reaches the local side of a remote window. */
export function settingWriter(key: string): ListWriter {
  const current = (): Json | undefined => vscode.workspace.getConfiguration().inspect<Json>(key)?.globalValue;
  const read = (): readonly Json[] => itemsAt(current());
  const update = async (value: readonly Json[] | undefined): Promise<void> => {
    try {
      await vscode.workspace.getConfiguration().update(key, value, vscode.ConfigurationTarget.Global);
    } catch (error) {
      throw new UserError(`"${key}" cannot be set: ${messageOf(error)}`);
    }
  };
  return {
    read: () => (isArray(current()) ? read() : undefined),
    async write({ add, remove }) {
      const wasUnset = !isArray(current());
      const stale = new Set(positionsOf(read(), remove));
      await update([...read().filter((_, index) => !stale.has(index)), ...add]);
      return { scaffold: wasUnset ? [{ kind: 'container', path: [key] }] : [], created: [] };
    },
    async clear({ scaffold }) {
      if (scaffold.length > 0 && read().length === 0) await update(undefined);
    },
  };
}
