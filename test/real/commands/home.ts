import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { cliPath, Scratch } from '../../support/scratch';
import { Marker } from '../../support/marker';

export const [claudeSettings, claudeState, cursor] = [
  '~/.claude/settings.json',
  '~/.claude.json',
  '~/.cursor/mcp.json',
];

/** A user who works in one folder after another. */
export class Home extends Scratch {
  readonly marker = new Marker(this, 'server');
  here = this.project;

  run(...args: string[]) {
    return this.cli(args, { cwd: this.here });
  }

  /** Runs a command that is killed at its nth change of the disk. Returns whether it got that far. */
  killed(calls: number, ...args: string[]) {
    const argv = ['--require', require.resolve('../../support/die-at.cjs'), cliPath, ...args];
    const env = { ...this.env, DIE_AT: String(calls) };
    return spawnSync(process.execPath, argv, { cwd: this.here, env }).signal === 'SIGKILL';
  }

  servers() {
    return JSON.parse(this.run('scan', '--format', 'json').stdout).servers;
  }

  override approve(name: string) {
    const { id, fingerprint } = this.servers().find((server) => server.name === name);
    const { status, stderr } = this.run('approve', id, '--fingerprint', fingerprint);
    if (status !== 0) throw new Error(stderr);
  }

  text(file: string) {
    return existsSync(this.path(file)) ? readFileSync(this.path(file), 'utf8') : undefined;
  }

  json(file: string) {
    return JSON.parse(this.text(file) ?? '{}');
  }

  git(...args: string[]) {
    const identity = ['-c', 'user.name=Test', '-c', 'user.email=test@example.com'];
    const { status, stderr } = spawnSync('git', [...identity, ...args], { cwd: this.here, env: this.env });
    if (status !== 0) throw new Error(String(stderr));
  }

  /** Starts an entry as a client would, with none of the user's variables. Returns whether the server ran. */
  starts({ args }: { args: string[] }) {
    const before = this.marker.starts.length;
    this.launcher(args, { cwd: this.here, env: {}, input: '{"id":1,"method":"ping"}\n' });
    return this.marker.starts.length > before;
  }
}
