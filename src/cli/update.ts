import { Option, type Command } from '@commander-js/extra-typings';
import type { Release } from '../approval/locks';
import { messageOf, UserError } from '../base/errors';
import { visible } from '../base/visible';
import { Places } from '../config/places';
import { keepUncommitted } from '../edits/wrapping';
import { removeUnusedCopies } from '../locking/sweep';
import { lockSentence, updateOf } from '../presentation/locking';
import { LockActions } from '../reconcile/lock-actions';
import { findServer } from '../scan/lookup';
import type { Server } from '../scan/server';
import { addExamples, exitCodes, exiting, UsageError } from './command';
import type { Context } from './context';
import { nameOf, print, printError } from './output';
import { confirm, hasTerminal } from './questions';

export function define(command: Command, context: Context): void {
  command
    .summary('Show newer releases of locked packages, and take them')
    .description(
      'Ask the registry for newer releases of locked packages. On a terminal, you are asked whether to take each. The locked release runs until you do.',
    )
    .argument('[server]')
    .addOption(
      new Option('--to <version>', 'take this newer release, with no prompt').conflicts(['back', 'follow', 'lock']),
    )
    .addOption(new Option('--back', 'go back to the release before the last update').conflicts(['follow', 'lock']))
    .addOption(new Option('--follow', 'stop locking it, and run whatever is published').conflicts('lock'))
    .option('--lock', 'lock it, and install it now')
    .option('--edit-config', 'with --lock, rewrite its entry to start through the launcher, for every client')
    .action(
      exiting(async (idOrName, { to, back, follow, lock, editConfig }) => {
        if (editConfig && !lock) throw new UsageError('--edit-config goes with --lock.');
        if (idOrName === undefined && (to ?? back ?? follow ?? lock)) throw new UsageError('Name the server.');
        await removeUnusedCopies(context.machine);
        const snapshot = context.scan();
        const servers = idOrName === undefined ? snapshot.servers.filter(hasPackage) : [findServer(snapshot, idOrName)];
        if (servers.length === 0) print('No approved server here downloads a package.');
        let hasFailed = false;
        for (const server of servers) {
          const update = new Update(server, context);
          if (follow ?? lock) await update.choose(follow ? 'follow' : editConfig && 'launcher');
          else if (back) await update.goBack();
          else if (to !== undefined) await update.takeVersion(to);
          else if (!(await update.offer())) hasFailed = true;
        }
        return hasFailed ? exitCodes.failed : exitCodes.fine;
      }),
    );
  addExamples(command, 'mcp-latch update', 'mcp-latch update memory --to 1.5.0', 'mcp-latch update memory --back');
}

function hasPackage({ verdict, locking }: Server): boolean {
  return verdict.status === 'approved' && locking !== undefined;
}

function actionsFor(server: Server, { machine }: Context): LockActions {
  return new LockActions(server, new Places(machine, server.request.workspace), { log: process.stderr });
}

class Update {
  private readonly name: string;
  private readonly actions: LockActions;

  constructor(
    private readonly server: Server,

    private readonly context: Context,
  ) {
    this.name = nameOf(server.declaration);
    this.actions = actionsFor(server, context);
  }

  /** Returns whether the registry answered. One that does not hides no other server's update. */
  async offer(): Promise<boolean> {
    const { server, name } = this;
    try {
      if (server.locking?.state === 'locked') await this.actions.look();
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      printError(`mcp-latch: ${name}: ${visible(messageOf(error))}`);
      return false;
    }
    const update = updateOf(this.now().locking?.lock);
    if (!update) {
      print(`${this.state()}${server.locking?.state === 'locked' ? ' Nothing newer fits its entry.' : ''}`);
      return true;
    }
    print([`${name}: ${update.title}`, ...update.notes].join('\n  '));
    if (!hasTerminal())
      print(`  To take it: mcp-latch update ${server.declaration.id} --to ${visible(update.release.version)}`);
    else if (await confirm('Take this update?')) await this.take(update.release);
    return true;
  }

  /** The release that was last shown, if it has that version. */
  async takeVersion(version: string): Promise<void> {
    if (this.server.locking?.state !== 'locked') throw new UserError(this.state());
    await this.context.decisions();
    if (this.server.locking.lock?.newer?.version !== version) await this.actions.look();
    const { newer, current } = this.now().locking?.lock ?? {};
    const found = newer ? `the newest release is ${visible(newer.version)}` : 'nothing newer fits its entry';
    if (newer?.version === version) await this.take(newer);
    else if (current?.version === version) print(this.state());
    else throw new UserError(`${this.name} was not updated to ${visible(version)}: ${found}.`);
  }

  goBack(): Promise<void> {
    const previous = this.server.locking?.lock?.previous;
    if (!previous) throw new UserError(`${this.name} has no earlier release to go back to.`);
    return this.take(previous);
  }

  async choose(locking: 'follow' | 'launcher' | undefined): Promise<void> {
    const { declaration } = this.server;
    if (!this.server.locking?.request) throw new UserError(this.state());
    const edited = await this.actions.choose(locking, await this.context.decisions(), this.context.scanner);
    if (edited !== undefined) print(`Edited ${visible(edited)}.`);
    if (locking === 'launcher' && edited !== undefined && declaration.scope === 'workspace') print(keepUncommitted);
    if (locking !== 'follow' && this.now().locking?.state !== 'installed')
      await actionsFor(this.now(), this.context).install();
    print(this.state());
  }

  private async take({ digest }: Release): Promise<void> {
    await this.actions.take(digest, await this.context.decisions());
    print(`${this.state()} Restart the server if it is running.`);
  }

  private state(): string {
    const { locking, verdict } = this.now();
    return `${this.name}: ${locking ? lockSentence(locking, verdict.status === 'approved') : 'It downloads no package.'}`;
  }

  private now(): Server {
    return this.context.scanner.lookAgain(this.server) ?? this.server;
  }
}
