// A worktree that the client makes may be of a commit that it has only just fetched, so nothing in it can be checked first.
import { fieldsOf } from '../../approval/fields';
import { significantEntry } from '../../approval/fingerprint';
import type { Json } from '../../base/json';
import type { Machine } from '../../base/machine';
import type { ClientRun } from '../../clients/terminal';
import type { Declaration } from '../../config/model';
import { overrideEntry } from '../../config/wrapper';
import { installLauncher } from '../../protection/installation';
import type { Server } from '../../scan/server';
import type { Invocation } from './invocation';

/** Has the launcher decide on each server again, among that worktree's files. No other is loaded. */
export function argsForWorktree(
  { client, args, makesWorktree }: Invocation,
  run: ClientRun,
  servers: readonly Server[],
  machine: Machine,
): readonly string[] {
  const { worktree, onlyFlagsFlag } = client?.terminal ?? {};
  if (!makesWorktree || !worktree || onlyFlagsFlag === undefined) return args;
  const entryOf = (declaration: Declaration): Json | undefined => {
    const isProtected = servers.some((server) => server.declaration === declaration && server.record?.protection);
    if (declaration.launch.transport === 'stdio' || isProtected) return overrideEntry(machine, declaration.id);

    // The client's own sign-in works only with the entry itself, but a command line is public.
    const isHarmless = fieldsOf(declaration).every(({ value, redacted }) => value === redacted);
    return isHarmless
      ? { type: declaration.entry.type, ...significantEntry(declaration) }
      : overrideEntry(machine, declaration.id);
  };
  if (servers.length > 0) installLauncher(machine);
  return worktree.replace([onlyFlagsFlag, ...args], run, entryOf);
}
