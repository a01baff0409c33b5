import { Argument, type Command } from '@commander-js/extra-typings';
import { uniqueBy } from '../base/collections';
import { canonicalJson } from '../base/json';
import type { Machine } from '../base/machine';
import { holdsSecret, launchMatcher } from '../blocking/matcher';
import { clients } from '../clients';
import type { Policy } from '../clients/client';
import { vscodeClient } from '../clients/vscode';
import { readLaunch } from '../config/launch';
import type { ClientId, Declaration, Launch } from '../config/model';
import { overrideEntry, writtenLaunch } from '../config/wrapper';
import { mayStart, overridingClient } from '../scan/may-start';
import { addExamples, exitCodes, exiting, UsageError } from './command';
import type { Context } from './context';
import { nameOf, print, printError, printProblems } from './output';

const policies = clients.flatMap(({ id, policy }) => (policy ? { ...policy, client: id } : []));

export function define(command: Command, context: Context): void {
  command
    .summary('Print the approved launches as a managed allowlist')
    .description(
      [
        'Print the approved launches as a managed allowlist. Such a list compares the command line or URL alone, so a change to "env" passes it.',
        ...policies.map(({ names, summary }) => `  ${names[0]}: ${summary}`),
      ].join('\n'),
    )
    .addArgument(new Argument('<client>').choices(policies.flatMap(({ names }) => names)))
    .argument('[folder]')
    .option(
      '--helper',
      "be Copilot's policy helper: read its request on stdin, and deny the unapproved servers of that chat",
    )
    .option('--editor <id>', 'the editor that registered the helper')
    .option('--revision <text>', 'only there to be changed, which makes VS Code ask the helper again')
    .action(
      exiting(async (given, folder, values) => {
        const policy = policies.find(({ names }) => names.includes(given));
        if (values.helper && policy?.bindsAgentHost && folder === undefined)
          return (await import('./policy-helper')).answerRuntime(context.machine, values.editor);
        if (!policy || Object.keys(values).length > 0)
          throw new UsageError('The helper is "policy copilot --helper", with no folder.');
        const readBy = [policy.client, ...(policy.bindsAgentHost ? [vscodeClient.id] : [])];
        const snapshot = context.scan(folder, { readBy });
        const { servers, problems } = snapshot;
        const approved = servers
          .filter((server) => readBy.some((id) => server.declaration.clients.includes(id) && mayStart(server, id)))
          .map(({ declaration }) => {
            const launch = launchSeenBy(policy.client, declaration, context.machine);
            return { declaration, launch, obstacle: whyNotListed(declaration, launch, policy) };
          });
        const allowed = approved.filter(({ obstacle }) => !obstacle).map(launchMatcher);
        print(JSON.stringify(policy.render(uniqueBy(allowed, canonicalJson)), null, 2));
        for (const { declaration, obstacle } of approved) {
          if (obstacle) printError(`warning: ${nameOf(declaration)} is left out, because ${obstacle}.`);
        }
        if (approved.length === 0) printError('warning: no server is approved here, so this list lets none start.');
        printProblems(problems);
        if (problems.length > 0) return exitCodes.failed;
        return allowed.length < approved.length ? exitCodes.needsAttention : exitCodes.fine;
      }),
    );
  addExamples(command, 'mcp-latch policy claude-code > managed-settings.json');
}

/** For a protected server that is our launcher, which the list must then let through. */
function launchSeenBy(client: ClientId, declaration: Declaration, machine: Machine): Launch {
  const isOverridden = declaration.overrideId !== undefined && overridingClient(declaration)?.id === client;
  return isOverridden ? readLaunch(overrideEntry(machine, declaration.overrideId)) : writtenLaunch(declaration);
}

/** A name would do for all of these, but would let any command start under it. */
function whyNotListed(
  declaration: Declaration,
  { command, args, url }: Launch,
  { keepsVariables }: Policy,
): string | undefined {
  if (command === undefined && url === undefined) return 'it has no command or URL';
  if (holdsSecret(declaration)) return 'its command or URL may hold a secret';
  if (url?.includes('*')) return 'the "*" in its URL would match other addresses';
  const hasVariable = [command, url, ...args].some((text) => text?.includes('${'));
  if (hasVariable && (!keepsVariables || declaration.carrier === 'plugin')) {
    return 'the list is compared with what its variables become, which differs between machines';
  }
  return undefined;
}
