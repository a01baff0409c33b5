// A workspace's settings can move an extension to another extension host, where the gate sees no launch, or to none.
// VS Code reads them before any extension loads, and lets none change their scope.
import * as vscode from 'vscode';
import { canonicalJson } from '../../base/json';
import { visible } from '../../base/visible';
import type { Places } from '../../config/places';
import { workspaceSettings } from '../../config/workspace';
import type { Latch } from '../latch';

const movingSettings = ['extensions.experimental.affinity', 'remote.extensionKind'];

interface Move {
  readonly key: string;
  readonly file?: string;
}

let move: Move | undefined;

export function isMoved(): boolean {
  return move !== undefined;
}

export function whyMoved(): string | undefined {
  return (
    move &&
    `"${move.key}" in ${visible(move.file ?? 'the workspace settings')} moves MCP Latch to another extension host, where it cannot block a launch. Remove the setting and reload the window.`
  );
}

export function followMoves(latch: Latch, onChange: () => void): void {
  const { id } = latch.context.extension;
  let wasMovedAtLoad: boolean | undefined;
  const look = (): void => {
    const snapshot = latch.snapshot.value;
    // A setting that was there when the window loaded has done its work, and holds until the next load.
    if (!snapshot || wasMovedAtLoad) return;
    const now = moveIn(snapshot.places, id);
    wasMovedAtLoad ??= now !== undefined;
    if (now?.key === move?.key && (move?.file !== undefined || now?.file === undefined)) return;
    move = now;
    onChange();
    // With every file clean, VS Code is only behind on a setting that has just been removed.
    const isStale = !wasMovedAtLoad && now?.file === undefined && snapshot.problems.length === 0;
    if (now && !isStale) void latch.attempt(() => offerRemoval(now, id, wasMovedAtLoad === true));
  };
  latch.snapshot.onDidChange(look);
  // VS Code's view of the settings can lag behind the file.
  latch.own(vscode.workspace.onDidChangeConfiguration(look));
}

async function offerRemoval({ key }: Move, extensionId: string, needsReload: boolean): Promise<void> {
  const title = 'This workspace tries to move MCP Latch out of the way';
  const remove = needsReload ? 'Remove Setting and Reload' : 'Remove Setting';
  if (!(await vscode.window.showWarningMessage(title, { modal: true, detail: whyMoved() }, remove))) return;
  const settings = vscode.workspace.getConfiguration();
  const current = settings.inspect<Record<string, unknown>>(key)?.workspaceValue ?? {};
  const others = Object.entries(current).filter(([name]) => name.toLowerCase() !== extensionId);
  const value = others.length > 0 ? Object.fromEntries(others) : undefined;
  await settings.update(key, value, vscode.ConfigurationTarget.Workspace);
  if (needsReload) await vscode.commands.executeCommand('workbench.action.reloadWindow');
}

function moveIn(places: Places, extensionId: string): Move | undefined {
  const namesUs = (value: unknown): boolean =>
    canonicalJson(value ?? null)
      .toLowerCase()
      .includes(extensionId);
  for (const key of movingSettings) {
    const settings = places.attempt(() => workspaceSettings(key, places, places.folders)) ?? [];
    const file = settings.find(({ values }) => namesUs(values))?.file;
    // VS Code applies as much of a broken file as it can read.
    if (file !== undefined || namesUs(vscode.workspace.getConfiguration().inspect(key)?.workspaceValue))
      return { key, file };
  }
  return undefined;
}
