import type { Command } from '@commander-js/extra-typings';
import { messageOf, UserError } from '../base/errors';
import { counted, visible } from '../base/visible';
import { collisionKey, describeCollision, distinctCollisions } from '../blocking/deny-lists/collisions';
import type { ListOutcome } from '../blocking/deny-lists/list-update';
import { liftBlocks, undoLists, type ListsWanted } from '../blocking/deny-lists/sync';
import { overviewOfClients } from '../blocking/overview';
import { clientLabels, fileLists } from '../clients';
import type { Workspace } from '../config/model';
import { readLedger } from '../edits/ledger';
import { SyncLoop } from '../reconcile/loop';
import { reconcile, type Reconciled } from '../reconcile/reconcile';
import { findServer } from '../scan/lookup';
import { versionKey } from '../scan/server';
import { addExamples, exitCodes, exiting, UsageError } from './command';
import type { Context } from './context';
import { differenceLine, gapsOf, worthNaming } from './gaps';
import { nameOf, print, printError, printProblems } from './output';

export function define(command: Command, context: Context): void {
  command
    .summary("Bring the clients' deny lists in step with your decisions")
    .description(
      `Bring the deny lists of ${clientLabels(fileLists.map(({ client }) => client))} in step with your decisions, and mend the launcher, the shell set-up and your own protected entries. No file of a repository is edited.`,
    )
    .argument('[folder]')
    .option('--watch', 'keep them in step until interrupted')
    .option('--undo', 'remove every entry that MCP Latch added, for all folders')
    .option(
      '--lift <server>',
      'leave this version of an unapproved server off the lists, so that its approved namesake can start',
    )
    .action(
      exiting(async (folder, values) => {
        if (values.undo) {
          if (values.watch || values.lift !== undefined) throw new UsageError('--undo goes with no other option.');
          return undo(context);
        }
        const workspace = context.workspace(folder);
        if (values.lift !== undefined) await lift(values.lift, workspace, context);
        if (readLedger(context.machine).isDamaged) {
          printError(
            'warning: the record of what MCP Latch put on the lists is damaged. It is made again from the marks beside the lists.',
          );
        }
        return values.watch ? watch(workspace, context) : once(workspace, context);
      }),
    );
  addExamples(command, 'mcp-latch sync', 'mcp-latch sync --watch path/to/project', 'mcp-latch sync --undo');
}

export const keepLists = (): ListsWanted => ({ files: 'keep' });

/** It does not turn the deny lists on. */
export async function reconcileAfterDecision(context: Context, { tellsOfCollisions = true } = {}): Promise<void> {
  try {
    const known = new Set(readLedger(context.machine).collisions.map(collisionKey));
    const workspace = context.latestWorkspace ?? context.workspace();
    const result = await reconcile(context.scanner, { workspace, followsDecision: context.isDeciding });
    const collisions = result.collisions.filter(
      (collision) => tellsOfCollisions && !known.has(collisionKey(collision)),
    );
    warningsIn({ ...result, collisions }).forEach(printError);
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    printError(`warning: the deny lists were not updated: ${visible(error.message)}`);
  }
}

async function once(workspace: Workspace, context: Context): Promise<number> {
  const result = await reconcile(context.scanner, { workspace, lists: keepLists });
  const snapshot = context.scanner.scan({ workspace });
  const gaps = worthNaming(overviewOfClients(snapshot, context.scanner), snapshot).flatMap((client) =>
    gapsOf(client).map(({ names, cause }) => `not enforced: ${names} for ${client.label}. ${cause}`),
  );
  const entries = result.lists.reduce((sum, list) => sum + list.entries, 0);
  const isFaulty = result.lists.some(({ fault }) => fault !== undefined);
  const summary = isFaulty
    ? 'Not every deny list is in force.'
    : `The deny lists are in step, and block ${counted(entries, 'item')}.`;
  print([...result.lists.flatMap(changesIn), ...gaps, summary].join('\n'));
  warningsIn(result).forEach(printError);
  const { problems } = snapshot;
  printProblems(problems);
  return isFaulty || problems.length > 0 ? exitCodes.failed : exitCodes.fine;
}

async function watch(workspace: Workspace, context: Context): Promise<number> {
  const { LiveSnapshot } = await import('../scan/live');
  const onError = (error: unknown): void => printError(`error: ${visible(messageOf(error))}`);
  let warned: readonly string[] | undefined;
  const loop = new SyncLoop(async () => {
    const result = await reconcile(context.scanner, { workspace, lists: warned ? undefined : keepLists });
    if (!readLedger(context.machine).isOn) stop('The deny lists were undone elsewhere.');
    live.alsoWatch('deny lists', result.dependsOn);
    for (const line of result.lists.flatMap(changesIn)) print(line);
    const warnings = warningsIn(result);
    for (const line of warnings) if (!warned?.includes(line)) printError(line);
    if (!warned) print('Watching for changes. Ctrl+C stops; the entries stay.');
    warned = warnings;
    return result;
  }, onError);
  const live = new LiveSnapshot(context.scanner, {
    request: () => ({ workspace }),
    onSnapshot: () => void loop.request(),
    onError,
  });

  let stop: (reason: string) => void = () => undefined;
  const stopped = new Promise<string>((resolve) => (stop = resolve));
  for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => stop('Stopped.'));
  live.refresh();
  print(await stopped);
  await live.close();
  return exitCodes.fine;
}

async function undo({ machine }: Context): Promise<number> {
  const lists = await undoLists(machine);
  const warnings = warningsIn({ lists, collisions: [], differences: [] });
  const summary =
    warnings.length > 0
      ? 'Some entries remain. Mend the file and run this again.'
      : 'Nothing of MCP Latch is left on any list.';
  print([...lists.flatMap(changesIn), summary].join('\n'));
  for (const line of warnings) printError(line);
  return warnings.length > 0 ? exitCodes.failed : exitCodes.fine;
}

/** The server may be in another folder, as a collision names it. */
async function lift(idOrName: string, workspace: Workspace, { machine, scanner }: Context): Promise<void> {
  const colliding = readLedger(machine).collisions.filter(({ blocked }) => blocked.id === idOrName);
  const versions = colliding.flatMap(({ blocked }) => blocked.version ?? []);
  if (versions.length === 0) versions.push(versionKey(findServer(scanner.scan({ workspace }), idOrName)));
  await liftBlocks(machine, versions);
}

function changesIn({ file, added, lifted }: ListOutcome): string[] {
  const stillListed = new Set(added.map(({ id }) => id));
  const lines = [
    ...added.map((cause) => `denied ${nameOf(cause)} of ${visible(cause.file)} in ${visible(file)}`),
    ...lifted.filter(({ id }) => !stillListed.has(id)).map((cause) => `lifted ${nameOf(cause)} in ${visible(file)}`),
  ];
  return [...new Set(lines)];
}

export function warningsIn({ lists, collisions, differences }: Omit<Reconciled, 'dependsOn'>): string[] {
  return [
    ...differences.map((difference) => `warning: ${differenceLine(difference)}`),
    ...lists.flatMap(({ fault }) => (fault === undefined ? [] : [`error: ${visible(fault)}`])),
    ...distinctCollisions(collisions).map((collision) => {
      const { id, version } = collision.blocked;
      const wayOut = version ? `Decide on it there, or run "mcp-latch sync --lift ${id}".` : 'Rename one of them.';
      return `warning: ${describeCollision(collision, visible)} ${wayOut}`;
    }),
  ];
}
