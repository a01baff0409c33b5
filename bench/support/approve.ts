import { Decisions } from '../../src/decisions/decisions';
import { Store } from '../../src/approval/store';
import { Scanner } from '../../src/scan/scanner';
import type { Scratch } from '../../test/support/scratch';

/** Approves the project's servers, or only the last `count`. */
export async function approveServers(scratch: Scratch, count = Infinity) {
  const scanner = new Scanner(scratch.machine, new Store(scratch.machine));
  const servers = scanner.scan({ workspace: scratch.workspace }).servers;
  await new Decisions(scanner, 'benchmark').approve(servers.slice(-count));
  return scanner;
}
