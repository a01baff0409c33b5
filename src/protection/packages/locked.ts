import { delimiter, dirname, isAbsolute } from 'node:path';
import { packageRequest, type PackageRequest } from '../../launch/package-request';
import { Locker, type LockedStart } from '../../locking/locker';
import type { Step } from '../../locking/managers/manager';
import { removeUnusedCopies } from '../../locking/sweep';
import { pathVariable } from '../environment';
import { spawnInGroup } from '../process/group';
import type { Environment, LocalStart, ProtectedServer } from '../server';
import { runStep, type SpawnStep, type Watching } from './steps';

/** Lets the server answer its client first. */
const lookAfterMs = 2000;

export type PackagedServer = Pick<ProtectedServer<LocalStart>, 'machine' | 'id' | 'terms' | 'start'>;

export function requestOf({ command, args, inherited, declared }: LocalStart): PackageRequest | undefined {
  return packageRequest([command, ...args], { ...inherited, ...declared });
}

/** Unless `spawn` says otherwise, the package manager runs as the runner would have: in the server's folder and environment. */
export function lockerOf(
  server: PackagedServer,
  request: PackageRequest,
  watching: Watching,
  spawn?: SpawnStep,
): Locker {
  const { machine, id, terms, start } = server;
  const { cwd } = start;
  const env = { ...start.inherited, ...start.declared };
  const plainly: SpawnStep = ({ argv: [command = '', ...args] }) => spawnInGroup(command, args, cwd, env);
  const run = (step: Step): Promise<string> => runStep(step, spawn ?? plainly, watching);
  return new Locker(machine, id, terms, { request, cwd, home: machine.home, env, ended: watching.signal, run });
}

/** The start of the locked copy in place of the runner. Any other is returned as it is. */
export async function lockedStart(server: PackagedServer, watching: Required<Watching>): Promise<LocalStart> {
  const { start, terms } = server;
  const request = requestOf(start);
  if (!request || request.key !== terms?.request) return start;
  const locked = await lockerOf(server, request, watching).start();
  lookLater(server, lockerOf(server, request, { signal: watching.signal }));
  const [command = '', ...args] = locked.argv;
  const env = environmentFor(locked, request, { ...start.inherited, ...start.declared });
  return { ...start, command, args, declared: { ...start.declared, ...env } };
}

/** What a runner adds. */
export function environmentFor(
  { bin }: LockedStart,
  { runner, options }: PackageRequest,
  env: Environment,
): Environment {
  const name = pathVariable(env);
  const folders = [bin, env[name], isAbsolute(runner) && dirname(runner)].filter(Boolean);
  const nodeOptions = options.find(({ flag }) => flag === '--node-options')?.value.text;
  return { [name]: folders.join(delimiter), ...(nodeOptions !== undefined && { NODE_OPTIONS: nodeOptions }) };
}

export function lookLater({ machine }: PackagedServer, locker: Locker): void {
  if (!locker.isLookDue) return;
  // The server runs on whatever becomes of this, and the user can ask again.
  const look = (): unknown => Promise.allSettled([locker.look({ ifDue: true }), removeUnusedCopies(machine)]);
  setTimeout(look, lookAfterMs).unref();
}
