import { PassThrough } from 'node:stream';
import * as vscode from 'vscode';
import { UserError } from '../../base/errors';
import { visible } from '../../base/visible';
import { keepUncommitted } from '../../edits/wrapping';
import { lockSentence, updateOf } from '../../presentation/locking';
import { LockActions } from '../../reconcile/lock-actions';
import { isRewritable } from '../../scan/may-start';
import type { Server } from '../../scan/server';
import type { Snapshot } from '../../scan/snapshot';
import type { Latch } from '../latch';
import type { LockMessage } from '../panel/messages';
import type { LockView } from '../panel/views';

export function lockViewOf({ locking, verdict, record, declaration }: Server): LockView | undefined {
  if (!locking || verdict.status !== 'approved') return undefined;
  const { state, lock, request, uncovered } = locking;
  const previous = state === 'locked' ? lock?.previous : undefined;
  return {
    sentence: lockSentence(locking, true),
    isLocked: state === 'locked',
    update: state === 'locked' ? updateOf(lock) : undefined,
    previous: previous && { digest: previous.digest, version: visible(previous.version) },
    follows: request && state !== 'installed' ? state === 'follows' : undefined,
    usesLauncher:
      record?.locking === 'launcher' || (uncovered.length > 0 && isRewritable(declaration) ? false : undefined),
  };
}

/** A release is taken for each entry of the group that was offered the same. The launcher is for `server` alone. */
export async function actOnLock(
  message: LockMessage,
  server: Server,
  group: readonly Server[],
  latch: Latch,
  { places }: Snapshot,
): Promise<void> {
  const log = new PassThrough().on('data', (chunk: Buffer) => latch.log(chunk.toString().trim()));
  const actionsFor = (member: Server): LockActions => new LockActions(member, places, { log });
  const locked = group.filter(({ locking }) => locking?.state === 'locked');
  const slowly = (title: string, work: () => Promise<unknown>): Thenable<unknown> =>
    vscode.window.withProgress({ location: vscode.ProgressLocation.Notification, title }, work);

  if (message.action === 'look') {
    await slowly('Looking for a newer release…', () => Promise.all(locked.map((member) => actionsFor(member).look())));
    if (!latch.refresh()?.server(server.declaration.id)?.locking?.lock?.newer)
      void vscode.window.showInformationMessage('MCP Latch: nothing newer fits this entry.');
  } else if (message.action === 'take') {
    const { digest } = message;
    const having = locked.filter(({ locking }) =>
      [locking?.lock?.newer, locking?.lock?.previous].some((one) => one?.digest === digest),
    );
    if (having.length === 0) throw new UserError('Nothing was changed: another release was found meanwhile.');
    await latch.decide(async (decisions) => {
      for (const member of having) await slowly('Installing…', () => actionsFor(member).take(digest, decisions));
    });
    void vscode.window.showInformationMessage('MCP Latch: installed. Restart the server to run it.');
  } else {
    const choice = message.on ? message.action : undefined;
    if (choice === 'launcher' && !(await confirmRewrite(server))) return void latch.refresh();
    await latch.decide(async (decisions) => {
      for (const member of message.action === 'follow' ? group : [server])
        await actionsFor(member).choose(choice, decisions, latch.scanner);
    });
  }
}

async function confirmRewrite({ declaration: { file, scope } }: Server): Promise<boolean> {
  const detail = `Its entry in ${visible(file)} is rewritten. ${scope === 'workspace' ? keepUncommitted : ''}`;
  const question = 'Start this server through the launcher, so that it is locked in every client?';
  return (await vscode.window.showWarningMessage(question, { modal: true, detail }, 'Rewrite Entry')) !== undefined;
}
