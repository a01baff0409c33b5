import { once } from 'node:events';
import { createServer, type AddressInfo } from 'node:net';
import { canonicalPath } from '../../base/files';
import { proxyEnvironment } from '../environment';
import type { CurrentPolicy } from '../network/allowlist';
import { AllowlistProxy } from '../network/proxy';
import type { Notify } from '../notice';
import { spawnInGroup } from '../process/group';
import type { Spawned } from '../process/supervise';
import type { Plan } from './plan';
import { seatbeltProfile } from './seatbelt-profile';
import { seatbeltProgram } from './support';

/** The proxy runs even with no host allowed: it costs no process here, and it sees what was refused. */
export async function spawnInSeatbelt(plan: Plan, notify: Notify, policy: CurrentPolicy): Promise<Spawned> {
  const proxy = new AllowlistProxy(policy, notify);
  const listener = createServer((socket) => proxy.accept(socket));
  await once(listener.listen(0, '127.0.0.1'), 'listening');
  const { port } = listener.address() as AddressInfo;
  const resolved = {
    ...plan,
    cwd: canonicalPath(plan.cwd),
    read: plan.read.map(canonicalPath),
    write: plan.write.map(canonicalPath),
    configs: [...plan.configs, ...plan.configs.map(canonicalPath)],
    hidden: [...plan.hidden, ...plan.hidden.map(canonicalPath)],
  };
  const env = { ...plan.env, ...proxyEnvironment(port), NODE_USE_ENV_PROXY: '1' };
  const spawned = spawnInGroup(seatbeltProgram, ['-p', seatbeltProfile(resolved, port), ...plan.argv], plan.cwd, env);
  return {
    ...spawned,
    dispose() {
      spawned.dispose();
      listener.close();
      proxy.close();
    },
  };
}
