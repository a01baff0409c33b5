import { execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Scratch } from './scratch';

/** Each file's content, or `undefined` to remove it. */
export type Files = Record<string, unknown>;

/** A working tree. Every one commits under the same name, which a stranger could do too. */
export class Clone {
  private static commits = 0;

  constructor(
    private readonly scratch: Scratch,
    readonly folder = scratch.project,
  ) {}

  /** Makes the scratch project a clone of a colleague's repository that holds `files`, and returns both. */
  static pair(scratch: Scratch, files: Files) {
    const [mine, theirs] = [new Clone(scratch), new Clone(scratch, scratch.folder('colleague'))];
    theirs.git('init', '--initial-branch=main');
    theirs.commit('Begin', files);
    mine.git('init', '--initial-branch=main');
    mine.git('remote', 'add', 'origin', theirs.folder);
    mine.git('fetch');
    mine.git('checkout', '--force', '-B', 'main', '--track', 'origin/main');
    return { mine, theirs };
  }

  git(...args: string[]) {
    const settings = ['user.name=Dana', 'user.email=dana@example.com', 'core.editor=true', 'pull.rebase=false'];
    const all = [...settings, 'protocol.file.allow=always'].flatMap((setting) => ['-c', setting]);
    const options = { cwd: this.folder, env: this.scratch.env, stdio: 'pipe', encoding: 'utf8' } as const;
    return execFileSync('git', [...all, ...args], options).trim();
  }

  save(files: Files) {
    for (const [file, content] of Object.entries(files)) {
      if (content === undefined) rmSync(join(this.folder, file));
      else this.scratch.write(join(this.folder, file), content);
    }
  }

  /** Returns the commit. Each is written in a second of its own, as a person's are. */
  commit(subject: string, files: Files = {}) {
    this.save(files);
    this.git('add', '--all');
    this.git('commit', '--allow-empty', '--message', subject, `--date=@${1_700_000_000 + Clone.commits++} +0000`);
    return this.git('rev-parse', 'HEAD');
  }
}
