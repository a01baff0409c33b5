import type { Command } from '@commander-js/extra-typings';
import type { Protection } from '../approval/protection';
import { UserError } from '../base/errors';
import { visible } from '../base/visible';
import { keepUncommitted } from '../edits/wrapping';
import type { Ask } from '../protection/resolve';
import { needsRestart } from '../protection/restart';
import type { SettingsChange } from '../protection/settings';
import { TrialFailure } from '../protection/trial';
import { LockActions } from '../reconcile/lock-actions';
import { ProtectionToggle, proposalFor, settingsOf } from '../reconcile/protection-toggle';
import { findServer } from '../scan/lookup';
import { addExamples, collect, UsageError } from './command';
import type { Context } from './context';
import { nameOf, print } from './output';
import { describeProtection, describeRefusals } from './protection-status';
import { acceptedSentence, describeProposal } from './proposal';
import { changeIn, settingFlags } from './setting-flags';

export function define(command: Command, context: Context): void {
  command
    .summary('Confine an approved server, limit it and pin its tools')
    .description(
      'Turn protection on after a trial start, or change the settings given and keep the rest. Each setting that is a switch has an opposite, such as --no-allow-localhost.',
    )
    .argument('<server>')
    .option('--accept', 'allow what is proposed for it, without a question')
    .option('--no-accept', 'allow only what the options name, without a question')
    .option('--edit-config', "rewrite a repository's or VS Code's entry too, to cover every client")
    .option('--partial', 'confine it even though a client would still start it directly')
    .option('--show', 'print the settings, pinned tools, refusals and withheld changes')
    .option('--approve-tool <hex>', 'approve a withheld change, by the digest that --show gives', collect)
    .option('--update-package', 'take the newest release of its npx or uvx package')
    .option('--off', 'turn protection off and restore the entry; its settings and pins are kept')
    .action(async (idOrName, values) => {
      if ((values.off ?? values.show) && Object.keys(values).length > 1)
        throw new UsageError('--off and --show take no other option.');
      const snapshot = context.scan();
      const server = findServer(snapshot, idOrName);
      if (values.show) {
        const { places } = snapshot;
        const proposal = proposalFor(server, places, settingsOf(server.record));
        print([...describeProtection(server, places, true), ...describeProposal(server, proposal)].join('\n'));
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
      const typed = toggle.preview(change);
      const needsTrial = current?.mode !== typed.mode || values.updatePackage === true;
      if (needsTrial && values.approveTool)
        throw new UserError('--approve-tool is for a server whose protection is already on.');
      const proposal = proposalFor(server, snapshot.places, typed);
      // Whoever names hosts or paths, as a script does, has said what to allow.
      const mayAsk = current?.mode !== 'confine' && values.accept === undefined && !namesGrants(change);
      const sentence = await acceptedSentence(server, proposal, values.accept === true, mayAsk);
      const withProposed = (settings: Protection): Protection =>
        sentence === undefined ? settings : toggle.accepted(sentence, settings);
      const settings = withProposed(typed);
      for (const digest of values.approveTool ?? []) print(`Approved: ${await toggle.approveWithheld(digest)}.`);
      if (!needsTrial) await toggle.update((stored) => withProposed(toggle.preview(change, stored)));
      if (values.updatePackage) await new LockActions(server, snapshot.places).takeNewest(await context.decisions());
      const ask = declaration.launch.transport === 'stdio' ? inputStandIn : undefined;
      const reach = values.editConfig ? 'everywhere' : values.partial ? 'partial' : undefined;

      const isAnswered = sentence !== undefined || values.accept === false;
      const unaccepted = isAnswered ? proposal.leftOut : describeProposal(server, proposal);
      const withAdvice = (error: unknown): never => {
        if (!(error instanceof TrialFailure)) throw error;
        throw new UserError(
          [error.message, ...describeRefusals(server, settings, snapshot.places), ...unaccepted].join('\n'),
        );
      };
      const edited = needsTrial
        ? await toggle.turnOn(settings, { ask, reach }).catch(withAdvice)
        : await toggle.extend(reach);
      if (edited !== undefined) print(`Edited ${visible(edited)} to start it through the launcher.`);
      if (edited === declaration.file && declaration.scope === 'workspace') print(keepUncommitted);
      const now = context.server(declaration.id);
      print(describeProtection(now, snapshot.places, false).join('\n'));
      if (needsTrial) for (const line of unaccepted) print(line);
      if (needsTrial || needsRestart(current, now.record?.protection)) print('Restart the server if it is running.');
      else if (sentence !== undefined || namesGrants(change)) print('A running server has this at its next call.');
    });
  for (const flag of settingFlags) command.addOption(flag);
  addExamples(
    command,
    'mcp-latch protect playwright --accept',
    'mcp-latch protect db --allow-host localhost:5432',
    'mcp-latch protect files --write ./notes',
  );
}

function namesGrants({ add = {}, allowLocalhost, readProject, writeProject }: SettingsChange): boolean {
  return [add.allowedHosts, add.readPaths, add.writePaths, allowLocalhost, readProject, writeProject].some(
    (value) => value !== undefined,
  );
}

/** Only VS Code knows an input's value, and a server rarely needs the real one to list its tools. */
const inputStandIn: Ask = ({ syntax }) => (syntax === 'input' ? 'trial' : undefined);
