import type { Command } from '@commander-js/extra-typings';
import { UserError } from '../base/errors';
import { visible } from '../base/visible';
import { keepUncommitted } from '../edits/wrapping';
import type { Ask } from '../protection/resolve';
import { LockActions } from '../reconcile/lock-actions';
import { ProtectionToggle } from '../reconcile/protection-toggle';
import { findServer } from '../scan/lookup';
import { addExamples, collect, UsageError } from './command';
import type { Context } from './context';
import { nameOf, print } from './output';
import { describeProtection } from './protection-status';
import { changeIn, settingFlags } from './setting-flags';

export function define(command: Command, context: Context): void {
  command
    .summary('Confine an approved server, limit it and pin its tools')
    .description(
      'Turn protection on after a trial start, or change the settings given and keep the rest. Each setting that is a switch has an opposite, such as --no-allow-localhost.',
    )
    .argument('<server>')
    .option('--edit-config', "rewrite a repository's or VS Code's entry too, to cover every client")
    .option('--partial', 'confine it even though a client would still start it directly')
    .option('--show', 'print the settings, pinned tools, refusals and withheld changes')
    .option('--approve-tool <hex>', 'approve a withheld change, by the digest that --show gives', collect)
    .option('--update-package', 'take the newest release of its npx or uvx package')
    .option('--off', 'turn protection off and restore the entry')
    .action(async (idOrName, values) => {
      if ((values.off ?? values.show) && Object.keys(values).length > 1)
        throw new UsageError('--off and --show take no other option.');
      const snapshot = context.scan();
      const server = findServer(snapshot, idOrName);
      if (values.show) {
        print(describeProtection(server, context.machine, true).join('\n'));
        return;
      }
      const toggle = new ProtectionToggle(server, snapshot.places, await context.decisions(), context.scanner);
      const { declaration } = server;
      if (values.off) {
        await toggle.turnOff();
        print(`Protection is off for ${nameOf(declaration)}.`);
        return;
      }

      const current = server.record?.protection;
      const change = changeIn(values);
      const settings = toggle.preview(change);
      const needsTrial = current?.mode !== settings.mode || values.updatePackage === true;
      if (needsTrial && values.approveTool)
        throw new UserError('--approve-tool is for a server whose protection is already on.');
      for (const digest of values.approveTool ?? []) print(`Approved: ${await toggle.approveWithheld(digest)}.`);
      if (!needsTrial) await toggle.change(change);
      if (values.updatePackage) await new LockActions(server, snapshot.places).takeNewest(await context.decisions());
      const ask = declaration.launch.transport === 'stdio' ? inputStandIn : undefined;
      const reach = values.editConfig ? 'everywhere' : values.partial ? 'partial' : undefined;

      const edited = needsTrial ? await toggle.turnOn(settings, { ask, reach }) : await toggle.extend(reach);
      if (edited !== undefined) print(`Edited ${visible(edited)} to start it through the launcher.`);
      if (edited === declaration.file && declaration.scope === 'workspace') print(keepUncommitted);
      print(describeProtection(context.server(declaration.id), context.machine, false).join('\n'));
      print('Restart the server if it is running.');
    });
  for (const flag of settingFlags) command.addOption(flag);
  addExamples(
    command,
    'mcp-latch protect github --allow-host api.github.com',
    'mcp-latch protect files --write ./notes',
  );
}

/** Only VS Code knows an input's value, and a server rarely needs the real one to list its tools. */
const inputStandIn: Ask = ({ syntax }) => (syntax === 'input' ? 'trial' : undefined);
