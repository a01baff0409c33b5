// Records as something other than an approver would put them into a scratch store.
import { readFileSync } from 'node:fs';
import { newPrivateKey, Signer } from '../../src/approval/approvers/keys';
import { emptyRecord } from '../../src/approval/record';
import { Store } from '../../src/approval/store';
import { Decisions } from '../../src/decisions/decisions';
import { Scanner } from '../../src/scan/scanner';
import { assessAll } from './looking';
import type { Scratch } from './scratch';

export const stranger = new Signer(newPrivateKey());

export function serverNamed(scratch: Scratch, name: string) {
  return assessAll(scratch).find(({ declaration }) => declaration.name === name);
}

export function recordFile(scratch: Scratch, name: string) {
  return new Store(scratch.machine).fileOf(serverNamed(scratch, name).declaration.id);
}

export function readRecord(scratch: Scratch, name: string) {
  return JSON.parse(readFileSync(recordFile(scratch, name), 'utf8'));
}

export function writeRecord(scratch: Scratch, name: string, signed: object) {
  scratch.write(recordFile(scratch, name), { version: 1, ...signed });
}

/** Changes a record as its approver, the command line, could. */
export function changeRecord(scratch: Scratch, name: string, fields: object) {
  const scanner = new Scanner(scratch.machine, new Store(scratch.machine));
  return new Decisions(scanner, 'test').configure(serverNamed(scratch, name), () => fields, '');
}

function approving(scratch: Scratch, name: string, by: string) {
  const { declaration, fingerprint, pins } = serverNamed(scratch, name);
  const approval = { fingerprint, by, approvedAt: new Date().toISOString(), fields: [], pins: pins.items };
  return { ...emptyRecord(declaration), approvals: [approval] };
}

/** Each gives the server `name` a record that would approve it, if it were believed. `genuine` is approved already. */
export const badRecords = {
  forged(scratch: Scratch, name: string, genuine: string) {
    const { approver } = readRecord(scratch, genuine);
    writeRecord(scratch, name, { ...stranger.sign('record', approving(scratch, name, approver)), approver });
  },
  edited(scratch: Scratch, name: string, genuine: string) {
    const signed = readRecord(scratch, genuine);
    writeRecord(scratch, name, { ...signed, content: approving(scratch, name, signed.approver) });
  },
  /** The two entries must be the same. */
  transplanted(scratch: Scratch, name: string, genuine: string) {
    writeRecord(scratch, name, readRecord(scratch, genuine));
  },
  foreign(scratch: Scratch, name: string) {
    writeRecord(scratch, name, stranger.sign('record', approving(scratch, name, stranger.key)));
  },
};

/** Adds an approver to the store's list, as any program that can write the user's files could. */
export function listApprover(scratch: Scratch, key: string, kind = 'editor', label = 'Another editor') {
  let approvers = [];
  try {
    ({ approvers } = JSON.parse(readFileSync(scratch.path('~/.mcp-latch/approvers.json'), 'utf8')));
  } catch {
    // Nobody is listed yet.
  }
  scratch.write('~/.mcp-latch/approvers.json', { version: 1, approvers: [...approvers, { label, kind, keys: [key] }] });
}
