import { statSync } from 'node:fs';
import { basename } from 'node:path';
import { unlessFailing, UserError } from '../../base/errors';
import { visible } from '../../base/visible';
import type { RunVerdicts } from './invocation';

const quietMs = 400;
const maxLooks = 4;
/** Each running Claude Code rewrites these all the time. */
const stateFiles = ['.claude.json', '.config.json'];

/**
 * A client reads its configs again a moment after we have. So a look counts only once they have been left alone for a
 * while: what is being rewritten could be approved for us and not for the client. Throws `UserError` if they never are.
 */
export function settled(look: () => RunVerdicts): RunVerdicts {
  for (let looks = 1; ; looks++) {
    const started = Date.now();
    const load = look();
    const fresh = load.snapshot.discovery.searched
      .filter((file) => !stateFiles.includes(basename(file)))
      .map((file) => ({ file, time: changeTimeOf(file) }))
      .filter(({ time }) => time > started - quietMs);
    if (fresh.length === 0) return load;
    const newest = fresh.reduce((time, other) => Math.max(time, other.time), 0);
    // It blocks, since an extension's spawn cannot be put off.
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, Math.min(newest + quietMs - Date.now(), quietMs));
    const moved = fresh.find(({ file, time }) => changeTimeOf(file) !== time);
    // Looked at anew, since the last change may have come in the middle of the look before.
    if (!moved) return look();
    if (looks === maxLooks)
      throw new UserError(`${visible(moved.file)} keeps changing, so nothing was started. Try again.`);
  }
}

/** What cannot be read is one of the look's own problems. */
function changeTimeOf(file: string): number {
  return unlessFailing(0, () => statSync(file, { throwIfNoEntry: false })?.ctimeMs ?? 0);
}
