// A home and a project as release 0.1.0 left them. `record.ts` says how they came about.
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { withLock } from '../../../src/base/lock';
import { Scratch } from '../scratch';

/** Records are bound to their config's path and signed, so the files are only valid here. */
export const releaseRoot = '/tmp/mcp-latch-release';
export const fixtureFile = join(__dirname, '0.1.0.json');

/** Made up. 0.1.0 recognised none of them. */
export const passwords = {
  dsn: 'Gr33nTree77',
  flag: 'Or4ngeSky42',
  denied: 'Bl4ckPond19',
  editor: 'Wh1teHill58',
  header: 'Gr3yLake36',
  helper: 'P1nkRock64',
  pin: 'R3dField25',
  tool: 'T3alMoon83',
};

export interface Release {
  /** What the user had written, by the path below the root. */
  before: Record<string, string>;
  /** All files afterwards, but for the launcher and its copy of the build. */
  after: Record<string, string>;
  /** What 0.1.0 then printed for `scan --format json`. */
  scan: { servers: object[] };
  /** What an editor keeps in its secret storage. */
  editorKey: string;
}

export class ReleaseScratch extends Scratch {
  override readonly root = releaseRoot;
  override readonly home = this.folder('home');
  override readonly project = this.folder('project');
  override readonly env = { HOME: this.home, USERPROFILE: this.home, PATH: process.env.PATH };
  override readonly machine = { platform: process.platform, home: this.home, env: this.env, name: 'test-machine' };
  override readonly workspace = { folders: [this.project] };
}

/** Runs `work` on `files` alone, while no other test uses the root. */
export function inReleaseRoot<T>(files: Record<string, string>, work: (scratch: Scratch) => T | Promise<T>) {
  return withLock(`${releaseRoot}.lock`, async () => {
    const clear = () => rmSync(releaseRoot, { recursive: true, force: true, maxRetries: 3 });
    clear();
    for (const [name, text] of Object.entries(files)) {
      mkdirSync(dirname(join(releaseRoot, name)), { recursive: true, mode: 0o700 });
      writeFileSync(join(releaseRoot, name), text, { mode: 0o600 });
    }
    try {
      return await work(new ReleaseScratch());
    } finally {
      clear();
    }
  });
}

/** A test on a fresh copy. Only on Linux is the root a real path. */
export function itWithRelease(title: string, test: (scratch: Scratch, release: Release) => unknown) {
  (process.platform === 'linux' ? it : it.skip)(title, () => {
    const release: Release = JSON.parse(readFileSync(fixtureFile, 'utf8'));
    return inReleaseRoot(release.after, (scratch) => test(scratch, release));
  });
}
