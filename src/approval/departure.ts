import { verdictOf, type Verdict } from './decide';

/** A launch that departs from its approved entry is asked about as a change to that entry. */
export function asDeparture(verdict: Verdict, { baseline }: Verdict): Verdict {
  if (verdict.status !== 'new') return verdict;
  const departure = verdictOf({ code: 'departs' }, { baseline, pinMoves: [] });
  return { ...departure, notice: verdict.notice ?? departure.notice };
}
