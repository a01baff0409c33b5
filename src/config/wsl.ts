import { posix } from 'node:path';
import type { Machine } from '../base/machine';
import { Places } from './places';

function isWsl({ platform, env }: Machine): boolean {
  return platform === 'linux' && !!(env.WSL_DISTRO_NAME ?? env.WSL_INTEROP);
}

/** Linux hears nothing of what Windows programs write to such a drive. */
export function isWindowsDrive(machine: Machine, folder: string): boolean {
  return isWsl(machine) && /^\/mnt\/[a-z](\/|$)/.test(folder);
}

/** Under WSL, the Windows user's folders as they are mounted here. */
export function windowsSide({ machine, reader }: Places): Places | undefined {
  const { env, name } = machine;
  if (!isWsl(machine)) return undefined;
  // WSL appends the Windows PATH, which has entries inside the user's profile. Asking Windows would mean running it.
  const onPath = (env.PATH ?? '')
    .split(':')
    .map((entry) => /^(\/.*\/[a-z]\/Users\/[^/]+)\/AppData\//i.exec(entry)?.[1]);
  const candidates = [env.USERPROFILE, ...onPath, `/mnt/c/Users/${posix.basename(machine.home)}`];
  const home = candidates.find((folder) => folder?.startsWith('/') && reader.isFolder(posix.join(folder, 'AppData')));
  if (home === undefined) return undefined;
  return new Places({ platform: 'win32', home, env: {}, name }, { folders: [] }, reader, { paths: posix });
}
