import { clientLabels } from '../../clients';
import { quotedValue, type Rule } from '../rule';
import type { AuditedServer, FoundReference } from '../server';

export const unexpandedVariable: Rule = {
  id: 'unexpanded-variable',
  title: 'The client does not expand this variable',
  remedy: "Use the client's own syntax, such as ${env:NAME} in VS Code and Cursor, or ${NAME} in Claude Code.",
  checkServer(server, report) {
    for (const found of server.references) {
      const { reference, target } = found;
      if (!isMeantForClient(found, server)) continue;
      // One file can serve several clients. Its author wrote for one of them, and that is no mistake.
      const { clients } = server;
      if (clients.length === 0 || clients.some(({ variables }) => variables?.includes(reference.syntax) ?? true))
        continue;
      report(
        'low',
        target,
        `${quotedValue(target.text)} is passed on as it stands by ${clientLabels(server.declaration.clients)}.`,
      );
    }
  },
};

function isMeantForClient(
  { reference, within }: FoundReference,
  { launch, unwrapped, remotes }: AuditedServer,
): boolean {
  const { command, args, env, url, headers } = launch.paths;
  const [field] = within.path;
  if (![command, args, env, url, headers].some((path) => path[0] === field)) return false;
  const isShellSyntax = reference.syntax === 'bare' || reference.syntax === 'percent';
  // A password or a percent escape can look like one of these, but is not a whole upper-case name.
  if (
    isShellSyntax &&
    (!/^[A-Z][A-Z_]{2}[A-Z0-9_]*$/.test(reference.name) || /\w/.test(within.text.charAt(reference.start - 1)))
  )
    return false;
  if (field !== args[0] && field !== command[0]) return true;
  // A shell expands its own variables, and so does a bridge.
  const hasOwnExpansion = unwrapped.launchers.length + unwrapped.scripts.length + remotes.length > 0;
  return !(hasOwnExpansion && (isShellSyntax || reference.syntax === 'braced'));
}
