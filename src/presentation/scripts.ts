import { basename } from 'node:path';
import type { PinMove } from '../approval/pins/moves';
import { isAllCode } from '../approval/pins/script';
import type { Commit } from '../approval/provenance/model';
import { namesOf } from '../approval/reasons';
import { dayOf, visible } from '../base/visible';
import { redactText } from '../launch/secrets';
import type { Server } from '../scan/server';

export function scriptMovesOf({ verdict }: Server): PinMove[] {
  return verdict.pinMoves.filter(({ kind }) => kind === 'script');
}

/** Says which scripts have changed without holding the server. It is safe to show. */
export function scriptNoteOf(server: Server): string | undefined {
  const moves = server.verdict.status === 'approved' ? scriptMovesOf(server) : [];
  const sentence = (start: string, isOwn: boolean): string | false => {
    const names = moves.filter(({ provenance }) => (provenance?.from === 'here') === isOwn).map(scriptNameOf);
    return names.length > 0 && `${start}: ${visible(redactText(namesOf([...new Set(names)])))}.`;
  };
  const others = server.record?.trustRepository
    ? 'Changed in a repository that you trust'
    : 'Changed since its approval';
  return (
    [sentence('Edited here since its approval', true), sentence(others, false)].filter(Boolean).join(' ') || undefined
  );
}

function scriptNameOf(move: PinMove): string {
  return isAllCode(move) ? move.name : basename(move.file);
}

export function commitSentence({ hash, author, time, subject }: Commit): string {
  return visible(redactText(`Commit ${hash.slice(0, 7)} by ${author} on ${dayOf(time)}: ${subject}`));
}
