// How an unprotected server reaches its locked copy: the gate, or a script on a client's PATH, starts `locked.js`.
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { digest } from '../../base/digest';
import { hasEnded, ownName } from '../../base/leftovers';
import { storePath, type Machine } from '../../base/machine';
import type { Declaration } from '../../config/model';
import type { PackageRequest } from '../../launch/package-request';
import { redactText } from '../../launch/secrets';
import { namesIn } from '../../locking/copies';
import type { LockTerms } from '../../scan/locking';
import { batchLauncher, posixLauncher } from '../launcher-scripts';
import type { Environment } from '../server';

export const passesFile = 'servers.json';
/** Where the gate puts its one pass. */
export const passVariable = 'MCP_LATCH_PASS';

/** An approved server that may use its locked copy. It holds only digests of the entry, which may have secrets. */
export interface Pass {
  readonly id: string;
  readonly name: string;
  readonly file: string;
  readonly terms: LockTerms;
  /** One for each argument. Null for one that the client fills in. Unset where the gate has matched the launch. */
  readonly args?: readonly (string | null)[];
  /** One for each variable that the entry gives a fixed value. */
  readonly env?: readonly string[];
}

export function passOf({ id, name, file }: Declaration, terms: LockTerms): Pass {
  return { id, name: redactText(name), file, terms };
}

/** Of servers that differ only in their variables, the one that has most of these. */
export function passFor(passes: readonly Pass[], request: PackageRequest, env: Environment): Pass | undefined {
  const fits = ({ terms, args }: Pass): boolean =>
    terms.request === request.key &&
    (!args ||
      (args.length === request.args.length &&
        args.every((one, at) => one === null || one === digest(request.args[at]))));
  const present = new Set(Object.entries(env).map(digest));
  const likeness = (pass: Pass): number => (pass.env ?? []).reduce((sum, one) => sum + (present.has(one) ? 1 : -1), 0);
  return passes.filter(fits).sort((first, second) => likeness(second) - likeness(first))[0];
}

/** Makes a folder for `PATH`, with a script in the place of each runner. It lies where the launcher's scripts expect to. */
export function writeStandIns(machine: Machine, runners: ReadonlySet<string>, passes: readonly Pass[]): string {
  for (const name of namesIn(storePath(machine))) {
    const pid = /^run-(\d+)_/.exec(name)?.[1];
    if (pid && hasEnded(Number(pid))) rmSync(storePath(machine, name), { recursive: true, force: true });
  }
  const folder = storePath(machine, `run-${ownName().slice(0, 16)}`);
  mkdirSync(folder, { mode: 0o700 });
  writeFileSync(join(folder, passesFile), JSON.stringify(passes));
  const runtime = { node: process.execPath, isElectron: 'electron' in process.versions };
  const installation = { home: machine.home, cli: join(__dirname, 'locked.js'), runtime };
  for (const runner of runners) {
    const standIn = { ...installation, standsInFor: { runner, folder } };
    if (machine.platform === 'win32') writeFileSync(join(folder, `${runner}.cmd`), batchLauncher(standIn));
    else writeFileSync(join(folder, runner), posixLauncher(standIn), { mode: 0o700 });
  }
  return folder;
}
