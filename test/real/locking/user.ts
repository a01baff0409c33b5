// A user with a registry on loopback, who starts servers through the launcher.
import assert from 'node:assert/strict';
import { spawn, spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { readHistory } from '../../../src/approval/history';
import { locksFile } from '../../../src/approval/locks';
import { serversFolder } from '../../../src/base/machine';
import { onLoopback } from '../../support/loopback';
import { Marker } from '../../support/marker';
import { managers, Registry } from '../../support/registry';
import { cliPath, Scratch } from '../../support/scratch';
import { Client } from '../protection/world';

export type Ecosystem = 'npm' | 'pypi';

export const longAgo = new Date(Date.now() - 10 * 86_400_000);

export function pathWithManagers() {
  return [managers.uv(), managers.pnpmAndBun(), dirname(process.execPath), '/usr/bin', '/bin'].join(delimiter);
}

/** The first release of a marker server and of its library. */
export function publishFirst(registry: Registry, ecosystem: Ecosystem, name: string, time: Date | null = longAgo) {
  registry.publishLibrary(ecosystem, name, '1.0.0', { time });
  registry.publishServer(ecosystem, name, '1.0.0', { time });
}

export function publishNext(registry: Registry, ecosystem: Ecosystem, name: string, version = '1.1.0') {
  registry.publishLibrary(ecosystem, name, version);
  registry.publishServer(ecosystem, name, version);
}

/** The releases of the server and its library, at its latest start. */
export function codeOf(marker: Marker) {
  return marker.starts.at(-1)?.env.MARKER_CODE;
}

/** Whether the history says that a server did not start for want of its package. */
export function isRefused({ machine }: Scratch, name: string) {
  return readHistory(machine).some((event) => event.name === name && /could not be fetched/.test(event.detail));
}

/** Leaves nothing that was downloaded, so that the next start must fetch it again. */
export function loseDownloads(scratch: Scratch) {
  for (const folder of ['.mcp-latch-servers', '.npm', '.cache', '.bun', '.local/share/pnpm'])
    rmSync(scratch.path(`~/${folder}`), { recursive: true, force: true });
}

export function cliOnLoopback({ project, env }: Scratch, args: string[], options = {}) {
  return spawnSync(...onLoopback(process.execPath, [cliPath, ...args]), {
    cwd: project,
    env,
    encoding: 'utf8',
    ...options,
  });
}

export class User extends Scratch {
  readonly registry = new Registry(this);
  readonly marker = new Marker(this, 'srv');

  static async create() {
    const user = new User();
    user.env.PATH = pathWithManagers();
    await user.registry.open();
    return user;
  }

  override cli(args: string[], options = {}) {
    return cliOnLoopback(this, args, options);
  }

  /** What a command that must work prints. */
  says(...args: string[]) {
    const { status, stdout, stderr } = this.cli(args);
    assert.equal(status, 0, stdout + stderr);
    return stdout;
  }

  declare([command, ...args]: string[], { name = 'srv', file = '.vscode/mcp.json', ...rest } = {}) {
    const key = file.includes('.vscode') ? 'servers' : 'mcpServers';
    this.write(file, { [key]: { [name]: { command, args, ...rest } } });
    this.approve(name);
  }

  /** Starts the marker server and ends it. Gives the code that ran, or else why none did. */
  launch(name = 'srv') {
    const before = this.marker.starts.length;
    const client = new Client(this.start('run', name));
    return client
      .request('initialize', { protocolVersion: '2025-11-25' })
      .then(
        () => codeOf(this.marker),
        () => (assert.equal(this.marker.starts.length, before), `refused: ${client.log}`),
      )
      .finally(() => client.close());
  }

  async connect(argv = [process.execPath, cliPath, 'run', 'srv']) {
    const client = new Client(spawn(...onLoopback(argv[0], argv.slice(1)), { cwd: this.project, env: this.env }));
    const clientInfo = { name: 'test', version: '1' };
    await client.request('initialize', { protocolVersion: '2025-11-25', capabilities: {}, clientInfo });
    client.send({ method: 'notifications/initialized' });
    return client;
  }

  start(...args: string[]) {
    return spawn(...onLoopback(process.execPath, [cliPath, ...args]), { cwd: this.project, env: this.env });
  }

  /** The files that hold this text. */
  grep(text: string, ...folders: string[]) {
    return spawnSync('grep', ['-rl', text, ...folders.map((folder) => this.path(folder))], { encoding: 'utf8' }).stdout;
  }

  get server() {
    return this.scan().servers[0];
  }

  get rules() {
    return this.server.findings.map(({ rule }) => rule);
  }

  get copies() {
    const folder = serversFolder(this.machine, this.server.id, 'copies');
    return existsSync(folder) ? readdirSync(folder).map((name) => join(folder, name, 'tree')) : [];
  }

  /** As if a day had passed since the registry was last asked. */
  letADayPass() {
    const file = locksFile(this.machine, this.server.id);
    this.write(file, readFileSync(file, 'utf8').replace(/"lookedAt":"[^"]*"/, `"lookedAt":"${longAgo.toISOString()}"`));
  }
}
