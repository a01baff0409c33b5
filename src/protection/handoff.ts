import { join } from 'node:path';
import type { Places } from '../config/places';
import type { Server } from '../scan/server';
import { variablesNamed } from './environment';
import { handoffVariable, pack } from './parcel';
import { observedStart, underProtection } from './resolve';

export interface ProcessLaunch {
  readonly argv: readonly string[];
  readonly cwd: string;
  readonly env: ReadonlyMap<string, string>;
}

/**
 * The process to start in place of an admitted one. Undefined if that may start as it is: the server has no
 * protection, or its entry already goes through the launcher.
 */
export function launcherFor(
  { declaration, record }: Server,
  places: Places,
  admitted: ProcessLaunch,
): ProcessLaunch | undefined {
  if (!record?.protection || declaration.wrapped) return undefined;
  const { command, args, cwd, declared } = observedStart(
    declaration,
    places,
    admitted.argv,
    admitted.cwd,
    Object.fromEntries(admitted.env),
  );
  const server = underProtection(declaration, places, record.protection, {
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
    [handoffVariable]: pack(server),
  };
  return {
    argv: [process.execPath, join(__dirname, 'launcher.js')],
    cwd: places.machine.home,
    env: new Map(Object.entries(own)),
  };
}
