// A user with a home, in a network namespace that holds nothing but a mock.
import assert from 'node:assert/strict';
import { execFileSync, spawn, spawnSync, type ChildProcessWithoutNullStreams } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, cpSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import { cliPath, Scratch } from '../../support/scratch';
import { scratchRoot } from '../../support/scratch-home';

const isRoot = process.getuid?.() === 0;
const nobody = 65534;
/** Set aside for documentation. It stands for a public host, and exists only on the namespace's loopback device. */
export const mockAddress = '192.0.2.10';
/** In the namespace these names lead to the mock, which has a certificate for them. */
const mocked = `allowed.test other.test api.wild.test wild.test registry.test
  api.github.com api.notion.com api.tavily.com context7.com slack.com`.split(/\s+/);
const hosts = `127.0.0.1 localhost rebound.test\n${mockAddress} ${mocked.join(' ')}\n`;

/** Root can also try an ordinary user. */
export const users = isRoot ? ['root', 'an ordinary user'] : ['an ordinary user'];

export class World extends Scratch {
  readonly mock = this.folder('mock');
  readonly certificate = join(this.mock, 'cert.pem');
  readonly probe = join(this.folder('probe'), 'probe-server.cjs');
  private readonly dist = this.folder('dist');
  readonly launcher = [process.execPath, join(this.dist, 'cli.js')];
  private readonly dropsRoot: boolean;
  private readonly clients: Client[] = [];
  private holder: ChildProcessWithoutNullStreams;

  constructor(user = users[0]) {
    super();
    this.dropsRoot = isRoot && user !== 'root';
    // Copies, since another user may not be able to read the checkout.
    cpSync(dirname(cliPath), this.dist, { recursive: true });
    cpSync(join(__dirname, 'probe-server.cjs'), this.probe);
    chmodSync(scratchRoot, 0o755);
    this.env.PATH = `${dirname(process.execPath)}:/usr/bin:/bin`;
    Object.assign(this.env, { TMPDIR: this.folder('tmp') });
  }

  async open() {
    const request = 'req -x509 -newkey ed25519 -nodes -subj /CN=mock -keyout key.pem -out cert.pem -addext';
    execFileSync('openssl', [...request.split(' '), `subjectAltName=${mocked.map((name) => `DNS:${name}`).join()}`], {
      cwd: this.mock,
      stdio: 'ignore',
    });
    const setUp = `PATH="$PATH:/usr/sbin:/sbin"; ip link set lo up && ip address add ${mockAddress} dev lo &&
      mount --bind "$0" /etc/hosts && exec "$@"`;
    const namespaces = ['--net', '--mount', ...(isRoot ? [] : ['--map-current-user', '--keep-caps'])];
    const mock = [process.execPath, join(__dirname, 'mock-hosts.cjs'), this.mock];
    this.holder = spawn('unshare', [
      ...namespaces,
      'sh',
      '-c',
      setUp,
      this.write(join(this.mock, 'hosts'), hosts),
      ...mock,
    ]);
    this.holder.stderr.pipe(process.stderr);
    await once(this.holder.stdout, 'data');
  }

  async close() {
    await Promise.all(this.clients.splice(0).map((client) => client.close()));
    this.holder.stdin.end();
  }

  /** Runs a shell script in the namespace, with the right to mount there. */
  administer(script: string, ...args: string[]) {
    const enter = [`--target=${this.holder.pid}`, '--net', '--mount'];
    const user = isRoot ? [] : ['--user', '--preserve-credentials', '--keep-caps'];
    execFileSync('/usr/bin/nsenter', [...enter, ...user, 'sh', '-ec', script, 'sh', ...args]);
  }

  /** The command line that runs `argv` as this user, in the namespace. */
  inside(...argv: string[]): [string, string[]] {
    if (this.dropsRoot) spawnSync('chown', ['-Rh', `${nobody}:${nobody}`, this.root]);
    const user = this.dropsRoot
      ? [`--setuid=${nobody}`, `--setgid=${nobody}`]
      : isRoot
        ? []
        : ['--user', '--preserve-credentials'];
    return [
      '/usr/bin/nsenter',
      [`--target=${this.holder.pid}`, '--net', '--mount', `--wdns=${this.project}`, ...user, ...argv],
    ];
  }

