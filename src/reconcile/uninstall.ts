import { rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Store } from '../approval/store';
import { groupBy } from '../base/collections';
import { messageOf } from '../base/errors';
import { canonicalPath, listFolder, megabyte, readText } from '../base/files';
import { storePath, type Machine } from '../base/machine';
import { unregister } from '../blocking/agent-host/registration';
import { undoLists } from '../blocking/deny-lists/sync';
import { editorUserFolders } from '../config/editor-folders';
import type { Workspace } from '../config/model';
import { Places } from '../config/places';
import { likelyFoldersOf } from '../config/workspace';
import { isDisabledInConfig, setDisabledInConfig } from '../edits/disable';
import { readLedger, withLedger } from '../edits/ledger';
import { removeFromShells } from '../edits/shell';
import { undoWrapping } from '../edits/wrapping';
import { discover } from '../scan/discover';
import { forgetEditor, notedEditors, notePath, type EditorNote } from '../scan/editor-notes';

const noFolder: Workspace = { folders: [] };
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
  const editors = notedEditors(machine).filter(({ extensionsFolder }) => !hasOtherCopy(extensionsFolder));
  return isLast ? takeEditsOut(machine, editors, noFolder) : unregisterFrom(machine, editors);
}

export function hasExtension(machine: Machine): boolean {
  return readLedger(machine).extensionFolders.some((folder) => copiesIn(folder).length > 0);
}

/** For a user who leaves: every edit, also the marks that disable entries. Decisions and data stay. Returns what failed. */
export async function takeEverythingOut(store: Store, workspace: Workspace): Promise<string[]> {
  const { machine } = store;
  const marks = await failuresOf(workspacesWithDenials(store, workspace), (one) => removeMarks(machine, one));
  return [...marks, ...(await takeEditsOut(machine, notedEditors(machine), workspace))];
}

async function takeEditsOut(machine: Machine, editors: readonly EditorNote[], workspace: Workspace): Promise<string[]> {
  // An editor's note may have been deleted with the store.
  const settingsFiles = editorUserFolders(new Places(machine, noFolder)).map((folder) => join(folder, 'settings.json'));
  const helpers = [...(await unregisterFrom(machine, editors)), ...(await failuresOf(settingsFiles, unregister))];
  const steps = [
    async () => (await undoLists(machine)).flatMap(({ fault }) => fault ?? []),
    () => removeFromShells(machine),
    async () => {
      const faults = await unwrapAll(machine, workspace);
      // An entry or a helper that is left still needs the launcher.
      if (faults.length + helpers.length > 0) return faults;
      for (const folder of [storePath(machine, 'bin'), storePath(machine, 'lib'), notePath(machine)])
        rmSync(folder, { recursive: true, force: true });
      return [];
    },
  ];
  return [...new Set([...helpers, ...(await failuresOf(steps, (step) => step()))])];
}

function unregisterFrom(machine: Machine, editors: readonly EditorNote[]): Promise<string[]> {
  return failuresOf(editors, (editor) => {
    unregister(editor.settingsFile);
    forgetEditor(machine, editor);
  });
}

/** Goes on after a failure, which `work` may throw, or return in a list. */
async function failuresOf<T>(items: readonly T[], work: (item: T) => unknown): Promise<string[]> {
  const failures: string[] = [];
  for (const item of items) {
    try {
      const result = await work(item);
      if (Array.isArray(result)) failures.push(...result.map(String));
    } catch (error) {
      failures.push(messageOf(error));
    }
  }
  return failures;
}

/** Only a denied server gets a mark, so its record leads to it. */
function workspacesWithDenials(store: Store, open: Workspace): Workspace[] {
  const denied = store.records().filter(({ deniedAt }) => deniedAt !== undefined);
  const folders = new Set(denied.flatMap(({ subject }) => (subject.file === '' ? [] : likelyFoldersOf(subject))));
  return [open, ...Array.from(folders, (folder) => ({ folders: [folder] }))];
}

function removeMarks(machine: Machine, workspace: Workspace): void {
  for (const declaration of discover(new Places(machine, workspace)).declarations) {
    const { folder, elsewhere } = declaration;
    if (elsewhere === undefined && isDisabledInConfig(declaration))
      setDisabledInConfig(declaration, folder === undefined ? workspace.folders : [folder], false);
  }
}

/** Restores every entry that we wrapped, in any project. Returns what failed. */
export function unwrapAll(machine: Machine, workspace = noFolder): Promise<string[]> {
  return withLedger(machine, (ledger) => {
    const { declarations } = discover(new Places(machine, workspace));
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
  return listFolder(folder)
    .filter((name) => copyName.test(name) && !obsolete.includes(`"${name}":true`))
    .map((name) => join(folder, name));
}
