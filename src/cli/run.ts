import { recordEvent } from '../approval/history';
import { findServer } from '../approval/lookup';
import { Surveyor, type Survey } from '../approval/survey';
import { visible } from '../base/visible';
import { launch, launchOnTrial, launchUnprotected } from '../protection/launch';
import { trialFlag, unpack } from '../protection/parcel';
import { resolveStart, underProtection } from '../protection/resolve';
import { exitCodes, parseOptions, required, type Command } from './command';
import type { Context } from './context';
import { nameOf, printError } from './output';
import { wrappedStart } from './wrapped-start';

export const command: Command = {
  summary: 'Start one approved server over stdio, under its protection',
  usage: '<server> [-- <original argv>]',
  details: ['A config entry that "protect" has wrapped uses the long form, which must match what the entry declares.'],
  examples: ['mcp-latch run github'],
  async run(args, context) {
    if (args.join() === trialFlag) return launchOnTrial(unpack(context.machine));
    const separator = args.includes('--') ? args.indexOf('--') : args.length;
    const { positionals } = parseOptions(args.slice(0, separator), {}, 1);
    const argv = args.slice(separator + 1);
    const idOrName = required(positionals[0], '<server>');
    const survey = surveyFor(context, argv.length > 0 ? idOrName : undefined);
    const { declaration, fingerprint, verdict, record } = findServer(survey, idOrName);
    const event = { fingerprint, by: 'launcher' };
    if (verdict.status !== 'approved') {
      recordEvent(context.machine, declaration, { ...event, kind: 'blocked', detail: verdict.reason });
      printError(
        `mcp-latch: ${nameOf(declaration)} did not start, because ${visible(verdict.reason)}. Run "mcp-latch review".`,
      );
      return exitCodes.needsAttention;
    }

    const { places } = survey;
    const start = argv.length > 0 ? wrappedStart(declaration, places, argv) : resolveStart(declaration, places);
    recordEvent(context.machine, declaration, { ...event, kind: 'allowed' });
    if (record?.protection) return launch(underProtection(declaration, places, record.protection, start));
    return launchUnprotected(start);
  },
};

/** A client starts a wrapped entry in its `cwd`, which can be below the project's folder. */
function surveyFor(context: Context, wrappedId: string | undefined): Survey {
  // The context's own surveyor would keep the text of every config for as long as the server runs.
  const surveyor = new Surveyor(context.machine, context.store);
  const here = surveyor.survey({ workspace: context.workspace() });
  const declares = ({ declarations }: Survey): boolean => declarations.some(({ id }) => id === wrappedId);
  if (wrappedId === undefined || declares(here)) return here;
  for (const folder of here.places.folders.flatMap((open) => here.places.upToRepositoryOrTop(open).slice(1))) {
    const above = surveyor.survey({ workspace: { folders: [folder] } });
    if (declares(above)) return above;
  }
  return here;
}
