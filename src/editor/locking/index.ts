import { locksFile } from '../../approval/locks';
import { inert } from '../../base/visible';
import { unsafeRelease } from '../../scan/server';
import type { Latch } from '../latch';
import { offer } from '../prompts';

const toldKey = 'vulnerableReleases';
const maxTold = 100;

/** Follows the locks, and says once of each locked release that it is known to be unsafe. A newer one is only a badge. */
export function startLocking(latch: Latch): void {
  const { globalState } = latch.context;
  latch.snapshot.onDidChange((snapshot) => {
    const servers = snapshot?.servers.filter((server) => server.record && server.locking?.request) ?? [];
    latch.live?.alsoWatch(
      'locks',
      servers.map(({ declaration }) => locksFile(latch.machine, declaration.id)),
    );
    for (const server of servers.filter(({ verdict }) => verdict.status === 'approved')) {
      const { id, name } = server.declaration;
      const finding = unsafeRelease(server);
      const told = globalState.get<string[]>(toldKey, []);
      const key = `${id} ${server.locking?.lock?.current.version ?? ''}`;
      if (!finding || told.includes(key)) continue;
      void globalState.update(toldKey, [key, ...told].slice(0, maxTold));
      void offer(
        'Warning',
        `MCP server "${inert(name)}": ${inert(finding.message)}`,
        'Show',
        'mcpLatch.openSettings',
        id,
      );
    }
  });
}
