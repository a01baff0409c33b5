import { Argument, type Command } from '@commander-js/extra-typings';
import { problemsOf } from '../approval/survey';
import { canonicalJson, type JsonObject } from '../base/json';
import type { ClientId, Declaration } from '../discovery/model';
import { addExamples, exitCodes, exiting, UsageError } from './command';
import type { Context } from './context';
import { nameOf, print, printError, printProblems } from './output';

const policies = {
  vscode: (allowed: JsonObject[]) => ({ ChatAllowedMcpServers: allowed }),
  'claude-code': (allowed: JsonObject[]) => ({ allowManagedMcpServersOnly: true, allowedMcpServers: allowed }),
  copilot: (allowed: JsonObject[]) => ({ allowedMcpServers: allowed }),
};

type Target = keyof typeof policies;

/** Copilot's managed settings also bind its runtime in VS Code's agent host, which starts VS Code's servers. */
const readers: Readonly<Record<Target, readonly ClientId[]>> = {
  vscode: ['vscode'],
  'claude-code': ['claude-code'],
  copilot: ['copilot-cli', 'vscode'],
};

export function define(command: Command, context: Context): void {
  command
    .summary('Print the approved launches as a managed allowlist')
    .description(
      "Print the approved launches as the value of VS Code's ChatAllowedMcpServers policy, or as keys for the managed-settings.json of Claude Code or Copilot. VS Code's agent host obeys Copilot's too. Such a list compares the command line or URL alone, so a change to \"env\" passes it.",
    )
    .addArgument(new Argument('<client>').choices(['vscode', 'claude-code', 'claude', 'copilot'] as const))
    .argument('[folder]')
    .option(
      '--helper',
      "be Copilot's policy helper: read its request on stdin, and deny the unapproved servers of that chat",
    )
    .option('--editor <id>', 'the editor that registered the helper')
    .option('--revision <text>', 'only there to be changed, which makes VS Code ask the helper again')
    .action(
      exiting(async (given, folder, values) => {
        const client = given === 'claude' ? 'claude-code' : given;
        if (values.helper && client === 'copilot' && folder === undefined)
          return (await import('./policy-helper')).answerRuntime(context.machine, values.editor);
        if (Object.keys(values).length > 0)
          throw new UsageError('The helper is "policy copilot --helper", with no folder.');
        const survey = context.survey(folder, { readBy: readers[client] });
        const servers = survey.assessAll();
        const approved = servers
          .filter(
            ({ verdict, declaration }) =>
              verdict.status === 'approved' && readers[client].some((id) => declaration.clients.includes(id)),
          )
          .map(({ declaration }) => ({ declaration, obstacle: whyNotListed(declaration, client) }));

        const allowed = approved
          .filter(({ obstacle }) => !obstacle)
          .map(({ declaration }) => launchMatcher(declaration));
        const distinct = new Map(allowed.map((matcher) => [canonicalJson(matcher), matcher]));
        print(JSON.stringify(policies[client]([...distinct.values()]), null, 2));
        for (const { declaration, obstacle } of approved) {
          if (obstacle) printError(`warning: ${nameOf(declaration)} is left out, because ${obstacle}.`);
        }
        if (approved.length === 0) printError('warning: no server is approved here, so this list lets none start.');
        const problems = problemsOf(survey, servers);
        printProblems(problems);
        if (problems.length > 0) return exitCodes.failed;
        return allowed.length < approved.length ? exitCodes.needsAttention : exitCodes.fine;
      }),
    );
  addExamples(command, 'mcp-latch policy claude-code > managed-settings.json');
}

/** A name would do for all of these, but would let any command start under it. */
function whyNotListed(declaration: Declaration, client: Target): string | undefined {
  const { command, args, url } = declaration.launch;
  if (command === undefined && url === undefined) return 'it has no command or URL';
  if (holdsSecret(declaration)) return 'its command or URL may hold a secret';
  if (url?.includes('*')) return 'the "*" in its URL would match other addresses';
  const hasVariable = [command, url, ...args].some((text) => text?.includes('${'));
  if (hasVariable && (client !== 'claude-code' || declaration.carrier === 'plugin')) {
    return 'the list is compared with what its variables become, which differs between machines';
  }
  return undefined;
}
