// The questions before an entry is rewritten in a file of a repository or of VS Code.
import * as vscode from 'vscode';
import { inert, visible } from '../../base/visible';
import { clientLabels } from '../../clients';
import type { Declaration } from '../../config/model';
import { keepUncommitted } from '../../edits/wrapping';
import { unstoppableClients, type TurnOnOptions } from '../../reconcile/protection-toggle';
import { isRewritable } from '../../scan/may-start';
import { traitsOf } from '../enforcement/traits';
import type { Latch } from '../latch';

const [edit, partial] = ['Edit the File', 'Confine Elsewhere Only'];

export async function confirmEdit(declaration: Declaration): Promise<boolean> {
  const title = `Start "${inert(declaration.name)}" through the launcher in every client?`;
  return (await vscode.window.showWarningMessage(title, { modal: true, detail: effectOf(declaration) }, edit)) === edit;
}

/** Asks only if a client would otherwise start it unconfined. Undefined if the user cancels. */
export async function chooseReach(latch: Latch, declaration: Declaration): Promise<TurnOnOptions | undefined> {
  const missed = unstoppableClients(declaration, traitsOf(latch));
  if (missed.length === 0) return {};

  const canEdit = isRewritable(declaration);
  const choice = await vscode.window.showWarningMessage(
    `${clientLabels(missed)} would start "${inert(declaration.name)}" unconfined.`,
    { modal: true, detail: canEdit ? effectOf(declaration) : `${visible(declaration.file)} is not ours to edit.` },
    ...(canEdit ? [edit, partial] : [partial]),
  );
  return choice === undefined ? undefined : { reach: choice === edit ? 'everywhere' : 'partial' };
}

function effectOf({ file, scope }: Declaration): string {
  const effect = `To cover every client, its entry is rewritten in ${visible(file)}. Turning Protection off restores it.`;
  return scope === 'workspace' ? `${effect}\n\n${keepUncommitted}` : effect;
}
