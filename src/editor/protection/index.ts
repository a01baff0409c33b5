import { existsSync } from 'node:fs';
import { launcherPath } from '../../config/wrapper';
import type { Latch } from '../latch';
import { panelSlots, type PageSection } from '../panel/slots';
import type { ProtectionMessage } from './messages';
import { followNotices } from './notices';
import type { ProtectionSection } from './section';
import type { ProtectionView } from './view';

export function startProtection(latch: Latch): void {
  let loading: Promise<ProtectionSection> | undefined;
  const section = (): Promise<ProtectionSection> =>
    (loading ??= import('./section').then(({ ProtectionSection }) => new ProtectionSection(latch)));
  const protection: PageSection<ProtectionView, ProtectionMessage> = {
    data: async (server) => (await section()).data(server),
    parse: async (message) => (await import('./messages')).protectionMessage.parse(message),
    handle: async (message, server) => (await section()).handle(message, server),
  };
  panelSlots.contribute({ protection });
  followNotices(latch);

  // An upgrade may have replaced this build, or the editor's Node.
  if (existsSync(launcherPath(latch.machine))) {
    void latch.attempt(async () => (await import('../../protection/installation')).installLauncher(latch.machine));
  }
}
