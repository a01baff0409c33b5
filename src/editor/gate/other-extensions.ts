import type { ChildProcess } from 'node:child_process';
import * as vscode from 'vscode';
import { Store } from '../../approval/store';
import { thisMachine } from '../../base/machine';
import { inert } from '../../base/visible';
import type { Invocation, RunVerdicts } from '../../blocking/exec/invocation';
import type { StdioAttempt } from '../../blocking/gate/attempt';
import { ClientSpawns } from '../../blocking/gate/client-spawns';
import { HostedLaunches } from '../../blocking/gate/hosted';
import { redactText } from '../../launch/secrets';
import { Scanner } from '../../scan/scanner';
import { isPending, versionKey } from '../../scan/server';
import { openWorkspace, type Latch } from '../latch';
import { offer } from '../prompts';

/** Decides on what other extensions start. A spawn cannot wait, so before activation this goes by the store alone. */
export class OtherExtensions {
  latch: Latch | undefined;
  private readonly beforeActivation = new Scanner(thisMachine(), new Store(thisMachine()));
  private readonly announced = new Set<string>();
  private readonly hosted = new HostedLaunches(() => this.scanner, openWorkspace);
  private readonly clients = new ClientSpawns({
    store: () => this.scanner.store,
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

  private get scanner(): Scanner {
    return this.latch?.scanner ?? this.beforeActivation;
  }

  private announceBlocks({ blocked, ofFlags }: RunVerdicts, { label }: Invocation): void {
    // No config of the workspace has them, so they could not be reviewed otherwise.
    for (const { declaration } of ofFlags) this.latch?.listUnlisted(declaration);
    const news = blocked.filter((server) => isPending(server) && !this.announced.has(versionKey(server)));
    if (news.length === 0) return;
    for (const server of news) this.announced.add(versionKey(server));
    const names = news.map(({ declaration }) => `"${inert(redactText(declaration.name))}"`).join(', ');
    const message = `${label} runs without ${names}. Approve, then start a new chat.`;
    void offer('Warning', message, 'Review', 'mcpLatch.review');
  }
}
