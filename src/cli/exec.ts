import type { Command } from '@commander-js/extra-typings';
import { visible } from '../base/visible';
import { holdRun, recordBlocks, type HeldRun } from '../blocking/exec/hold';
import { Invocation, type RunVerdicts } from '../blocking/exec/invocation';
import { lockRun } from '../blocking/exec/locks';
import { settled } from '../blocking/exec/settled';
import { heldPrograms } from '../clients';
import { CannotHold } from '../clients/terminal';
import { redactText } from '../launch/secrets';
import { endLike, runInForeground } from '../protection/process/foreground';
import { isPending, unsafeRelease, type Server } from '../scan/server';
import { addExamples, collect, exitCodes, exiting, followsSeparator, UsageError } from './command';
import type { Context } from './context';
import { withNamesFree } from './free-names';
import { nameOf, printError, printProblems } from './output';
import { hasTerminal } from './questions';
import { scriptNotesOn } from './script-notes';
import { reviewOnTerminal } from './terminal-review';

export function define(command: Command, context: Context): void {
  command
    .summary('Start a terminal client with only approved servers')
    .description(
      `Start one of ${heldPrograms.join(', ')} with unapproved servers turned off for this run. Any other program starts only if every server is approved. On a terminal, you are asked first.`,
    )
    .usage('[options] -- <client> [args...]')
    .argument('[client...]')
    .option(
      '--fingerprint <hex>',
      'approve the server with this fingerprint that a flag of the client declares',
      collect,
    )
    .action(
      exiting(async (argv, values) => {
        const [program, ...clientArgs] = argv;
        if (program === undefined || !followsSeparator(argv))
          throw new UsageError('Name the client after "--", as in "mcp-latch exec -- claude".');
        const invocation = new Invocation(program, clientArgs);
        if (invocation.startsNoServer) return endLike(await runInForeground(program, clientArgs));

        context.workspace(invocation.folder);
        const look = (): RunVerdicts => settled(() => invocation.load(context.scanner));
        let load = look();
        if (load.problems.length === 0 && (await decide(load, values.fingerprint ?? [], context))) {
          load = look();
        }
        if (load.problems.length > 0) {
          printProblems(load.problems);
          printError(`mcp-latch: ${visible(program)} was not started, because a config cannot be read.`);
          return exitCodes.failed;
        }
        return endLike(await withNamesFree(load, invocation, context, () => start(invocation, load, context)));
      }),
    );
  addExamples(command, 'mcp-latch exec -- claude', 'mcp-latch exec -- codex exec "fix the build"');
}

/** Returns whether the user had a say. */
async function decide({ servers, ofFlags }: RunVerdicts, fingerprints: string[], context: Context): Promise<boolean> {
  // As with "approve", a fingerprint says nothing of code that is loaded from outside the entry.
  const named = ofFlags.filter(
    (server) =>
      isPending(server) &&
      fingerprints.includes(server.fingerprint) &&
      !server.pins.items.some(({ loadsCode }) => loadsCode),
  );
  if (named.length > 0) await (await context.decisions()).approve(named);

  const pending = servers.filter((server) => isPending(server) && !named.includes(server));
  if (pending.length === 0 || !hasTerminal() || context.approvers.pairing() === 'unpaired') return named.length > 0;
  await reviewOnTerminal(pending, context);
  return true;
}

async function start(invocation: Invocation, load: RunVerdicts, context: Context): Promise<number | NodeJS.Signals> {
  const { program, unseenFlag } = invocation;
  if (unseenFlag !== undefined) {
    printError(`mcp-latch: the servers that ${unseenFlag} brings cannot be checked before ${visible(program)} runs.`);
    if (!hasTerminal()) return refuse(program, 'Fetch or check out first, and start it there');
  }
  if (invocation.makesWorktree) {
    printError(
      'mcp-latch: the new worktree gets only this folder\'s approved servers, and none of a plugin or connector. For those, make it with "git worktree add".',
    );
  }
  let run: HeldRun;
  try {
    run = holdRun(invocation, load, context.store);
  } catch (error) {
    if (!(error instanceof CannotHold)) throw error;
    for (const server of load.blocked.filter(({ declaration }) => error.servers.includes(declaration)))
      printError(`mcp-latch: ${describe(server, load)}.`);
    return refuse(
      program,
      `It cannot be kept from starting what is listed above: ${visible(redactText(error.message))}`,
    );
  }
  for (const server of load.blocked) printError(`mcp-latch: blocked ${describe(server, load)}.`);
  for (const note of scriptNotesOn(load.approved)) printError(`mcp-latch: ${note}`);
  recordBlocks(load, context.store, 'exec');
  for (const server of load.approved) {
    const finding = unsafeRelease(server);
    if (finding)
      printError(`mcp-latch: ${nameOf(server.declaration)}: ${visible(finding.message)} Run "mcp-latch update".`);
  }
  const locks = lockRun(load, context.machine);
  return runInForeground(program, run.args, { ...process.env, ...locks.env })
    .finally(run.cleanUp)
    .finally(locks.cleanUp);
}

function describe(server: Server, { ofFlags, whyHeld }: RunVerdicts): string {
  const { declaration, fingerprint } = server;
  const hint = isPending(server) && ofFlags.includes(server) ? ` (fingerprint ${fingerprint})` : '';
  return `${nameOf(declaration)} in ${visible(declaration.file)}: ${visible(redactText(whyHeld(server) ?? ''))}${hint}`;
}

function refuse(program: string, advice: string): number {
  printError(`mcp-latch: ${visible(program)} was not started. ${advice}.`);
  return exitCodes.needsAttention;
}
