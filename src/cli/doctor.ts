import type { Command } from '@commander-js/extra-typings';
import { approverReport } from '../approval/approvers/report';
import { counted, visible } from '../base/visible';
import { describeCollision, distinctCollisions } from '../blocking/deny-lists/collisions';
import { overviewOfClients, type ClientOverview } from '../blocking/overview';
import { mechanisms } from '../blocking/status';
import { hasShellFeature, shellProfiles } from '../edits/shell';
import { redactText } from '../launch/secrets';
import { whyNoSandbox } from '../protection/sandbox/support';
import { reconcile } from '../reconcile/reconcile';
import { sayIfBlockingIsOff } from './blocking-off';
import { addExamples, exitCodes, exiting, textOrJson } from './command';
import type { Context } from './context';
import { differenceLine, gapsOf, worthNaming } from './gaps';
import { print, printProblems } from './output';

export function define(command: Command, context: Context): void {
  command
    .summary('Say what is in force here, for each client')
    .description(
      'Say what is in force here, and change nothing. Exits 1 if a deny list is off or ignored, or if anything that MCP Latch writes is not as your decisions call for.',
    )
    .argument('[folder]')
    .addOption(textOrJson)
    .action(
      exiting(async (folder, { format }) => {
        const { machine, scanner } = context;
        const snapshot = context.scan(folder);
        const clients = overviewOfClients(snapshot, scanner);
        const { workspace } = snapshot.places;
        const found = await reconcile(scanner, { workspace, snapshot, isDry: true });
        const collisions = distinctCollisions(found.collisions).map((collision) =>
          describeCollision(collision, visible),
        );
        const differences = [
          ...found.lists.flatMap(({ file, changes }) =>
            changes > 0 ? `The deny list in ${visible(file)} is out of step. Run "mcp-latch sync".` : [],
          ),
          ...found.differences.map(differenceLine),
        ];
        const lapses = found.differences.flatMap(({ code, declaration }) =>
          code === 'unprotected' ? (declaration ?? []) : [],
        );
        const shells = shellProfiles(snapshot.places).filter((file) => hasShellFeature(file, 'clients'));
        const sandboxFault = whyNoSandbox(machine);
        const approvers = approverReport(context.store, context.approvers);
        const { problems } = snapshot;

        const isEnforcing = clients.every(
          ({ file, detail, notEnforced }) =>
            file === undefined || (detail === undefined && notEnforced.every(({ isSpared }) => isSpared)),
        );

        if (format === 'json') {
          const report = {
            version: 1,
            enforcing: isEnforcing,
            clients,
            collisions,
            lapses: lapses.map(({ id, name, file }) => ({ id, name, file })),
            differences,
            shells,
            sandbox: { available: sandboxFault === undefined, detail: sandboxFault },
            approvers: approvers.json,
            problems,
          };
          const safe = (key: string, value: unknown): unknown =>
            (key === 'name' || key === 'message') && typeof value === 'string' ? redactText(value) : value;
          print(JSON.stringify(report, safe, 2));
        } else {
          const width = Math.max(...clients.map(({ label }) => label.length)) + 2;
          const lines = [
            ...worthNaming(clients, snapshot).flatMap((client) => linesOf(client, width)),
            '',
            ...[...collisions, ...differences].map((warning) => `warning: ${warning}`),
            `Shell set-up: ${shells.map(visible).join(', ') || 'none, so clients go through "mcp-latch exec" only when you type it'}`,
            `Sandbox: ${sandboxFault ?? 'available'}`,
            ...approvers.lines,
            isEnforcing ? 'The deny lists are in force.' : 'The deny lists are not fully in force.',
          ];
          print(lines.join('\n'));
          sayIfBlockingIsOff(machine);
          printProblems(problems);
        }
        if (!isEnforcing || !approvers.isSound || differences.length > 0) return exitCodes.needsAttention;
        return problems.length > 0 ? exitCodes.failed : exitCodes.fine;
      }),
    );
  addExamples(command, 'mcp-latch doctor', 'mcp-latch doctor --format json');
}

function linesOf(client: ClientOverview, width: number): string[] {
  const { label, how, detail, servers, notEnforced, isUnknown } = client;
  if (servers === 0 && detail === undefined) return [];
  const hasOnlyGaps = client.file !== undefined && servers > 0 && notEnforced.length === servers;
  const state = isUnknown ? 'not known from here' : hasOnlyGaps ? mechanisms.none : how;
  return [
    `${label.padEnd(width)}${state} (${counted(servers, 'server')})`,
    ...(detail === undefined ? [] : [`  ${detail}`]),
    ...gapsOf(client).map(({ names, cause }) => `  not enforced: ${names}.${cause === detail ? '' : ` ${cause}`}`),
  ];
}
