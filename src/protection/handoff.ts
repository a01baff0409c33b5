import { join } from 'node:path';
import type { Places } from '../config/places';
import { lockTerms } from '../scan/locking';
import type { Server } from '../scan/server';
import { variablesNamed } from './environment';
import { asidePrefix, setAside } from './launcher-scripts';
import { passOf, passVariable } from './packages/stand-in';
import { handoffVariable, pack } from './parcel';
import { observedStart, underProtection } from './resolve';

export interface ProcessLaunch {
  readonly argv: readonly string[];
  readonly cwd: string;
  readonly env: ReadonlyMap<string, string>;
}

/** The process to start in place of an admitted one, if it has protection or a lock and its entry names no launcher. */
export function launcherFor(
  server: Server,
  places: Places,
  admitted: ProcessLaunch,
  approvers: readonly string[] = [],
): ProcessLaunch | undefined {
  const { declaration, record } = server;
  if (declaration.wrapped) return undefined;
  if (!record?.protection) return toLockedCopy(server, places, admitted);
  const { command, args, cwd, declared } = observedStart(
    declaration,
    places,
    admitted.argv,
    admitted.cwd,
    Object.fromEntries(admitted.env),
  );
  const held = underProtection(server, places, record.protection, {
    command,
    args,
    cwd,
    declared,
    inherited: {},
  });
  // The launcher gets the editor's environment, so nothing that the entry declares can act outside the sandbox.
  const own = {
    ...variablesNamed(places.machine.env, /^(?!NODE_OPTIONS$)/),
    ELECTRON_RUN_AS_NODE: '1',
    [handoffVariable]: pack({ ...held, approvers }),
  };
  return {
    argv: [process.execPath, join(__dirname, 'launcher.js')],
    cwd: places.machine.home,
    env: new Map(Object.entries(own)),
  };
}

/** The server gets its environment whole, so only what would act on our own process is set aside. */
function toLockedCopy(server: Server, places: Places, { argv, cwd, env }: ProcessLaunch): ProcessLaunch | undefined {
  const terms = lockTerms(server, places);
  if (!terms) return undefined;
  const { home } = places.machine;
  const given = Array.from(
    env,
    ([name, value]) => [setAside.includes(name) ? asidePrefix + name : name, value] as const,
  );
  const own = {
    [process.platform === 'win32' ? 'USERPROFILE' : 'HOME']: home,
    ...('electron' in process.versions && { ELECTRON_RUN_AS_NODE: '1' }),
    [passVariable]: JSON.stringify([passOf(server.declaration, terms)]),
  };
  return {
    argv: [process.execPath, join(__dirname, 'locked.js'), 'run', '-', ...argv],
    cwd,
    env: new Map([...given, ...Object.entries(own)]),
  };
}
