import type { Lock, Release } from '../approval/locks';
import { counted, visible } from '../base/visible';
import type { Locking } from '../scan/server';

export interface UpdateView {
  readonly release: Release;
  /** Such as "1.4.0 → 1.5.0". */
  readonly title: string;
  readonly notes: readonly string[];
}

const reasons = {
  follows: 'it follows new releases',
  installed: 'it runs a copy that is installed in the project or globally',
  image: 'whoever publishes the image can replace it',
  address: 'its code comes from a git repository or a URL',
  damaged: 'its lock is damaged, so it does not start until you reset it and approve it again',
  command: 'only a plain npx, npm exec, pnpm dlx, bunx, uvx or uv tool run command can be locked',
};

/** One line for a review, a server's page and `update`. */
export function lockSentence({ state, lock, uncovered }: Locking, isApproved: boolean): string {
  if (state !== 'locked' && state !== 'due') return `Not locked: ${reasons[state]}.`;
  const sentence = lock
    ? `Locked to ${visible(lock.current.version)} and its dependencies, until you update it.`
    : isApproved
      ? 'Its package and dependencies are locked at its next start.'
      : "Approving locks its package and dependencies to today's releases, until you update it.";
  return uncovered.length > 0 ? `${sentence} Not locked in ${uncovered.join(' or ')}.` : sentence;
}

/** A few words for a list, on identical entries. The version is that of one that has started. */
export function lockTags(all: readonly (Locking | undefined)[]): string[] {
  const lockable = all.filter((one) => one?.state === 'locked' || one?.state === 'due');
  const lock = lockable.map((one) => one?.lock).find(Boolean);
  const uncovered = [...new Set(lockable.flatMap((one) => one?.uncovered ?? []))];
  if (lockable.length === 0 || (!lock && uncovered.length > 0)) return all.some(Boolean) ? ['not locked'] : [];
  if (!lock) return ['locks at next start'];
  const badge = lock.newer?.version === lock.current.version ? undefined : updateOf(lock)?.title;
  const gap = uncovered.length > 0 ? [`not locked in ${uncovered.join(' or ')}`] : [];
  return [badge ?? `locked ${visible(lock.current.version)}`, ...gap];
}

export function updateOf(lock: Lock | undefined): UpdateView | undefined {
  if (!lock?.newer) return undefined;
  const { version, digest, publishedAt, notes } = lock.newer;
  const title =
    version === lock.current.version ? `${version}, with newer dependencies` : `${lock.current.version} → ${version}`;
  return { release: { version, digest }, title: visible(title), notes: [...ageOf(publishedAt), ...notes.map(visible)] };
}

function ageOf(time = ''): string[] {
  const hours = Math.max(0, Math.floor((Date.now() - Date.parse(time)) / 3_600_000));
  if (Number.isNaN(hours)) return [];
  const age = hours < 48 ? counted(hours, 'hour') : counted(Math.floor(hours / 24), 'day');
  return [`Published ${hours === 0 ? 'less than an hour' : age} ago.`];
}
