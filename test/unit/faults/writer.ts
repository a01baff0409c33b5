// A process that carries out the steps that it reads from its input, and prints a dot after each.
import fs from 'node:fs';
import { Approvers } from '../../../src/approval/approvers/approvers';
import { CommandLineIdentity } from '../../../src/approval/approvers/identity';
import { newPrivateKey, Signer } from '../../../src/approval/approvers/keys';
import { Decisions } from '../../../src/approval/decisions';
import { Store } from '../../../src/approval/store';
import { Surveyor } from '../../../src/approval/survey';
import { thisMachine } from '../../../src/base/machine';
import { editConfig } from '../../../src/enforcement/config-edit';
import { reconcile } from '../../../src/enforcement/reconcile';
import { undoLists } from '../../../src/enforcement/sync';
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
  const surveyor = new Surveyor(machine, new Store(machine));
  const identity = asEditor ? editorIdentity() : new CommandLineIdentity(machine);
  const decisions = new Decisions(surveyor, 'writer', new Approvers(surveyor.store, identity));
  if (killAt) dieAt(killAt);

  for (const { action, name, text, folder = process.cwd() } of steps) {
    const workspace = { folders: [folder] };
    const server = () => {
      const survey = surveyor.survey({ workspace });
      return survey.assess(survey.declarations.find((declaration) => declaration.name === name));
    };
    const actions = {
      approve: () => decisions.approve([server()]),
      dismiss: () => decisions.dismiss(server(), { rule: 'shell-command', message: text }, 'known'),
      edit: () =>
        editConfig({ file: `${folder}/.mcp.json` }, (draft) => draft.set(['mcpServers', name, 'args'], [text])),
      sync: () => reconcile(surveyor, { workspace, lists: () => ({ files: 'keep' }) }),
      undo: () => undoLists(machine),
    };
    await actions[action]();
    writeSync(1, '.');
  }
}

writeSync(1, 'ready');
let input = '';
process.stdin.on('data', (chunk) => (input += chunk)).on('end', () => work(JSON.parse(input)));
