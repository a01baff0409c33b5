import { spawn } from 'node:child_process';
import { statSync } from 'node:fs';
import { join } from 'node:path';
import type { Writable } from 'node:stream';
import { UserError } from '../../base/errors';
import { canonicalPath } from '../../base/files';
import { visible } from '../../base/visible';
import { refusalOfName, type CurrentPolicy } from '../network/allowlist';
import { startNameService } from '../network/name-service';
import type { Notify } from '../notice';
import type { Spawned } from '../process/supervise';
import { Bridge } from './bridge';
import { Mounts } from './mounts';
import type { Plan } from './plan';
import { findBubblewrap, isolationOptions, missingBubblewrap } from './support';

const optionsDescriptor = 3;

export async function spawnInBubblewrap(wanted: Plan, notify: Notify, policy: CurrentPolicy): Promise<Spawned> {
  const bubblewrap = findBubblewrap();
  if (bubblewrap === undefined) throw new UserError(`The server is set to be confined, but ${missingBubblewrap}`);
  // Also with nothing allowed: the proxy sees what is refused, and is there when the user allows it.
  const bridge = new Bridge(wanted, notify, policy);
  const { plan } = bridge;
  const variables = Object.entries(plan.env).flatMap(([name, value]) =>
    value === undefined ? [] : ['--setenv', name, value],
  );
  // A zero byte would end an option early, and let the rest of the value pass for options.
  if ([...variables, ...plan.argv, plan.cwd].some((text) => text.includes('\0')))
    throw new UserError("The server's entry holds a zero byte.");
  const mounts = new Mounts(plan);
  const replacedConfig = watchConfigs(mounts.guardedConfigs);
  const names = await startNameService((host) => {
    const refusal = refusalOfName(policy(), host);
    // Programs look up localhost for many reasons other than to reach the real one.
    if (refusal?.kind === 'host') notify(refusal);
  });
  const nameService = ['--ro-bind', names.socketFile, join(canonicalPath('/var/run'), 'nscd/socket')];
  const options = [
    ...isolationOptions,
    ...['--hostname', 'localhost'],
    ...mounts.options([...nameService, ...bridge.mountOptions]),
    ...variables,
  ];

  // Options go through a pipe, which keeps secrets out of `ps`, and the server's variables away from bubblewrap.
  const child = spawn(bubblewrap, ['--args', String(optionsDescriptor), '--', ...plan.argv], {
    env: {},
    stdio: ['pipe', 'pipe', 'pipe', 'pipe', ...bridge.stdio],
  });
  (child.stdio[optionsDescriptor] as Writable).on('error', () => child.kill()).end(`${options.join('\0')}\0`);
  bridge.attach(child);
  return {
    child,
    isSandboxed: true,
    breach: replacedConfig,
    onStarted: () => names.unlink(),
    dispose() {
      names.close();
      bridge.close();
    },
  };
}

/** When a file is replaced from outside, as an atomic save does, the kernel drops the mount that guarded it. */
function watchConfigs(configs: readonly string[]): () => string | undefined {
  const identityOf = (file: string): number | undefined => statSync(file, { throwIfNoEntry: false })?.ino;
  const identities = configs.map(identityOf);
  return () => {
    const replaced = configs.find((file, index) => identityOf(file) !== identities[index]);
    return (
      replaced && `Stopped the server: ${visible(replaced)} was replaced, and is inside a write path. Start it again.`
    );
  };
}
