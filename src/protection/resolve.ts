import { isAbsolute } from 'node:path';
import { pathsMeantBy } from '../approval/pins/working-folders';
import type { Protection } from '../approval/protection';
import { UserError } from '../base/errors';
import { canonicalPath } from '../base/files';
import { isArray } from '../base/json';
import { visible } from '../base/visible';
import { readEnvFile } from '../config/formats/env';
import type { Declaration } from '../config/model';
import type { Places } from '../config/places';
import type { Reference } from '../config/variables';
import { foldersOf } from '../config/workspace';
import { sharedDialect } from '../launch/dialect';
import { Resolver } from '../launch/resolver';
import { lockTerms } from '../scan/locking';
import type { Server } from '../scan/server';
import type { Environment, LocalStart, ProtectedServer, RemoteStart } from './server';

/** Gives the value of a reference that only the client knows, such as `${input:token}`. */
export type Ask = (reference: Reference) => string | undefined;

/** Throws unless the one decision says that the server may start. */
export function requireApproved({ declaration, verdict }: Server): void {
  if (verdict.status !== 'approved') {
    throw new UserError(
      `"${visible(declaration.name)}" may not start, because ${verdict.reason}. Run "mcp-latch review".`,
    );
  }
}

/** An approved, protected server, ready to start as its client would start it. Throws `UserError` for any other. */
export function protectedServer(server: Server, places: Places): ProtectedServer {
  requireApproved(server);
  const protection = server.record?.protection;
  if (!protection) throw new UserError(`"${visible(server.declaration.name)}" is not protected.`);
  return underProtection(server, places, protection, resolveStart(server.declaration, places));
}

export function underProtection(
  server: Server,
  places: Places,
  protection: Protection,
  start: ProtectedServer['start'],
): ProtectedServer {
  const { id, name, file, scope, launch } = server.declaration;
  const { machine, folders } = places;
  const terms = lockTerms({ ...server, record: server.record && { ...server.record, protection } }, places);
  // A client starts the launcher in the entry's `cwd`, which then looks like an open folder.
  const ownFolder = scope === 'user' && launch.cwd !== undefined && isAbsolute(launch.cwd) && canonicalPath(launch.cwd);
  return {
    machine,
    folders: folders.filter((folder) => folder !== ownFolder),
    id,
    name,
    file,
    protection,
    terms,
    start,
  };
}

/** Fills in an entry's references the way its clients do. */
export function resolveStart(declaration: Declaration, places: Places, ask?: Ask): LocalStart | RemoteStart {
  const { env } = places.machine;
  const resolver = new Resolver(declaration, places, {
    dialect: sharedDialect(declaration),
    folder: foldersOf(declaration, places)[0],
    ask: (reference) => ask?.(reference) ?? onlyItsClientKnows(declaration, reference),
  });
  if (declaration.launch.transport !== 'stdio')
    return { url: resolver.url() ?? '', headers: Object.fromEntries(resolver.headers()) };
  const [command = '', ...args] = resolver.argv() ?? [];
  const declared = { ...passedThrough(declaration, env), ...Object.fromEntries(resolver.env()) };
  return { command, args, cwd: resolver.cwd(), inherited: env, declared };
}

function onlyItsClientKnows(declaration: Declaration, { syntax, name }: Reference): never {
  throw new UserError(
    `"${visible(declaration.name)}" uses the ${syntax} variable "${visible(name)}", whose value only its client knows.`,
  );
}

/** The start of a server whose client has filled in the entry. Only the variables that it declares count as declared. */
export function observedStart(
  declaration: Declaration,
  places: Places,
  [command = '', ...args]: readonly string[],
  cwd: string,
  env: Environment,
): LocalStart {
  const { launch } = declaration;
  const envFiles = launch.envFile === undefined ? [] : pathsMeantBy(launch.envFile, declaration, places);
  const names = [...launch.env.keys(), ...envFiles.flatMap((file) => [...readEnvFile(file, places).keys()])];
  const declared = {
    ...passedThrough(declaration, env),
    ...Object.fromEntries(names.map((name) => [name, env[name]])),
  };
  return { command, args, cwd, inherited: env, declared };
}

/** Codex names, in `env_vars`, those of its own variables that the server gets. */
function passedThrough({ entry }: Declaration, env: Environment): Environment {
  const names = isArray(entry.env_vars) ? entry.env_vars.filter((name) => typeof name === 'string') : [];
  return Object.fromEntries(names.map((name) => [name, env[name]]));
}
