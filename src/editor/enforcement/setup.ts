import * as vscode from 'vscode';
import { UserError } from '../../base/errors';
import { inert, visible } from '../../base/visible';
import { editorList, fileLists } from '../../clients';
import { installedAmong, installedPrograms } from '../../clients/installed';
import { Places } from '../../config/places';
import { describeDifference } from '../../edits/difference';
import { withLedger } from '../../edits/ledger';
import { addToShells, hasShellFeature, removeFromShells, shellProfiles, type ShellFeature } from '../../edits/shell';
import { installLauncher } from '../../protection/installation';
import { launcherCandidates, launcherOffer, startThroughLauncher } from '../../reconcile/without-list';
import type { Latch } from '../latch';
import type { SetupChoice } from '../panel/views';
import { hasServerLists, keepsLists, setKeepsLists } from './traits';

const launcherDetail =
  'With no deny list, only the launcher can refuse an unapproved server there. Restart the client afterwards.';

function placesOf(latch: Latch): Places {
  return new Places(latch.machine, latch.workspace());
}

/** The last step of the first review. Each choice names the files that it edits. */
export function setupChoices(latch: Latch): SetupChoice[] {
  const places = placesOf(latch);
  const userSettings = hasServerLists(latch) ? [editorList.file(places)] : [];
  const named = installedAmong(
    fileLists.map(({ client }) => client),
    places,
  );
  // A list whose client needs no trust in a folder is written whether or not that client is installed.
  const lists = fileLists.filter((list) => named.includes(list.client) || list.whyUntrusted === undefined);
  const profiles = shellProfiles(places);
  const candidates = launcherCandidates(latch.snapshot.value?.servers ?? []);
  return [
    {
      id: 'denyLists',
      label: 'Block unapproved servers in other clients',
      detail: "Keeps them on each client's own deny list. Only MCP Latch's entries there are ever changed.",
      files: [...lists.map((list) => list.file(places)), ...userSettings],
      checked: keepsLists(),
    },
    {
      id: 'shell',
      label: `Check before ${installedPrograms(places).join(', ') || 'clients'} start in a terminal`,
      detail: 'Sends these commands through "mcp-latch exec", which also works while no editor is open.',
      files: profiles,
      checked: profiles.some((file) => hasShellFeature(file, 'clients')),
    },
    ...(candidates.length > 0
      ? [{ id: 'launcher', ...launcherOffer(candidates), detail: launcherDetail, checked: false }]
      : []),
  ];
}

export async function applySetup(latch: Latch, chosen: readonly string[]): Promise<void> {
  await setKeepsLists(chosen.includes('denyLists'));
  await markReviewed(latch);
  if (chosen.includes('shell')) await install(latch, 'clients');
  else await removeFromShells(latch.machine, ['clients']);
  if (!chosen.includes('launcher')) return;
  const candidates = launcherCandidates(latch.snapshot.value?.servers ?? []);
  const failed = await latch.decide((decisions) =>
    startThroughLauncher(candidates, decisions, latch.scanner, latch.workspace()),
  );
  if (failed.length > 0) throw new UserError(failed.map((one) => describeDifference(one, String)).join(' '));
}

export function markReviewed({ machine }: Latch): Promise<void> {
  return withLedger(machine, (ledger) => void (ledger.isReviewed = true));
}

/** The same choices from the palette. Returns those made, or undefined if the user cancelled. */
export async function pickSetup(latch: Latch): Promise<string[] | undefined> {
  const items = setupChoices(latch).map(({ id, label, files, checked }) => ({
    id,
    label,
    detail: inert(`Edits ${files.map((file) => file.replace(latch.machine.home, '~')).join(', ')}`),
    picked: checked,
  }));
  const picked = await vscode.window.showQuickPick(items, { title: 'MCP Latch: Set Up Blocking', canPickMany: true });
  return picked?.map(({ id }) => id);
}

export async function addToPath(latch: Latch): Promise<void> {
  const files = shellProfiles(placesOf(latch)).map(visible);
  const detail = `This adds three marked lines to:\n${files.join('\n')}`;
  if (!(await vscode.window.showInformationMessage('Put mcp-latch on PATH?', { modal: true, detail }, 'Add'))) return;
  await install(latch, 'path');
  void vscode.window.showInformationMessage('"mcp-latch" works in terminals that you open from now on.');
}

async function install(latch: Latch, feature: ShellFeature): Promise<void> {
  installLauncher(latch.machine);
  await addToShells(latch.machine, shellProfiles(placesOf(latch)), feature);
}
