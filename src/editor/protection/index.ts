import { existsSync } from 'node:fs';
import { launcherPath } from '../../config/wrapper';
import { installLauncher } from '../../protection/installation';
import type { Latch } from '../latch';
import { panelSlots } from '../panel/slots';
import { followNotices } from './notices';
import { ProtectionSection } from './section';

export function startProtection(latch: Latch): void {
  panelSlots.contribute({ protection: new ProtectionSection(latch) });
  followNotices(latch);

  // An upgrade may have replaced this build, or the editor's Node.
  if (existsSync(launcherPath(latch.machine))) installLauncher(latch.machine);
}
