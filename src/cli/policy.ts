import { problemsOf } from '../approval/survey';
import { canonicalJson, type JsonObject } from '../base/json';
import type { ClientId, Declaration } from '../discovery/model';
import { holdsSecret, launchMatcher } from '../enforcement/lists/matcher';
import { exitCodes, oneOf, parseOptions, required, UsageError, type Command } from './command';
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

/** `revision` is only there to be changed, which makes VS Code ask again. */
const helperOptions = {
  helper: { type: 'boolean' },
  editor: { type: 'string' },
  revision: { type: 'string' },
} as const;

export const command: Command = {
  summary: 'Print the approved launches as a managed allowlist',
  usage: '<vscode|claude-code|copilot> [folder] | copilot --helper',
  details: [
    "vscode       the value of VS Code's ChatAllowedMcpServers policy",
    "claude-code  keys for Claude Code's managed-settings.json",
    "copilot      keys for Copilot's managed-settings.json, which VS Code's agent host obeys too",
    '',
    'Such a list compares the command line or URL alone, so a change to "env" passes it.',
    '',
    "--helper     be Copilot's policy helper: read its request on stdin, and deny the unapproved",
    '             servers of that chat. The extension registers it, with --editor and --revision',
  ],
  examples: ['mcp-latch policy claude-code > managed-settings.json'],
  async run(args, context) {
    const { values, positionals } = parseOptions(args, helperOptions, 2);
    const [name, folder] = positionals;
    const given = required(name, '<client>');
    const client = oneOf(given === 'claude' ? 'claude-code' : given, ['vscode', 'claude-code', 'copilot'], '<client>');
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

    const allowed = approved.filter(({ obstacle }) => !obstacle).map(({ declaration }) => launchMatcher(declaration));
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
  },
};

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
