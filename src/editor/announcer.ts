import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import { counted, inert } from '../base/visible';
import { groupsOf } from '../presentation/groups';
import { needsDecision, versionKey, type Server } from '../scan/server';
import type { Latch } from './latch';
import type { Prompter } from './prompter';

const quietMs = 2000;
// The status bar and the badge stay for as long as a server waits.
const shownMs = 20_000;

/** Tells the user of pending servers: one dialog when a folder opens, and one notification for later changes. */
export function announcePending(latch: Latch, prompter: Prompter): void {
  const announced = new Set<string>();
  let folders: readonly string[] | undefined;
  let waitingFor = '';
  const later = latch.delayer(quietMs);

  latch.snapshot.onDidChange((snapshot) => {
    if (!snapshot) return;
    for (const server of snapshot.servers) {
      if (server.verdict.status === 'approved' || server.verdict.status === 'denied')
        announced.delete(versionKey(server));
    }
    const news = snapshot.servers.filter((server) => needsDecision(server) && !announced.has(versionKey(server)));
    const markAnnounced = (): void => news.forEach((server) => announced.add(versionKey(server)));

    const open = snapshot.places.folders;
    const hasOpened = !folders || open.some((folder) => !folders?.includes(folder));
    folders = open;
    if (hasOpened && news.length > 0) {
      markAnnounced();
      void prompter.ask(news);
    }

    const key = hasOpened ? '' : news.map(versionKey).join();
    if (key === waitingFor) return;
    waitingFor = key;
    const announce = (): Promise<void> => {
      markAnnounced();
      const unasked = news.filter((server) => !prompter.hasAsked(server));
      return notify(latch, unasked);
    };
    later(key === '' ? undefined : announce);
  });
}

async function notify(latch: Latch, news: readonly Server[]): Promise<void> {
  const servers = groupsOf(news).map(([server]) => server);
  const [first, second] = servers;
  if (!first) return;
  const target = `command:mcpLatch.review${second ? '' : `?${encodeURIComponent(JSON.stringify([first.declaration.id]))}`}`;
  // The link comes first, since the end of a long line is cut off.
  const title = second
    ? `[Review ${counted(servers.length, 'MCP server')}](${target}) that are new or changed.`
    : `[Review the ${first.verdict.status} MCP server](${target}) "${inert(first.declaration.name)}".`;
  const keys = new Set(servers.map(versionKey));
  // Of all notifications, only one that shows progress can be taken back.
  await vscode.window.withProgress({ location: vscode.ProgressLocation.Notification, title }, async (progress) => {
    progress.report({ increment: 100 });
    const isOver = new AbortController();
    const listener = latch.snapshot.onDidChange((snapshot) => {
      const waiting = snapshot?.servers.filter((server) => needsDecision(server) && keys.has(versionKey(server)));
      if (waiting?.length !== keys.size) isOver.abort();
    });
    await sleep(shownMs, undefined, { signal: isOver.signal }).catch(() => undefined);
    listener.dispose();
  });
}
