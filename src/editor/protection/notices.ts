import * as vscode from 'vscode';
import { inert } from '../../base/visible';
import { noticesFile, readNotices, type TimedNotice } from '../../protection/notice-store';
import type { Server } from '../../scan/server';
import type { Latch } from '../latch';

/** Logs what each protected server was refused, and points to it once for each server and kind in a window. */
export function followNotices(latch: Latch): void {
  const startedAt = new Date().toISOString();
  const loggedUntil = new Map<string, string>();
  const announced = new Set<string>();

  async function announce({ declaration: { id, name } }: Server, { kind, message }: TimedNotice): Promise<void> {
    if (announced.has(id + kind)) return;
    announced.add(id + kind);
    const choice = await vscode.window.showWarningMessage(`MCP server "${inert(name)}": ${inert(message)}`, 'Show');
    if (choice) await vscode.commands.executeCommand('mcpLatch.openSettings', id);
  }

  latch.own(
    latch.snapshot.onDidChange((snapshot) => {
      const servers = snapshot?.servers.filter(({ record }) => record?.protection) ?? [];
      latch.live?.alsoWatch(
        'notices',
        servers.map(({ declaration }) => noticesFile(latch.machine, declaration.id)),
      );
      for (const server of servers) {
        const { id, name } = server.declaration;
        const since = loggedUntil.get(id) ?? startedAt;
        for (const notice of readNotices(latch.machine, id)
          .filter(({ time }) => time > since)
          .reverse()) {
          loggedUntil.set(id, notice.time);
          latch.log(`"${name}": ${notice.message}`);
          void latch.attempt(() => announce(server, notice));
        }
      }
    }),
  );
}