  override cli(args: string[], options = {}) {
    return spawnSync(...this.inside(...this.launcher, ...args), { env: this.env, encoding: 'utf8', ...options });
  }

  /** Declares a server in the project and approves it. */
  declare(name: string, entry: object = {}) {
    const file = this.path('.vscode/mcp.json');
    const servers = existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')).servers : {};
    this.write(file, { servers: { ...servers, [name]: { command: 'node', args: [this.probe], ...entry } } });
    this.approve(name);
  }

  protect(name: string, ...options: string[]) {
    const { status, stdout, stderr } = this.cli(['protect', name, ...options]);
    assert.equal(status, 0, stderr);
    return stdout;
  }

  run(name: string, env = {}) {
    return this.connect([...this.launcher, 'run', name], env);
  }

  async connect(argv: string[], env = {}) {
    const client = new Client(spawn(...this.inside(...argv), { env: { ...this.env, ...env } }));
    this.clients.push(client);
    await client.request('initialize', {
      protocolVersion: '2025-11-25',
      capabilities: {},
      clientInfo: { name: 'test', version: '1' },
    });
    client.send({ method: 'notifications/initialized' });
    return client;
  }

  /** The probe server, declared, protected with `options` and running. */
  start(name: string, options: string[] = [], entry = {}, env = {}) {
    this.declare(name, entry);
    this.protect(name, ...options);
    return this.run(name, env);
  }

  get requests() {
    const file = join(this.mock, 'requests');
    return existsSync(file) ? readFileSync(file, 'utf8') : '';
  }
}

export class Client {
  log = '';
  readonly exited: Promise<unknown[]>;
  private readonly waiting = new Map();
  private lastId = 0;

  constructor(readonly child: ChildProcessWithoutNullStreams) {
    this.exited = once(child, 'close');
    child.stdin.on('error', () => undefined);
    child.stderr.on('data', (chunk) => (this.log += chunk));
    createInterface({ input: child.stdout }).on('line', (line) => {
      const message = JSON.parse(line);
      if (!message.method) this.waiting.get(message.id)?.(message);
    });
  }

  send(message: object) {
    this.child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
  }

  async request(method: string, params = {}) {
    const id = ++this.lastId;
    this.send({ id, method, params });
    const gone = this.exited.then(() => ({ error: { message: `The launcher exited: ${this.log}` } }));
    const { result, error } = await Promise.race([new Promise((resolve) => this.waiting.set(id, resolve)), gone]);
    if (error) throw new Error(error.message);
    return result;
  }

  /** The text of a tool's result. Rejects with it if the call failed. */
  async call(name: string, args = {}) {
    const { content, isError } = await this.request('tools/call', { name, arguments: args });
    if (isError) throw new Error(content[0].text);
    return content[0].text;
  }

  /** Has the probe server run the body of an async function. */
  does(code: string) {
    return this.call('run', { code });
  }

  /** Has the probe server run a shell command, in a child process. */
  sh(script: string) {
    return this.does(`return sh(${JSON.stringify(script)})`);
  }

  async close() {
    this.child.stdin.end();
    await this.exited;
  }
}

/** The command lines of all processes that have `text` in theirs. */
export function processesWith(text: string) {
  return readdirSync('/proc').flatMap((pid) => {
    try {
      const commandLine = readFileSync(`/proc/${pid}/cmdline`, 'utf8').replaceAll('\0', ' ');
      return commandLine.includes(text) ? [commandLine] : [];
    } catch {
      return [];
    }
  });
}

/** One world for the tests of a `describe`. */
export function useWorld(user?: string) {
  const world = new World(user);
  before(() => world.open());
  after(() => world.close());
  return world;
}
