import { scriptNoteOf } from '../presentation/scripts';
import type { Server } from '../scan/server';
import { nameOf } from './output';

/** A line for each server whose scripts have changed without holding it. */
export function scriptNotesOn(servers: readonly Server[]): string[] {
  return servers.flatMap((server) => {
    const note = scriptNoteOf(server);
    return note === undefined ? [] : `${nameOf(server.declaration)} stays approved. ${note}`;
  });
}
