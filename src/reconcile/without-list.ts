// In a client that has no deny list, only an edit of a server's entry can stop it.
import { UserError } from '../base/errors';
import { visible } from '../base/visible';
import { clientLabels, clientsOf } from '../clients';
import type { Client } from '../clients/client';
import type { Declaration, Workspace } from '../config/model';
import type { Decisions } from '../decisions/decisions';
import type { Difference } from '../edits/difference';
import { isDisabledInConfig, setDisabledInConfig } from '../edits/disable';
import { isRewritable, loaderVariableOf } from '../scan/may-start';
import type { Scanner } from '../scan/scanner';
import type { Server } from '../scan/server';
import { reconcileServers } from './reconcile';

function clientsWithoutList(declaration: Declaration): Client[] {
  return clientsOf(declaration).filter(({ denyList }) => !denyList);
}

function isHeldByExec({ terminal }: Client): boolean {
  return terminal?.hold !== undefined;
}

function startsAsWritten(declaration: Declaration): boolean {
  return !declaration.wrapped && !isDisabledInConfig(declaration) && declaration.elsewhere === undefined;
}

/** A remote server's sign-in would not work through the launcher, and a record cannot both follow releases and ask for it. */
function fitsLauncher({ declaration, verdict, record }: Server): boolean {
  const { scope, launch } = declaration;
  const isPlain = launch.transport === 'stdio' && loaderVariableOf(declaration) === undefined;
  const isOwn = scope === 'user' && isRewritable(declaration);
  return isOwn && isPlain && verdict.status !== 'invalid' && record?.locking !== 'follow';
}

/** The user's own servers that nothing decides on at launch yet, not even `exec`. */
export function launcherCandidates(servers: readonly Server[]): Server[] {
  return servers.filter(
    (server) =>
      clientsWithoutList(server.declaration).some((client) => !isHeldByExec(client)) &&
      startsAsWritten(server.declaration) &&
      fitsLauncher(server),
  );
}

/** Such as "Start the servers of Claude Desktop through the launcher". */
export function launcherOffer(candidates: readonly Server[]): { label: string; files: string[] } {
  const clients = new Set(candidates.flatMap(({ declaration }) => clientsWithoutList(declaration).map(({ id }) => id)));
  return {
    label: `Start your servers in ${clientLabels([...clients])} through the launcher`,
    files: [...new Set(candidates.map(({ declaration }) => declaration.file))],
  };
}

/** Approves nothing: the launcher refuses a server until it is approved. Returns the entries that were not rewritten. */
export async function startThroughLauncher(
  servers: readonly Server[],
  decisions: Decisions,
  scanner: Scanner,
  workspace: Workspace,
): Promise<Difference[]> {
  const ids = servers.map(({ declaration }) => declaration.id);
  const differences = await reconcileServers(scanner, workspace, ids, async () => {
    for (const server of servers)
      await decisions.configure(server, () => ({ locking: 'launcher' }), 'starts through the launcher');
  });
  const failed = differences.filter(({ isRepaired }) => !isRepaired);
  for (const server of servers.filter(({ declaration }) => failed.some(({ id }) => id === declaration.id)))
    await decisions.configure(server, () => ({ locking: server.record?.locking }), 'its entry was not rewritten');
  return failed;
}

/** The edit that keeps a denied server from starting. */
export interface StoppingEdit {
  readonly way: 'launcher' | 'mark';
  /** Who would start the server without it. */
  readonly gap: string;
  /** What it does, to which file. Untrusted text in it has been made visible. */
  readonly effect: string;
}

/** Undefined where none is needed, or none can be made. `isGuarded` names the clients that are stopped another way. */
export function stoppingEditFor(
  server: Server,
  isGuarded: (client: Client) => boolean = () => false,
): StoppingEdit | undefined {
  const { declaration } = server;
  const { carrier, scope, file } = declaration;
  const clients = clientsWithoutList(declaration).filter((client) => !isGuarded(client));
  if (clients.length === 0 || !startsAsWritten(declaration) || carrier === 'launch' || scope === 'managed')
    return undefined;
  const unless = clients.every(isHeldByExec) ? ', unless it goes through "mcp-latch exec"' : '';
  const gap = `${clientLabels(clients.map(({ id }) => id))} has no deny list, and can still start it${unless}.`;
  return fitsLauncher(server)
    ? {
        way: 'launcher',
        gap,
        effect: `This edits ${visible(file)} to start it through the launcher, which refuses it until you approve it.`,
      }
    : {
        way: 'mark',
        gap,
        effect: `This edits ${visible(file)}: a mark in front of its command or URL stops it, and every version is denied.`,
      };
}

/** Throws `UserError` if the file was not edited. */
export async function stopInConfig(
  server: Server,
  { way }: Pick<StoppingEdit, 'way'>,
  decisions: Decisions,
  scanner: Scanner,
): Promise<void> {
  const { workspace } = server.request;
  if (way === 'launcher') {
    const [failed] = await startThroughLauncher([server], decisions, scanner, workspace);
    if (failed) throw new UserError(failed.fault ?? `${failed.file} was left as it is.`);
  } else {
    // Otherwise the marked entry would come up for review as a change.
    await decisions.deny(server, { wholeServer: true });
    setDisabledInConfig(server.declaration, workspace.folders, true);
  }
}
