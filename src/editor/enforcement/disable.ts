import * as vscode from 'vscode';
import { inert, visible } from '../../base/visible';
import type { Enforcement } from '../../blocking/status';
import { clientLabels } from '../../clients';
import { isDisabledInConfig, setDisabledInConfig } from '../../edits/disable';
import { stopInConfig } from '../../reconcile/without-list';
import type { Server } from '../../scan/server';
import type { Latch } from '../latch';
import type { Action } from '../panel/views';

/** Offered where one of the clients that read an unapproved server would start it all the same. */
export function configActions(latch: Latch, server: Server, rows: readonly Enforcement[]): Action[] {
  const { declaration, verdict } = server;
  if (isDisabledInConfig(declaration))
    return [{ id: 'enable', label: 'Enable in Config', run: () => change(latch, server, false) }];
  const isExposed = rows.some(({ blocks }) => !blocks);
  const canEdit = declaration.carrier !== 'launch' && declaration.scope !== 'managed';
  return isExposed && canEdit && verdict.status !== 'approved'
    ? [{ id: 'disable', label: 'Disable in Config', run: () => change(latch, server, true) }]
    : [];
}

async function change(latch: Latch, server: Server, isDisabled: boolean): Promise<void> {
  const { declaration } = server;
  const [verb, clients] = [isDisabled ? 'Disable' : 'Enable', clientLabels(declaration.clients)];
  const effect = isDisabled
    ? `The server is denied, and a mark in front of its command or URL keeps ${clients} from starting it. "Enable in Config" takes the mark away.`
    : `The mark is taken away, and ${clients} may start the server again.`;
  const detail = `This edits ${visible(declaration.file)}.\n\n${effect} Restart the client afterwards.`;
  const title = `${verb} "${inert(declaration.name)}" in its config?`;
  if (!(await vscode.window.showWarningMessage(title, { modal: true, detail }, verb))) return;

  if (isDisabled) return latch.decide((decisions) => stopInConfig(server, { way: 'mark' }, decisions, latch.scanner));
  setDisabledInConfig(declaration, latch.workspace().folders, false);
  latch.refresh();
}
