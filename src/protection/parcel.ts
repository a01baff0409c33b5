import { hash } from 'node:crypto';
import { megabyte, readText } from '../base/files';
import { storePath, type Machine } from '../base/machine';
import { writePrivateFile } from '../base/private-file';
import type { Protection } from '../approval/protection';
import type { ProtectedServer } from './server';

export const handoffVariable = 'MCP_LATCH_HANDOFF';
/** With this alone, `run` makes the trial start of the server in that variable. */
export const trialFlag = '--trial';

/** Pinned tools can outgrow a variable, so the protection goes in a file, and only its digest goes with the rest. */
type Parcel = Omit<ProtectedServer, 'machine' | 'protection'> & { readonly digest: string };

/** How the editor's gate, or a trial start, tells the launcher of a server that it has just admitted. */
export function pack({ machine, protection, ...rest }: ProtectedServer): string {
  const [file, text] = [protectionFile(machine, rest.id), JSON.stringify(protection)];
  if (readText(file, maxBytes) !== text) writePrivateFile(file, text);
  return JSON.stringify({ ...rest, digest: hash('sha256', text) } satisfies Parcel);
}

export function unpack(machine: Machine): ProtectedServer {
  const { digest, ...rest } = JSON.parse(machine.env[handoffVariable] ?? '') as Parcel;
  const text = readText(protectionFile(machine, rest.id), maxBytes) ?? '';
  if (hash('sha256', text) !== digest)
    throw new Error("The server's protection changed as it started. Start it again.");
  return {
    ...rest,
    machine,
    protection: JSON.parse(text) as Protection,
    start: { ...rest.start, inherited: machine.env },
  };
}

const maxBytes = 64 * megabyte;

function protectionFile(machine: Machine, id: string): string {
  return storePath(machine, 'handoff', `${id}.json`);
}
