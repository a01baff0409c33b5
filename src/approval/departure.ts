import type { Verdict } from './decide';

/** A launch that departs from its approved entry is asked about as a change to that entry. */
export function asDeparture(verdict: Verdict, ofEntry: Verdict): Verdict {
  if (verdict.status !== 'new') return verdict;
  return {
    ...verdict,
    status: 'changed',
    reason: 'VS Code would start it differently from what its entry says',
    baseline: ofEntry.baseline,
    notice: verdict.notice ?? 'The entry has not changed, but VS Code is about to start it with these differences.',
  };
}
