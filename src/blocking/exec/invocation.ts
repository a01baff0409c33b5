import { basename, resolve } from 'node:path';
import { clients } from '../../clients';
import type { Client } from '../../clients/client';
import { hasFlag, valuesOf } from '../../clients/flags';
import { FileDeclarations } from '../../config/declarations';
import { parseDocument } from '../../config/formats';
import type { Problem } from '../../config/model';
import { Places } from '../../config/places';
import { isRewritable, whyHeld } from '../../scan/may-start';
import type { Scanner } from '../../scan/scanner';
import type { Server } from '../../scan/server';
import type { Snapshot } from '../../scan/snapshot';

const informational = ['--version', '-v', '-V', '--help', '-h'];

/** What one run of a client would load. */
export interface RunVerdicts {
  readonly snapshot: Snapshot;
  readonly servers: readonly Server[];
  /** Those of `servers` that this run may not start, and those that it may. */
  readonly blocked: readonly Server[];
  readonly approved: readonly Server[];
  /** Those of `approved` that we hand to the client ourselves, since they will start in a worktree that it makes. */
  readonly deferred: readonly Server[];
  /** Those of `servers` that only a flag brings. */
  readonly ofFlags: readonly Server[];
  readonly problems: readonly Problem[];
  /** Why this run may not start a server, if it may not. */
  readonly whyHeld: (server: Server) => string | undefined;
}

/** A command line that is about to be run. A program that we do not know may read any client's config. */
export class Invocation {
  readonly client: Client | undefined;

  constructor(
    readonly program: string,
    readonly args: readonly string[],
    private readonly cwd = process.cwd(),
  ) {
    const name = basename(program).replace(/\.(exe|cmd|bat|js)$/i, '');
    this.client = clients.find(({ terminal }) => terminal?.programs.includes(name));
  }

  get label(): string {
    return this.client?.label ?? this.program;
  }

  get startsNoServer(): boolean {
    const { client, args } = this;
    if (!client) return false;
    if (args.length === 1 && informational.includes(args[0] ?? '')) return true;
    return (
      client.terminal?.harmless?.some((command) => command.split(' ').every((word, index) => word === args[index])) ??
      false
    );
  }

  get folder(): string {
    return resolve(this.cwd, valuesOf(this.args, this.client?.terminal?.folderFlags ?? []).at(-1) ?? '.');
  }

  get unseenFlag(): string | undefined {
    return this.client?.terminal?.unseenFlags?.find((flag) => hasFlag(this.args, flag));
  }

  /** Whether its servers will start among files that do not exist yet. */
  get makesWorktree(): boolean {
    return this.client?.terminal?.worktree?.flags.some((flag) => hasFlag(this.args, flag)) ?? false;
  }

  load(scanner: Scanner, folders: readonly string[] = [this.folder]): RunVerdicts {
    const { client, args } = this;
    const workspace = { folders };
    const places = new Places(scanner.machine, workspace);
    const sources = client?.terminal?.sources?.(args, places) ?? [];
    const readings = sources.map((source) => ({ client: client?.id, source }));
    const inline = readings.flatMap((reading) => {
      const { source } = reading;
      if (source.text === undefined) return [];
      return [new FileDeclarations(places.machine, source, parseDocument('inline.json', source.text), [reading])];
    });
    const snapshot = scanner.scan({
      workspace,
      readBy: client && [client.id],
      readings: readings.filter(({ source }) => source.text === undefined),
      unlisted: inline.flatMap(({ declarations }) => declarations),
    });

    const named = new Set(sources.map(({ file }) => file));
    const onlyFlags = client?.terminal?.onlyFlagsFlag !== undefined && hasFlag(args, client.terminal.onlyFlagsFlag);
    const isLoaded = ({ file }: { file: string }): boolean => !onlyFlags || named.has(file);
    const servers = snapshot.servers.filter(({ declaration }) => {
      const { clients, elsewhere, carrier, scope } = declaration;
      const isRead = (client ? clients.includes(client.id) : clients.length > 0) && elsewhere === undefined;
      // An agent's, a plugin's or an administrator's servers are not known to be left out with the others.
      return isRead && (isLoaded(declaration) || carrier !== undefined || scope === 'managed');
    });
    const problems = [
      ...snapshot.problemsOf(servers).filter((problem) => isLoaded(problem) || !problem.file.endsWith('.mcp.json')),
      ...places.problems,
      ...inline.flatMap((found) => found.problems),
      // An invalid entry is blocked like any other that is not approved.
    ].filter(({ isOfEntry }) => !isOfEntry);
    const ofFlags = servers.filter(({ declaration }) => named.has(declaration.file));
    // The user's entry that sends a client through the launcher loses to a flag's, and a flag can leave it out.
    const dropsLocal = client?.terminal?.dropsOverrides?.(args) === true;
    const { makesWorktree } = this;
    const isPlain = (server: Server): boolean => isRewritable(server.declaration) && !ofFlags.includes(server);
    const canDefer = (server: Server): boolean => isPlain(server) && server.declaration.launch.transport === 'stdio';
    const whyHeldHere = (server: Server): string | undefined => {
      if (makesWorktree && server.verdict.status === 'approved' && !canDefer(server) && runsProjectCode(server))
        return 'the code that it would run in the new worktree cannot be checked first';
      const isPassedOver = dropsLocal || named.has(server.declaration.file);
      const asRun = isPassedOver
        ? { ...server, declaration: { ...server.declaration, overrideId: undefined } }
        : server;
      return (client ? [client.id] : server.declaration.clients).map((id) => whyHeld(asRun, id)).find(Boolean);
    };
    const blocked = servers.filter((server) => whyHeldHere(server) !== undefined);
    const approved = servers.filter((server) => whyHeldHere(server) === undefined);
    const isShadowed = ({ declaration }: Server): boolean =>
      ofFlags.some((other) => other.declaration.name === declaration.name);
    const deferred = makesWorktree ? approved.filter((server) => isPlain(server) && !isShadowed(server)) : [];
    return { snapshot, servers, blocked, approved, deferred, ofFlags, problems, whyHeld: whyHeldHere };
  }
}

function runsProjectCode({ pins }: Server): boolean {
  return pins.items.some(({ kind, loadsCode }) => kind === 'script' || loadsCode);
}
