import { existsSync, rmSync } from 'node:fs';
import type { Command } from '@commander-js/extra-typings';
import { listFolder } from '../base/files';
import { rosterFile } from '../approval/approvers/roster';
import { serversFolder, storePath } from '../base/machine';
import { counted, visible } from '../base/visible';
import { shown } from '../launch/secrets';
import { systemTemporaryFolder } from '../protection/sandbox/plan';
import { hasExtension, takeEverythingOut } from '../reconcile/uninstall';
import { addExamples, exitCodes, exiting } from './command';
import type { Context } from './context';
import { print, printError } from './output';
import { ask, hasTerminal, unlessQuit } from './questions';

/** A folder of ours that holds something which cannot be made again. */
interface Belonging {
  readonly folder: string;
  readonly holds: string;
}

export function define(command: Command, context: Context): void {
  command
    .summary('Take out all that MCP Latch put in')
    .description(
      "Restore every file that MCP Latch edited, in all projects. Then it asks before deleting your decisions and the servers' data. With no terminal, it keeps both.",
    )
    .option('--yes', "also delete your decisions and the servers' data, with no prompt")
    .action(
      exiting(async ({ yes = false }) => {
        const { machine, store } = context;
        const isInEditor = hasExtension(machine);
        const failures = await takeEverythingOut(store, context.workspace());
        for (const failure of failures) printError(`error: ${shown(failure)}`);
        if (failures.length > 0) {
          print('Some edits remain, so nothing was deleted. Mend what is listed above, and run this again.');
          return exitCodes.failed;
        }
        print('Every file that MCP Latch edited is restored. Nothing blocks a server any more.');
        await deleteBelongings(context, yes);
        if (isInEditor) print('Uninstall the extension too, or it sets up its own part again.');
        print('Open a new terminal. "npm uninstall --global mcp-latch" removes this command.');
        return exitCodes.fine;
      }),
    );
  addExamples(command, 'mcp-latch uninstall');
}

async function deleteBelongings({ machine, store }: Context, isAgreed: boolean): Promise<void> {
  const [decided, withData] = [store.ids().length, listFolder(serversFolder(machine)).length];
  const decisions =
    decided > 0 || existsSync(rosterFile(machine))
      ? [{ folder: storePath(machine), holds: `your decisions on ${counted(decided, 'server')}, keys and history` }]
      : [];
  const data =
    withData > 0
      ? [
          {
            folder: serversFolder(machine),
            holds: `the packages of ${counted(withData, 'server')}, and all data that they saved there`,
          },
        ]
      : [];
  const all = [...decisions, ...data];
  const unwanted = isAgreed ? all : await choose(decisions, data);
  const kept = all.filter((belonging) => !unwanted.includes(belonging));
  const temporary = data.some((one) => unwanted.includes(one)) ? listFolder(serversFolder(machine)) : [];
  for (const folder of [...temporary.map(systemTemporaryFolder), serversFolder(machine), storePath(machine)])
    if (!kept.some((belonging) => belonging.folder === folder)) rmSync(folder, { recursive: true, force: true });
  for (const belonging of all) print(`${kept.includes(belonging) ? 'Kept' : 'Deleted'} ${describe(belonging)}.`);
}

async function choose(decisions: readonly Belonging[], data: readonly Belonging[]): Promise<readonly Belonging[]> {
  const all = [...decisions, ...data];
  if (all.length === 0 || !hasTerminal()) return [];
  printError(['Still here:', ...all.map((belonging) => `  ${describe(belonging)}`)].join('\n'));
  const choices = all.length > 1 ? '[y]es, both  [o]nly the decisions' : '[y]es';
  const answer = await unlessQuit('', () => ask(`Delete for good? ${choices}  Enter keeps`));
  return /^y(es)?$/.test(answer) ? all : all.length > 1 && /^o(nly)?$/.test(answer) ? decisions : [];
}

function describe({ folder, holds }: Belonging): string {
  return `${visible(folder)}: ${holds}`;
}
