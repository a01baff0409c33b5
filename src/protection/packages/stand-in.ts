// How an unprotected server reaches its locked copy: the gate, or a script on a client's PATH, starts `locked.js`.
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { listFolder } from '../../base/files';
import { digest } from '../../base/digest';
import { hasEnded, ownName } from '../../base/leftovers';
import { storePath, type Machine } from '../../base/machine';
import type { Declaration } from '../../config/model';
import { redactText } from '../../launch/secrets';
import type { LockTerms } from '../../scan/locking';
import { batchLauncher, posixLauncher } from '../launcher-scripts';
import type { LocalStart } from '../server';
import { requestOf } from './locked';

export const passesFile = 'servers.json';
/** Where the gate puts its one pass. */
export const passVariable = 'MCP_LATCH_PASS';

/** An approved server that may use its locked copy. It holds only digests of the entry, which may have secrets. */
export interface Pass {
  readonly id: string;
  readonly name: string;
  readonly file: string;
  readonly terms: LockTerms;
  /** Tell it from other servers of the same package. */
  readonly traits: readonly string[];
}

export function passOf({ id, name, file, launch }: Declaration, terms: LockTerms): Pass {
  return { id, name: redactText(name), file, terms, traits: traitsOf(launch.args, [...launch.env]) };
}

/** Of the servers that ask for this package, the one whose entry is most like the launch. */
export function passFor(passes: readonly Pass[], start: LocalStart): Pass | undefined {
  const key = requestOf(start)?.key;
  const present = new Set(traitsOf(start.args, Object.entries(start.inherited)));
  const count = (pass: Pass, isPresent: boolean): number =>
    pass.traits.filter((one) => present.has(one) === isPresent).length;
  return passes
    .filter(({ terms }) => terms.request === key)
    .sort((first, second) => count(second, true) - count(first, true) || count(first, false) - count(second, false))[0];
}

function traitsOf(args: readonly string[], variables: readonly unknown[]): string[] {
  return [...args, ...variables].map(digest);
}

/** Makes a folder for `PATH`, with a script in the place of each runner. It lies where the launcher's scripts expect to. */
export function writeStandIns(machine: Machine, runners: ReadonlySet<string>, passes: readonly Pass[]): string {
  for (const name of listFolder(storePath(machine))) {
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
