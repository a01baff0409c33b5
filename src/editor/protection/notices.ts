import { inert } from '../../base/visible';
import { noticesFile, readNotices } from '../../protection/notice-store';
import type { Latch } from '../latch';
import { offer } from '../prompts';

/** Logs what each protected server was refused, and points to it once for each server and kind in a window. */
export function followNotices(latch: Latch): void {
  const startedAt = new Date().toISOString();
  const loggedUntil = new Map<string, string>();
  const announced = new Set<string>();

  latch.snapshot.onDidChange((snapshot) => {
    const servers =
      snapshot?.servers.flatMap(({ declaration, record }) => (record?.protection ? declaration : [])) ?? [];
    const files = servers.map(({ id }) => noticesFile(latch.machine, id));
    latch.live?.alsoWatch('notices', files);
    for (const { id, name } of servers) {
      const since = loggedUntil.get(id) ?? startedAt;
      for (const { time, kind, message } of readNotices(latch.machine, id).reverse()) {
        if (!(time > since)) continue;
        loggedUntil.set(id, time);
        latch.log(`"${name}": ${message}`);
        if (announced.has(id + kind)) continue;
        announced.add(id + kind);
        void offer('Warning', `MCP server "${inert(name)}": ${inert(message)}`, 'Show', 'mcpLatch.openSettings', id);
      }
    }
  });
}
