import { Option, type Command } from '@commander-js/extra-typings';
import { recordEvent } from '../approval/history';
import { visible } from '../base/visible';
import type { Declaration } from '../config/model';
import { readLedger } from '../edits/ledger';
import { launch, launchOnTrial, launchUnprotected } from '../protection/launch';
import { trialFlag, unpack } from '../protection/parcel';
import { resolveStart, underProtection } from '../protection/resolve';
import { lockTerms } from '../scan/locking';
import { findServer } from '../scan/lookup';
import { launcher, whyHeld } from '../scan/may-start';
import { Scanner } from '../scan/scanner';
import type { Snapshot } from '../scan/snapshot';
import { addExamples, exitCodes, exiting, followsSeparator, UsageError } from './command';
import type { Context } from './context';
import { nameOf, printError } from './output';
import { wrappedStart } from './wrapped-start';

export function define(command: Command, context: Context): void {
  command
    .summary('Start one approved server over stdio, under its protection')
    .description(
      'Start one approved server over stdio, under its protection. A config entry that "protect" has wrapped uses the long form, which must match what the entry declares.',
    )
    .usage('<server> [-- <original argv>]')
    .argument('[server]')
    .argument('[argv...]')
    .addOption(new Option(trialFlag).hideHelp())
    .action(
      exiting(async (idOrName, argv, { trial }) => {
        if (trial) return launchOnTrial(unpack(context.machine));
        if (idOrName === undefined) throw new UsageError('Missing <server>.');
        if (argv.length > 0 && !followsSeparator(argv)) throw new UsageError('The original argv goes after "--".');
        const snapshot = snapshotFor(context, idOrName, argv.length > 0);
        const server = findServer(snapshot, declaredAs(idOrName, snapshot)?.id ?? idOrName);
        const { declaration, fingerprint, record } = server;
        const reason = whyHeld(server, launcher);
        const event = { fingerprint, by: 'launcher' };
        if (reason !== undefined) {
          recordEvent(context.machine, declaration, { ...event, kind: 'blocked', detail: reason });
          printError(
            `mcp-latch: ${nameOf(declaration)} did not start, because ${visible(reason)}. Run "mcp-latch review".`,
          );
          return exitCodes.needsAttention;
        }

        const { places } = snapshot;
        const start = argv.length > 0 ? wrappedStart(declaration, places, argv) : resolveStart(declaration, places);
        recordEvent(context.machine, declaration, { ...event, kind: 'allowed' });
        if (record?.protection) return launch(underProtection(server, places, record.protection, start));
        return launchUnprotected(
          { machine: places.machine, id: declaration.id, terms: lockTerms(server, places) },
          start,
        );
      }),
    );
  addExamples(command, 'mcp-latch run github');
}

/** An override has the id from the worktree in which it was made, and stands for the same entry in each. */
function declaredAs(id: string, { declarations }: Snapshot): Declaration | undefined {
  return declarations.find((one) => one.id === id) ?? declarations.find(({ overrideId }) => overrideId === id);
}

/** A client starts a wrapped entry in its `cwd`, which can be below the project's folder, and with few of its variables. */
function snapshotFor(context: Context, id: string, isWrapped: boolean): Snapshot {
  // The context's own scanner would keep the text of every config for as long as the server runs.
  const scanner = new Scanner(context.machine, context.store);
  const here = scanner.scan({ workspace: context.workspace() });
  if (declaredAs(id, here)) return here;
  const moved = readLedger(context.machine).moved[id];
  const { places } = here;
  for (const folder of places.folders.flatMap((open) => (isWrapped ? places.upToRepositoryOrTop(open) : open))) {
    const there = scanner.scan({ workspace: { folders: [folder], moved } });
    if (declaredAs(id, there)) return there;
  }
  return here;
}
