import { discover, type DiscoveryOptions } from '../../../src/scan/discover';
import { Places } from '../../../src/config/places';
import { Reader } from '../../../src/config/reader';
import type { Scratch } from '../../support/scratch';

export const server = { command: 'node', args: ['server.js'] };

export function look(scratch: Scratch, options?: DiscoveryOptions, { machine, workspace } = scratch) {
  return discover(new Places(machine, workspace, new Reader()), options);
}

/** One line for each server, such as `a workspace vscode`. */
export function listed(scratch: Scratch, options?: DiscoveryOptions) {
  return look(scratch, options)
    .declarations.map(({ name, scope, clients, carrier, fault }) =>
      [name, scope, clients.join('+') || 'unread', carrier, fault && 'invalid'].filter(Boolean).join(' '),
    )
    .sort();
}

/** For tests that need what Windows lacks: FIFOs, file modes, signals, `/bin/sh`, or links without a privilege. */
export const itOnPosix = process.platform === 'win32' ? it.skip : it;
