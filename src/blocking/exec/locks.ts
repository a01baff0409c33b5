import { rmSync } from 'node:fs';
import { delimiter } from 'node:path';
import type { Machine } from '../../base/machine';
import { pathVariable } from '../../protection/environment';
import { passOf, writeStandIns, type Pass } from '../../protection/packages/stand-in';
import type { Environment } from '../../protection/server';
import { isFoundOnPath, lockableRequest, lockTerms } from '../../scan/locking';
import type { RunVerdicts } from './invocation';

export interface LockedRun {
  /** Changes to the client's environment. */
  readonly env: Environment;
  readonly cleanUp: () => void;
}

/** Has a client find our scripts in the place of `npx` and its kin, so that approved servers start from their locks. */
export function lockRun({ approved, snapshot: { places } }: RunVerdicts, machine: Machine): LockedRun {
  const runners = new Set<string>();
  const passes = approved.flatMap((server): Pass[] => {
    const { declaration } = server;
    const request = declaration.wrapped ? undefined : lockableRequest(declaration);
    const terms = request && isFoundOnPath(declaration, request) ? lockTerms(server, places, machine) : undefined;
    if (!request || !terms) return [];
    runners.add(request.runner);
    return [passOf(declaration, terms)];
  });
  if (passes.length === 0) return { env: {}, cleanUp: () => undefined };
  const folder = writeStandIns(machine, runners, passes);
  const { env } = places.machine;
  return {
    env: { [pathVariable(env)]: [folder, env[pathVariable(env)]].join(delimiter) },
    cleanUp: () => rmSync(folder, { recursive: true, force: true }),
  };
}
