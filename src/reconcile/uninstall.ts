import { readdirSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { groupBy } from '../base/collections';
import { messageOf } from '../base/errors';
import { canonicalPath, megabyte, readText, unlessMissing } from '../base/files';
import { storePath, type Machine } from '../base/machine';
import { unregister } from '../blocking/agent-host/registration';
import { undoLists } from '../blocking/deny-lists/sync';
import { editorUserFolders } from '../config/editor-folders';
import { Places } from '../config/places';
import { readLedger, withLedger } from '../edits/ledger';
import { removeFromShells } from '../edits/shell';
import { undoWrapping } from '../edits/wrapping';
import { discover } from '../scan/discover';
import { forgetEditor, notedEditors, notePath } from '../scan/editor-notes';

const copyName = /^mcp-latch\.mcp-latch-\d/;

/** Notes where an editor keeps its extensions, so that uninstalling from another editor knows of this copy. */
export async function noteInstallation(machine: Machine, extensionPath: string): Promise<void> {
  const folder = canonicalPath(dirname(extensionPath));
  if (readLedger(machine).extensionFolders.includes(folder)) return;
  await withLedger(machine, (ledger) => {
    ledger.extensionFolders = [...new Set([...ledger.extensionFolders, folder])];
  });
}

/** Takes back this editor's edits, and with the last copy of the extension all. Decisions stay. Returns what failed. */
export async function uninstall(machine: Machine, extensionPath: string): Promise<string[]> {
  const own = canonicalPath(extensionPath);
  const hasOtherCopy = (folder: string): boolean => copiesIn(folder).some((copy) => copy !== own);
  const isLast = ![dirname(own), ...readLedger(machine).extensionFolders].some(hasOtherCopy);
  const failures: string[] = [];
  const attempt = async (step: () => unknown): Promise<void> => {
    try {
      await step();
    } catch (error) {
      failures.push(messageOf(error));
    }
  };

  for (const editor of notedEditors(machine).filter(({ extensionsFolder }) => !hasOtherCopy(extensionsFolder))) {
    await attempt(() => {
      unregister(editor.settingsFile);
      forgetEditor(machine, editor);
    });
  }
  if (!isLast) return failures;

  // An editor's note may have been deleted with the store.
  for (const folder of editorUserFolders(new Places(machine, { folders: [] })))
    await attempt(() => unregister(join(folder, 'settings.json')));
  const isRegistered = failures.length > 0;
  await attempt(async () => failures.push(...(await undoLists(machine)).flatMap(({ fault }) => fault ?? [])));
  await attempt(() => removeFromShells(machine));
  await attempt(async () => {
    const faults = await unwrapAll(machine);
    failures.push(...faults);
    // An entry or a helper that is left still needs the launcher.
    if (faults.length > 0 || isRegistered) return;
    for (const folder of [storePath(machine, 'bin'), storePath(machine, 'lib'), notePath(machine)])
      rmSync(folder, { recursive: true, force: true });
  });
  return [...new Set(failures)];
}

/** Restores every entry that we wrapped, in any project. Returns what failed. */
export function unwrapAll(machine: Machine): Promise<string[]> {
  return withLedger(machine, (ledger) => {
    const { declarations } = discover(new Places(machine, { folders: [] }));
    const found = declarations.filter(({ wrapperId }) => wrapperId !== undefined);
    const wrapped = groupBy(found, ({ id }) => id);
    return [...new Set([...Object.keys(ledger.wrappings), ...wrapped.keys()])].flatMap((id) => {
      try {
        undoWrapping(id, wrapped.get(id) ?? [], machine, ledger);
        return [];
      } catch (error) {
        return messageOf(error);
      }
    });
  });
}

/** An editor keeps a removed or outdated copy for a while, and names it in `.obsolete`. */
function copiesIn(folder: string): string[] {
  const obsolete = readText(join(folder, '.obsolete'), megabyte) ?? '';
  return (unlessMissing(folder, () => readdirSync(folder)) ?? [])
    .filter((name) => copyName.test(name) && !obsolete.includes(`"${name}":true`))
    .map((name) => join(folder, name));
}
