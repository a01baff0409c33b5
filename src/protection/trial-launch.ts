import type { Writable } from 'node:stream';
import { installLauncher } from './installation';
import { handoffVariable, pack, trialFlag } from './parcel';
import { spawnInGroup } from './process/group';
import { supervise } from './process/supervise';
import type { Upstream } from './relay/upstream';
import type { ProtectedServer } from './server';

/** Starts a server through the installed launcher, as a client will, so that a launcher that cannot work is found out. */
export function startInLauncher(server: ProtectedServer, log: Writable): Upstream {
  const { machine, start } = server;
  // The launcher inherits that environment itself.
  const parcel = pack({ ...server, start: { ...start, inherited: {} } });
  const env = { ...('url' in start ? machine.env : start.inherited), [handoffVariable]: parcel };
  const launcher = spawnInGroup(installLauncher(machine), ['run', trialFlag], machine.home, env);
  return supervise(launcher, Infinity, log, () => undefined);
}
