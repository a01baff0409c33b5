import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { recordEvent } from '../../approval/history';
import type { Store } from '../../approval/store';
import type { Json } from '../../base/json';
import { CannotHold, type ClientRun } from '../../clients/terminal';
import type { Declaration } from '../../config/model';
import type { Server } from '../../scan/server';
import { ApprovedLaunches, denyingMatcher } from '../matcher';
import type { Invocation, RunVerdicts } from './invocation';
import { argsForWorktree } from './new-worktree';

export interface HeldRun {
  /** The client's arguments, with which it starts only what it may. */
  readonly args: readonly string[];
  /** To call when the client has ended. */
  readonly cleanUp: () => void;
}

/** Turns the blocked servers off for one run of a client. Throws `CannotHold`. */
export function holdRun(invocation: Invocation, load: RunVerdicts, store: Store): HeldRun {
  const { client } = invocation;
  const args = argsForWorktree(invocation, runOf({ ...load, approved: load.deferred }), load.deferred, store.machine);
  const run = runOf(load);
  const { blocked } = run;
  if (blocked.length === 0) return { args, cleanUp: () => undefined };
  if (!client?.terminal?.hold)
    throw new CannotHold(blocked, 'no way is known to turn off one of its servers. Approve or remove each');

  let folder: string | undefined;
  const temporaryFile = (content: string): string => {
    folder = mkdtempSync(join(tmpdir(), 'mcp-latch-'));
    writeFileSync(join(folder, 'settings.json'), content, { mode: 0o600 });
    return join(folder, 'settings.json');
  };
  const cleanUp = (): void => {
    if (folder !== undefined) rmSync(folder, { recursive: true, force: true });
  };
  const launches = new ApprovedLaunches(store);
  const launchEntry = (declaration: Declaration): Json | undefined => denyingMatcher(declaration, launches);
  return { args: client.terminal.hold({ ...run, args, launchEntry, temporaryFile }), cleanUp };
}

export function runOf({ snapshot, blocked, approved }: RunVerdicts): ClientRun {
  const declarationOf = ({ declaration }: Server): Declaration => declaration;
  const { places, discovery } = snapshot;
  return { places, files: discovery.files, blocked: blocked.map(declarationOf), approved: approved.map(declarationOf) };
}

export function recordBlocks({ blocked, whyHeld }: RunVerdicts, { machine }: Store, by: string): void {
  for (const server of blocked) {
    const { declaration, fingerprint } = server;
    recordEvent(machine, declaration, { kind: 'blocked', fingerprint, by, detail: whyHeld(server) });
  }
}
