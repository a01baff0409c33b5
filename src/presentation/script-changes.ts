import type { PinMove } from '../approval/pins/moves';
import { isAllCode } from '../approval/pins/script';
import type { Server } from '../scan/server';
import { diffOf, type DiffLine } from './script-diff';
import { commitSentence, scriptMovesOf } from './scripts';
import type { FileLabel } from './sources';

export interface ScriptChange {
  readonly label: string;
  readonly note?: string;
  /** A sentence on each commit that brought the change. */
  readonly commits?: readonly string[];
  readonly diff?: readonly DiffLine[];
}

/** Each asks git twice. */
const maxDiffs = 20;
const maxCommits = 5;

/** Those that hold the server come first. */
export function scriptChangesOf(server: Server, labelOf: FileLabel): ScriptChange[] {
  const moves = scriptMovesOf(server).sort((a, b) => Number(b.held) - Number(a.held));
  return moves.map((move, index) => {
    const { file, after, provenance } = move;
    const texts = after && index < maxDiffs ? provenance?.texts?.() : undefined;
    const diff = texts && diffOf(texts);
    const base = provenance?.base?.slice(0, 7);
    const notes = [
      whatHappened(move),
      whereFrom(move),
      diff?.length === 0 && texts?.isFromApproved && 'Only its line ends differ.',
      diff &&
        !texts.isFromApproved &&
        `The approved text was never committed, so it is compared with ${base ?? 'nothing'}.`,
      !diff && after && base && `The diff is not shown here: see "git diff ${base}".`,
    ];
    return {
      label: labelOf(file),
      note: notes.filter(Boolean).join(' '),
      commits: provenance?.commits.slice(0, maxCommits).map(commitSentence),
      diff,
    };
  });
}

function whatHappened(move: PinMove): string | undefined {
  if (isAllCode(move)) return 'The server imports more than can be followed, so all code in this repository counts.';
  if (!move.before) return 'The server did not load this file before.';
  return move.after ? undefined : 'This script is gone, or no longer loaded.';
}

function whereFrom({ provenance }: PinMove): string {
  if (provenance?.from === 'here') return 'Edited here.';
  if (provenance?.from === 'elsewhere') return 'Changed by a commit that was not made here.';
  return 'Git could not say whether it was edited here or pulled.';
}
