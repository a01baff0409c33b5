// A process that carries out the steps that it reads from its input, and prints a dot after each.
import fs from 'node:fs';
import { Approvers } from '../../../src/approval/approvers/approvers';
import { CommandLineIdentity } from '../../../src/approval/approvers/identity';
import { newPrivateKey, Signer } from '../../../src/approval/approvers/keys';
import { Decisions } from '../../../src/decisions/decisions';
import { Store } from '../../../src/approval/store';
import { Scanner } from '../../../src/scan/scanner';
import { thisMachine } from '../../../src/base/machine';
import { editConfig } from '../../../src/edits/config';
import { reconcile } from '../../../src/reconcile/reconcile';
import { undoLists } from '../../../src/blocking/deny-lists/sync';
import { dieAt } from '../../support/die-at.cjs';

export interface Step {
  readonly action: 'approve' | 'dismiss' | 'edit' | 'sync' | 'undo';
  readonly name?: string;
  readonly text?: string;
  readonly folder?: string;
}

export interface Job {
  readonly steps: readonly Step[];
  /** Send itself SIGKILL at this call that changes the disk. Unlike a timer, a count gives the same point each run. */
  readonly killAt?: number;
  /** Sign as an editor with a key of its own, and not as the command line. */
  readonly asEditor?: boolean;
}

const { writeSync } = fs;

function editorIdentity() {
  const signer = new Signer(newPrivateKey());
  const [key, pairingAdvice] = [() => signer.key, () => ''];
  return { kind: 'editor', label: 'Editor', key, pairingAdvice, signer: async () => signer } as const;
}

async function work({ steps, killAt, asEditor }: Job) {
  const machine = thisMachine();
  const scanner = new Scanner(machine, new Store(machine));
  const identity = asEditor ? editorIdentity() : new CommandLineIdentity(machine);
  const decisions = new Decisions(scanner, 'writer', new Approvers(scanner.store, identity));
  if (killAt) dieAt(killAt);

  for (const { action, name, text, folder = process.cwd() } of steps) {
    const workspace = { folders: [folder] };
    const server = () => {
      const snapshot = scanner.scan({ workspace });
      return snapshot.assess(snapshot.declarations.find((declaration) => declaration.name === name));
    };
    const actions = {
      approve: () => decisions.approve([server()]),
      dismiss: () => decisions.dismiss(server(), { rule: 'shell-command', message: text }, 'known'),
      edit: () =>
        editConfig({ file: `${folder}/.mcp.json` }, (draft) => draft.set(['mcpServers', name, 'args'], [text])),
      sync: () => reconcile(scanner, { workspace, lists: () => ({ files: 'keep' }) }),
      undo: () => undoLists(machine),
    };
    await actions[action]();
    writeSync(1, '.');
  }
}

writeSync(1, 'ready');
let input = '';
process.stdin.on('data', (chunk) => (input += chunk)).on('end', () => work(JSON.parse(input)));
