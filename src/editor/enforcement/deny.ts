import * as vscode from 'vscode';
import { inert } from '../../base/visible';
import { paragraphs } from '../../presentation/review-text';
import { stopInConfig, stoppingEditFor } from '../../reconcile/without-list';
import type { Server } from '../../scan/server';
import type { Latch } from '../latch';

/** Denies one entry's servers, and offers the edit that stops them in a client with no deny list. */
export async function denyAndOfferStop(
  latch: Latch,
  servers: readonly Server[],
  options?: { wholeServer: boolean },
): Promise<void> {
  await latch.decide(async (decisions) => {
    for (const server of servers) await decisions.deny(server, options);
  });
  const stops = servers.flatMap((server) => {
    const isGated = server.declaration.launch.transport === 'stdio' && latch.gate.value.mode === 'blocking';
    const edit = stoppingEditFor(server, ({ extensionFolder }) => isGated && extensionFolder !== undefined);
    return edit ? { server, edit } : [];
  });
  if (!stops[0]) return;
  const title = `"${inert(stops[0].server.declaration.name)}" is denied, but not blocked yet. Stop it in its config?`;
  const detail = paragraphs(...stops.map(({ edit }) => `${edit.gap} ${edit.effect}`), 'Restart the client afterwards.');
  if (!(await vscode.window.showWarningMessage(title, { modal: true, detail }, 'Stop It'))) return;
  await latch.decide(async (decisions) => {
    for (const { server, edit } of stops) await stopInConfig(server, edit, decisions, latch.scanner);
  });
}
