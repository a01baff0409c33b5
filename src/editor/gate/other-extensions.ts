import type { ChildProcess } from 'node:child_process';
import * as vscode from 'vscode';
import { Store } from '../../approval/store';
import { isPending, Surveyor, versionKey } from '../../approval/survey';
import { redactText } from '../../audit/secrets';
import { thisMachine } from '../../base/machine';
import { inert } from '../../base/visible';
import type { Invocation, Load } from '../../enforcement/exec/invocation';
import type { StdioAttempt } from '../../gate/attempt';
import { ClientSpawns } from '../../gate/client-spawns';
import { HostedLaunches } from '../../gate/hosted';
import { openWorkspace, type Latch } from '../latch';

/** Decides on what other extensions start. A spawn cannot wait, so before activation this goes by the store alone. */
export class OtherExtensions {
  latch: Latch | undefined;
  private readonly beforeActivation = new Surveyor(thisMachine(), new Store(thisMachine()));
  private readonly announced = new Set<string>();
  private readonly hosted = new HostedLaunches(() => this.surveyor, openWorkspace);
  private readonly clients = new ClientSpawns({
    store: () => this.surveyor.store,
    folders: () => openWorkspace().folders,
    onBlocked: (load, client) => this.announceBlocks(load, client),
    onRefused: (message) => void vscode.window.showErrorMessage(message),
  });

  /** `files` are those on the stack. Throws to refuse. */
  spawn(attempt: StdioAttempt, files: string, child: ChildProcess, start: (args: readonly string[]) => void): void {
    const refusal = this.hosted.refusal(files, attempt.argv);
    if (refusal !== undefined) throw new Error(refusal);
    this.clients.spawn(attempt, child, start);
  }

  private get surveyor(): Surveyor {
    return this.latch?.surveyor ?? this.beforeActivation;
  }

  private announceBlocks({ blocked, ofFlags }: Load, { label }: Invocation): void {
    // No config of the workspace has them, so they could not be reviewed otherwise.
    for (const { declaration } of ofFlags) this.latch?.listUnlisted(declaration);
    const news = blocked.filter((server) => isPending(server) && !this.announced.has(versionKey(server)));
    if (news.length === 0) return;
    for (const server of news) this.announced.add(versionKey(server));
    const names = news.map(({ declaration }) => `"${inert(redactText(declaration.name))}"`).join(', ');
    void vscode.window
      .showWarningMessage(`${label} runs without ${names}. Approve, then start a new chat.`, 'Review')
      .then((choice) => choice && vscode.commands.executeCommand('mcpLatch.review'));
  }
}
