import * as vscode from 'vscode';
import { isAbout } from '../../approval/candidate';
import { commitSentence } from '../../presentation/scripts';
import { originOf, type Origin } from '../../scan/origin';
import { versionKey, type Server } from '../../scan/server';
import type { Latch } from '../latch';

/** Says which commit brought an entry. A page does not wait for git: `onLearned` is called when it has answered. */
export class CommitLookup {
  private readonly sentences = new Map<string, string | undefined>();

  constructor(
    private readonly latch: Latch,
    private readonly onLearned: () => void,
  ) {}

  of(server: Server): string | undefined {
    const { declaration, verdict } = server;
    const isAsked = declaration.scope === 'workspace' && !(verdict.baseline && isAbout(server, verdict.baseline));
    const key = versionKey(server);
    if (isAsked && vscode.workspace.isTrusted && !this.sentences.has(key)) {
      this.sentences.set(key, undefined);
      void this.latch.attempt(async () => {
        const origin = await originOf(declaration, this.latch.machine);
        this.sentences.set(key, origin && sentenceOn(origin));
        this.onLearned();
      });
    }
    return isAsked ? this.sentences.get(key) : undefined;
  }

  /** A commit changes no file that is watched, so git is asked again on each visit. */
  forget(): void {
    this.sentences.clear();
  }
}

function sentenceOn(origin: Origin): string {
  return origin === 'uncommitted' ? 'This version is not committed.' : commitSentence(origin);
}
