import { messageOf, UserError } from '../base/errors';
import type { Decisions } from '../decisions/decisions';
import { shown } from '../launch/secrets';
import { stopInConfig, stoppingEditFor } from '../reconcile/without-list';
import type { Server } from '../scan/server';
import type { Context } from './context';
import { nameOf, printError } from './output';
import { askYesOrNo, hasTerminal } from './questions';

/** Offers the edit that stops a server which was just denied, where one is needed. False if it was wanted and failed. */
export async function stopDenied(
  server: Server,
  decisions: Decisions,
  { scanner }: Context,
  { mayEdit = false } = {},
): Promise<boolean> {
  const edit = stoppingEditFor(server);
  if (!edit) return true;
  const [name, { id }] = [nameOf(server.declaration), server.declaration];
  if (!mayEdit) printError(`${name} is not blocked yet: ${edit.gap}`);
  if (!mayEdit && !(hasTerminal() && (await askYesOrNo(`${edit.effect}\nStop it?`)))) {
    printError(`To stop it, run "mcp-latch deny ${id} --edit-config".`);
    return true;
  }
  try {
    await stopInConfig(server, edit, decisions, scanner);
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    printError(`error: ${name} is denied, but not stopped: ${shown(messageOf(error))}`);
    return false;
  }
  printError(`${name} is stopped once its client restarts. "mcp-latch reset ${id}" takes the edit back.`);
  return true;
}
