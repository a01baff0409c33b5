import { isDeepStrictEqual } from 'node:util';
import type { Protection } from '../approval/protection';
import { without } from '../base/collections';

/** Whether a server that started under `atStart` is not yet held as `now` says. Its proxy follows what is allowed since. */
export function needsRestart(atStart: Protection | undefined, now: Protection | undefined): boolean {
  if (!atStart || !now) return atStart !== now;
  const fixed = (protection: Protection): object =>
    without(protection, ['allowedHosts', 'allowLocalhost', 'offer', 'code']);
  // A connection that is open stays open.
  const isNarrowed =
    (atStart.allowLocalhost && !now.allowLocalhost) ||
    atStart.allowedHosts.some((host) => !now.allowedHosts.includes(host));
  return isNarrowed || !isDeepStrictEqual(fixed(atStart), fixed(now));
}
