import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Writable } from 'node:stream';
import { digest } from '../../base/digest';
import { UserError } from '../../base/errors';
import { withLock } from '../../base/lock';
import { visibleCommand } from '../../base/visible';
import { readLaunch } from '../../config/launch';
import { harmlessLaunch } from '../../launch/harmless';
import { serverEnvironment } from '../environment';
import { anyHost, isLocalhost } from '../network/allowlist';
import { supervise } from '../process/supervise';
import { spawnConfined } from '../sandbox/confine';
import { privateFolder, type Plan } from '../sandbox/plan';
import { serversFolder, type LocalStart, type ProtectedServer } from '../server';
import type { PackageContext, PackageRun, Step } from './manager';
import { npxRun } from './npx';
import { uvxRun } from './uvx';

const downloadMemoryMb = 4096;
const downloadMinutes = 10;

/** For a server that a package runner starts: fetches its package if need be, and has the plan run it offline. */
export async function withPackages(server: ProtectedServer<LocalStart>, plan: Plan, log: Writable): Promise<Plan> {
  const { machine, start } = server;
  const folder = join(dirname(privateFolder(server, 'home')), 'packages');
  const env = { ...start.inherited, ...start.declared };
  const scratch = `${folder}-download`;
  const context: PackageContext = { argv: plan.argv, cwd: plan.cwd, home: machine.home, env, folder, scratch };
  const run = npxRun(context) ?? uvxRun(context);
  if (!run) return plan;

  // The stamp is out of the server's reach, so the server cannot bring about a download.
  const stamp = join(stampsFolder(server), digest(run.wanted));
  const download = async (): Promise<void> => {
    if (existsSync(stamp)) return;
    // Nothing that the server left behind may run while there is a network.
    for (const stale of [stampsFolder(server), folder, scratch]) {
      rmSync(stale, { recursive: true, force: true });
      mkdirSync(stale, { mode: 0o700 });
    }
    try {
      await run.download((step) => runStep(server, downloadPlan(server, plan, context, run, step), log));
    } finally {
      rmSync(scratch, { recursive: true, force: true });
    }
    writeFileSync(stamp, '');
  };
  if (!existsSync(stamp)) await withLock(serversFolder(machine, server.id, 'lock'), download);
  return { ...plan, env: { ...plan.env, ...run.offlineEnv }, write: [...plan.write, folder] };
}

/** Makes the next start fetch the package again. */
export function forgetPackages(server: Pick<ProtectedServer, 'machine' | 'id'>): void {
  rmSync(stampsFolder(server), { recursive: true, force: true });
}

function stampsFolder({ machine, id }: Pick<ProtectedServer, 'machine' | 'id'>): string {
  return serversFolder(machine, id, 'fetched');
}

/** A download reaches any public host, but has none of the server's variables, home or granted paths. */
function downloadPlan(
  server: ProtectedServer<LocalStart>,
  plan: Plan,
  { folder, scratch }: PackageContext,
  run: PackageRun,
  step: Step,
): Plan {
  const urls = [run.settings(), ...run.wanted].join('\n').match(/https?:\/\/[^\s"']+/g) ?? [];
  const hasLocalRegistry = urls.some((url) => isLocalhost(URL.parse(url)?.hostname ?? ''));
  const base = serverEnvironment(
    { ...server.start, declared: {} },
    { PATH: plan.env.PATH, HOME: scratch, TMPDIR: scratch },
  );
  return {
    ...plan,
    argv: step.argv,
    cwd: scratch,
    env: { ...base, ...step.env },
    network: { allowedHosts: [anyHost], allowLocalhost: hasLocalRegistry },
    read: plan.runtime,
    write: [folder, scratch],
  };
}

async function runStep({ machine }: ProtectedServer, plan: Plan, log: Writable): Promise<void> {
  const notify = ({ message }: { message: string }): void => void log.write(`${message}\n`);
  const step = supervise(await spawnConfined(machine, plan, notify), downloadMemoryMb, log, notify);
  step.input.end();
  step.output.pipe(log, { end: false });
  const timer = setTimeout(() => step.stop(`It took more than ${downloadMinutes} minutes.`), downloadMinutes * 60_000);
  const { code } = await step.ended;
  clearTimeout(timer);
  if (code !== 0)
    throw new UserError(
      `The server's package could not be fetched: ${visibleCommand(harmlessLaunch(readLaunch({ command: plan.argv })))} failed.`,
    );
}
