import type { Problem } from '../config/model';

/** Only `approved` may start. */
export type Status = 'approved' | 'new' | 'changed' | 'denied' | 'invalid';

/** Why a server has its status. Compare this, never the sentence. */
export type Cause =
  | { readonly code: 'approved' | 'unseen' | 'undecided' | 'expired' | 'departs' }
  | { readonly code: 'denied' | 'denied-by-team' | 'change-denied' }
  | { readonly code: 'changed'; readonly pins: readonly string[]; readonly isShared: boolean }
  | { readonly code: 'denied-by-administrator' | 'untrusted' | 'bad-config' | 'bad-store'; readonly detail: string }
  | { readonly code: 'unreadable'; readonly problem: Problem };

const maxNamed = 5;

interface Wording {
  readonly status: Status;
  /** Completes "it did not start, because …". */
  readonly reason: string;
  /** Sentences that a review must show before the user decides. */
  readonly notice?: string;
}

export interface Explained extends Wording {
  readonly cause: Cause;
}

const wordings: { readonly [Code in Cause['code']]: (cause: Cause & { code: Code }) => Wording } = {
  approved: () => ({ status: 'approved', reason: 'it is approved' }),
  unseen: () => ({ status: 'new', reason: 'it is new and not approved' }),
  undecided: () => ({ status: 'new', reason: 'it is not approved' }),
  expired: () => ({ status: 'new', reason: 'its shared approval has expired' }),
  untrusted: ({ detail }) => ({
    status: 'new',
    reason: detail,
    notice: `Note: ${detail}. A new decision replaces it, and any protection that it set is off until you set it again.`,
  }),
  changed: ({ pins, isShared }) => ({
    status: 'changed',
    reason: `${namesOf(pins) || 'it'} changed since ${isShared ? 'it was approved' : 'you approved it'}`,
  }),
  departs: () => ({
    status: 'changed',
    reason: 'VS Code would start it differently from what its entry says',
    notice: 'The entry has not changed, but VS Code is about to start it with these differences.',
  }),
  denied: () => ({ status: 'denied', reason: 'you denied it' }),
  'change-denied': () => ({ status: 'denied', reason: 'you denied this change to it' }),
  'denied-by-team': () => ({ status: 'denied', reason: 'a shared decision denies it' }),
  'denied-by-administrator': ({ detail }) => ({
    status: 'denied',
    reason: `an administrator denies ${detail}`,
    notice: `It cannot be approved, because an administrator denies ${detail}.`,
  }),
  'bad-config': ({ detail }) => ({ status: 'invalid', reason: `its config is invalid (${detail})` }),
  'bad-store': ({ detail }) => ({ status: 'invalid', reason: detail }),
  unreadable: ({ problem }) => ({ status: 'invalid', reason: `${problem.file} cannot be read (${problem.message})` }),
};

/** A pull can change hundreds of files. */
export function namesOf(names: readonly string[]): string {
  const more = names.length - maxNamed;
  return more > 1 ? `${names.slice(0, maxNamed).join(', ')} and ${more} more` : names.join(', ');
}

export function explain(cause: Cause): Explained {
  // TypeScript cannot see that a cause and its wording are of one code.
  return { cause, ...(wordings[cause.code] as (cause: Cause) => Wording)(cause) };
}
