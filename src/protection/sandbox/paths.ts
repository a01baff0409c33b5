import { constants, existsSync, lstatSync, readlinkSync, statSync } from 'node:fs';
import { delimiter, join, resolve, sep } from 'node:path';
import { mayAccess } from '../../base/files';

export interface Link {
  readonly path: string;
  readonly target: string;
}

/** Every link that is crossed on the way to `path`. */
export function linksAlong(path: string): Link[] {
  if (!existsSync(path)) return [];
  const links: Link[] = [];
  const steps = path.split(sep);
  let folder: string = sep;
  for (let step = steps.shift(); step !== undefined; step = steps.shift()) {
    const next = join(folder, step);
    if (!lstatSync(next).isSymbolicLink()) folder = next;
    else {
      const target = readlinkSync(next);
      links.push({ path: next, target });
      steps.unshift(...target.split(sep));
      if (target.startsWith(sep)) folder = sep;
    }
  }
  return links;
}

/** The file that a shell would run for `command`. */
export function findProgram(command: string, searchPath: string, cwd: string): string | undefined {
  const folders = command.includes(sep) ? [cwd] : searchPath.split(delimiter);
  return folders.map((folder) => resolve(cwd, folder, command)).find(isProgram);
}

function isProgram(file: string): boolean {
  return mayAccess(file, constants.X_OK) && statSync(file).isFile();
}
