import type { Command } from '@commander-js/extra-typings';
import { messageOf, UserError } from '../base/errors';
import { counted, visible } from '../base/visible';
import { fileLists } from '../clients';
import { installedPrograms, isInstalled } from '../clients/installed';
import { addToShells, shellProfiles } from '../edits/shell';
import { installLauncher } from '../protection/installation';
import { reconcile } from '../reconcile/reconcile';
import { launcherCandidates, launcherOffer, startThroughLauncher } from '../reconcile/without-list';
import { needsDecision, type Server } from '../scan/server';
import type { Snapshot } from '../scan/snapshot';
import { addExamples, exitCodes, exiting } from './command';
import type { Context } from './context';
import { differenceLine } from './gaps';
import { print, printError, printProblems } from './output';
import { ask, askYesOrNo, hasTerminal, unlessQuit } from './questions';
import { keepLists, warningsIn } from './sync';
import { TerminalReview } from './terminal-review';

export function define(command: Command, context: Context): void {
  command
    .summary('Turn blocking on, and review your servers')
    .description(
      'Turn blocking on for this user, and review the servers of this folder. It names each file that it will edit, and edits none of a repository. "mcp-latch uninstall" takes it all out again.',
    )
    .option('--yes', 'make the edits with no prompt, and approve nothing')
    .option('--no-launcher', 'leave the entries of clients that have no deny list as they are')
    .action(exiting(({ yes = false, launcher }) => setUp(context, yes, launcher)));
  addExamples(command, 'mcp-latch setup', 'mcp-latch setup --yes');
}

async function setUp(context: Context, isAgreed: boolean, usesLauncher: boolean): Promise<number> {
  const snapshot = context.scan();
  const mayDecide = context.approvers.pairing() !== 'unpaired';
  const candidates = usesLauncher && mayDecide ? launcherCandidates(snapshot.servers) : [];
  const pending = mayDecide && !isAgreed ? snapshot.servers.filter(needsDecision) : [];
  printProblems(snapshot.problems);
  print(await describeEdits(snapshot, candidates, context));
  if (!isAgreed && !hasTerminal()) throw new UserError('Nothing was changed. With no terminal, add --yes.');

  const review = pending.length > 0 ? new TerminalReview(pending, context, await context.decisions()) : undefined;
  if (!isAgreed && !(await unlessQuit(false, () => agree(review)))) {
    print('Nothing was changed, and blocking is as it was.');
    return exitCodes.needsAttention;
  }
  await unlessQuit(undefined, async () => {
    await review?.offerReuse();
    await review?.oneAtATime();
  });

  const faults = await turnOn(candidates, context);
  faults.forEach(printError);
  if (!mayDecide) printError('This command line is not an approver, so it reviewed no server and rewrote no entry.');
  const { servers, problems } = context.scan();
  const waiting = servers.filter(needsDecision).length;
  if (waiting > 0) print(`Left undecided: ${counted(waiting, 'server')}. Decide with "mcp-latch review".`);
  const restart = candidates.length > 0 ? ', and restart the clients whose entries were edited' : '';
  if (faults.length > 0) print('Blocking is not fully on. Mend what is listed above, and run this again.');
  else print(`Blocking is on. Open a new terminal${restart}. "mcp-latch doctor" says what is in force.`);
  return faults.length + problems.length > 0 ? exitCodes.failed : exitCodes.fine;
}

async function describeEdits(snapshot: Snapshot, candidates: readonly Server[], context: Context): Promise<string> {
  const { places } = snapshot;
  const { lists } = await reconcile(context.scanner, { workspace: places.workspace, lists: keepLists, isDry: true });
  const listFiles = [
    ...fileLists.filter(({ client }) => isInstalled(client, places)).map((list) => list.file(places)),
    ...lists.flatMap(({ file, changes }) => (changes > 0 ? file : [])),
  ];
  const edits = [
    {
      label: `Check the servers each time you start ${installedPrograms(places).join(', ') || 'a client'} in a shell`,
      files: shellProfiles(places),
    },
    { label: "Keep unapproved servers on the clients' own deny lists", files: [...new Set(listFiles)] },
    launcherOffer(candidates),
  ].filter(({ files }) => files.length > 0);
  const lines = edits.flatMap(({ label, files }) => [`  ${label}:`, ...files.map((file) => `    ${visible(file)}`)]);
  return ['To turn blocking on, MCP Latch edits these files. "mcp-latch uninstall" restores them.', ...lines].join(
    '\n',
  );
}

/** One answer covers the edits and the unremarkable servers. */
async function agree(review: TerminalReview | undefined): Promise<boolean> {
  const groups = review?.unremarkable ?? [];
  if (!review || groups.length === 0) return askYesOrNo('Make these edits?');
  review.showTogether(groups);
  const these = groups.length > 1 ? `these ${groups.length}` : 'it';
  const answer = await ask(`[a]pprove ${these} and make the edits  [e]dit, and ask about each server  Enter quits`);
  const approves = /^a(pprove)?$/.test(answer);
  if (approves) await review.approve(groups.flat());
  return approves || /^e(dit)?$/.test(answer);
}

/** One file that cannot be edited does not keep the others off. Returns a line for each. */
async function turnOn(named: readonly Server[], context: Context): Promise<string[]> {
  const { machine, scanner } = context;
  const { places, servers } = context.scan();
  const { workspace } = places;
  const faults: string[] = [];
  installLauncher(machine);
  try {
    await addToShells(machine, shellProfiles(places), 'clients');
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    faults.push(`error: ${visible(messageOf(error))}`);
  }
  const ids = new Set(named.map(({ declaration }) => declaration.id));
  const candidates = launcherCandidates(servers).filter(({ declaration }) => ids.has(declaration.id));
  if (candidates.length > 0) {
    const failed = await startThroughLauncher(candidates, await context.decisions(), scanner, workspace);
    faults.push(...failed.map((difference) => `error: ${differenceLine(difference)}`));
  }
  const result = await reconcile(scanner, { workspace, lists: keepLists, followsDecision: true });
  warningsIn({ ...result, lists: [] }).forEach(printError);
  return [...faults, ...warningsIn({ lists: result.lists, collisions: [], differences: [] })];
}
