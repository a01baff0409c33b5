import { existsSync, readFileSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { unlessFailing, UserError } from '../../base/errors';
import { ancestorsOf, canonicalPath } from '../../base/files';
import { visible } from '../../base/visible';
import { linksAlong } from './paths';
import type { Plan } from './plan';

/** `scratch` is empty and writable; `sealed` is empty and read-only; `blocked` covers one socket. */
type Kind = 'read' | 'write' | 'scratch' | 'sealed' | 'blocked' | 'proc' | 'dev';

export const systemFolders = `/usr /bin /sbin /lib /lib32 /lib64 /nix/store /sys/devices/system/cpu
  /opt/google/chrome /opt/microsoft/msedge`.split(/\s+/);
/** Not all of `/etc`, much of which a server that runs as root could read. */
const systemSettings =
  `alternatives ld.so.cache ld.so.conf ld.so.conf.d localtime timezone passwd group nsswitch.conf hosts os-release
  mime.types fonts ssl/certs ssl/cert.pem ssl/openssl.cnf ca-certificates pki/ca-trust pki/tls/certs pki/tls/cert.pem
  crypto-policies chromium.d debian_version`.split(/\s+/);

/** The file system of one sandbox: an empty, read-only root, with only what the plan names mounted on it. */
export class Mounts {
  private readonly mounts = new Map<string, Kind>([
    ['/', 'sealed'],
    ['/proc', 'proc'],
    ['/dev', 'dev'],
    ['/run', 'sealed'],
    ['/tmp', 'scratch'],
  ]);
  private readonly links = new Map<string, string>();
  /** Configs inside a write path, which only a mount of their own keeps read-only. */
  readonly guardedConfigs: string[] = [];

  constructor(private readonly plan: Plan) {
    const read = [...systemFolders, ...systemSettings.map((name) => `/etc/${name}`), ...plan.read];
    const hidden = plan.hidden.map(canonicalPath);
    const wanted = [
      ...plan.write.filter(existsSync).map((path) => [canonicalPath(path), 'write'] as const),
      ...read.filter(existsSync).map((path) => [canonicalPath(path), 'read'] as const),
      ...hidden.map((path) => [path, 'sealed'] as const),
    ];
    for (const [path, kind] of wanted.sort(([a], [b]) => a.length - b.length)) this.add(path, kind);

    for (const path of [...plan.hidden, ...plan.configs]) this.refuseReplaceableLink(path);
    for (const config of new Set(plan.configs.map(canonicalPath))) this.guard(config);
    for (const path of [...hidden, ...this.guardedConfigs]) this.fixFoldersAbove(path);
    for (const socket of listeningSockets())
      if (this.isShared(socket) && !this.mounts.has(socket)) this.mounts.set(socket, 'blocked');

    for (const path of [...read, ...plan.write, ...plan.spellings, '/var/run']) {
      for (const link of linksAlong(path)) if (!this.isShared(link.path)) this.links.set(link.path, link.target);
    }
    for (const path of [...this.mounts.keys(), canonicalPath(plan.cwd)]) this.sealFoldersInScratch(path);
  }

  /** The options for bubblewrap. `extra` holds mounts that need a sealed folder to be writable still. */
  options(extra: readonly string[]): string[] {
    const ordered = [...this.mounts].sort(([a], [b]) => a.length - b.length);
    const cwd = canonicalPath(this.plan.cwd);
    return [
      ...ordered.flatMap(([path, kind]) => mountOption(path, kind)),
      ...[...this.links].flatMap(([path, target]) => ['--symlink', target, path]),
      ...(this.isShared(cwd) ? [] : ['--dir', cwd]),
      ...extra,
      ...ordered.flatMap(([path, kind]) => (kind === 'sealed' ? ['--remount-ro', path] : [])),
      ...['--chdir', cwd],
    ];
  }

  private add(path: string, kind: Kind): void {
    const around = this.kindAt(path);
    if (around === 'proc') return;
    const isNeeded =
      kind === 'sealed' ? this.isShared(path) && existsSync(path) : around !== 'write' && around !== kind;
    if (isNeeded) this.mounts.set(path, kind);
  }

  private guard(config: string): void {
    if (this.kindAt(config) !== 'write') return;
    this.mounts.set(config, 'read');
    this.guardedConfigs.push(config);
  }

  /** A mount point cannot be renamed, so nobody can move a guarded path aside and put another in its place. */
  private fixFoldersAbove(path: string): void {
    for (const folder of ancestorsOf(dirname(path)))
      if (this.kindAt(folder) === 'write') this.mounts.set(folder, 'write');
  }

  private refuseReplaceableLink(path: string): void {
    const link = linksAlong(path).find((crossed) => this.kindAt(crossed.path) === 'write');
    if (!link) return;
    throw new UserError(
      `The server could replace the link ${visible(link.path)}, and so rewrite ${visible(path)}. Give it a narrower write path.`,
    );
  }

  /** Without this, a write beside a path under /tmp would seem to succeed, and be lost. */
  private sealFoldersInScratch(path: string): void {
    const top = ancestorsOf(path).at(-3);
    if (top !== undefined && this.kindAt(top) === 'scratch') this.mounts.set(top, 'sealed');
  }

  private kindAt(path: string): Kind | undefined {
    return this.mounts.get(ancestorsOf(path).find((above) => this.mounts.has(above)) ?? '/');
  }

  private isShared(path: string): boolean {
    const kind = this.kindAt(path);
    return kind === 'read' || kind === 'write';
  }
}

function mountOption(path: string, kind: Kind): string[] {
  if (kind === 'read' || kind === 'write') return [kind === 'read' ? '--ro-bind' : '--bind', path, path];
  if (kind === 'blocked') return ['--ro-bind', '/dev/null', path];
  if (kind === 'proc' || kind === 'dev') return [`--${kind}`, path];
  return path === '/' ? [] : ['--tmpfs', path];
}

/** A read-only mount does not stop a connection, so an agent's or a daemon's socket has to be covered. */
function listeningSockets(): string[] {
  const paths = new Set(readFileSync('/proc/net/unix', 'utf8').match(/(?<= )\/.*/g));
  return [...paths].filter((path) => unlessFailing(false, () => statSync(path).isSocket())).map(canonicalPath);
}
