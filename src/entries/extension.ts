import * as vscode from 'vscode';
import { intercept } from '../blocking/gate/intercept';
import { Gate } from '../editor/gate/gate';
import { OtherExtensions } from '../editor/gate/other-extensions';
import { Latch } from '../editor/latch';
import { Prompter } from '../editor/prompter';

// A `dev` entry starts by itself before `activate` is called, so launches wait from the moment that this file loads.
const others = new OtherExtensions();
const handOver = intercept(others, vscode.env.appRoot);

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const latch = (others.latch = new Latch(context));
  const prompter = new Prompter(latch.snapshot, (keys, preface) =>
    latch.attempt(async () => (await import('../editor/dialog')).showApprovalDialog(latch, keys, preface)),
  );
  const gate = new Gate(latch, prompter);
  handOver(gate);
  // VS Code shows no notification when activation fails.
  await latch.attempt(async () => (await import('../editor/start')).start(latch, gate, prompter));
}
