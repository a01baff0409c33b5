// Real package managers against a registry on loopback, to which a test publishes.
import { execFileSync, spawn } from 'node:child_process';
import { hash } from 'node:crypto';
import { once } from 'node:events';
import { cpSync, existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { create as createTar } from 'tar';
import { onLoopback } from '../loopback';
import { markerServer } from '../marker';
import type { Scratch } from '../scratch';
import { condaPackages, npmPackages } from '../tools';

/** The folders that hold the programs. Call them in a hook with `installTimeout`. */
export const managers = {
  uv: () => join(condaPackages('uv-0.12.21', ['uv=0.12.21']), 'bin'),
  pnpmAndBun: () => join(npmPackages('managers', { pnpm: '12.31.0', bun: '1.5.0' }), 'node_modules/.bin'),
};

/** The real server, which keeps its graph beside its code. Returns the folder that holds it in `node_modules`. */
export function memoryServer() {
  return npmPackages('server-memory', { '@modelcontextprotocol/server-memory': '2026.8.31' });
}

interface Publication {
  /** Added to the code's own account of itself, as by a tarball that was published again. */
  readonly variant?: string;
  /** Further files, and for npm further fields of `package.json`. */
  readonly files?: Record<string, string>;
  readonly manifest?: Record<string, unknown>;
  /** For npm: further fields of the registry's record of this version. */
  readonly record?: { dist?: object; [field: string]: unknown };
  /** `null` for a registry that gives no dates. */
  readonly time?: Date | null;
}

/** By a library, since Wine has no tar program. */
function archiveOf(source: string): Buffer {
  const file = join(source, 'package.tgz');
  createTar({ cwd: source, file, gzip: true, sync: true, portable: true }, ['package']);
  return readFileSync(file);
}

export class Registry {
  readonly folder: string;
  origin: string;

  constructor(private readonly scratch: Scratch) {
    this.folder = scratch.folder('registry');
  }

  /** Starts it, and makes it the user's registry. */
  async open() {
    const argv = onLoopback(process.execPath, [join(__dirname, 'server.cjs'), this.folder]);
    const server = spawn(...argv, { stdio: ['pipe', 'pipe', 'inherit'] });
    [this.origin] = await once(createInterface({ input: server.stdout }), 'line');
    for (const handle of [server, server.stdin, server.stdout]) handle.unref();
    this.scratch.write('~/.npmrc', `registry=${this.origin}/\nupdate-notifier=false\nfetch-retries=0\n`);
    const cache = `cache-dir = ${JSON.stringify(this.scratch.path('~/.cache/uv'))}`;
    this.scratch.write('~/.config/uv/uv.toml', `${cache}\n[[index]]\nurl = "${this.origin}/simple"\ndefault = true\n`);
    this.scratch.write('~/.config/pnpm/config.yaml', 'fetchRetries: 0\nminimumReleaseAge: 0\n');
    return this;
  }

  get requests() {
    const file = join(this.folder, 'requests');
    return existsSync(file) ? readFileSync(file, 'utf8').split('\n').slice(0, -1) : [];
  }

  /** `down` answers nothing but 404, and `stalls` never sends an archive. */
  set(name: 'down' | 'stalls', isOn: boolean) {
    if (isOn) this.scratch.write(join(this.folder, name), '');
    else rmSync(join(this.folder, name), { force: true });
  }

  /** A marker server `<name>` that needs the library `<name>-lib`. Its `MARKER_CODE` is "<version> <library's version>". */
  publishServer(ecosystem: 'npm' | 'pypi', name: string, version: string, options: Publication = {}) {
    const code = version + (options.variant ?? '');
    if (ecosystem === 'pypi') {
      const main = `import ${name}_lib\nfrom .marker import serve\ndef main(): serve("${code} " + ${name}_lib.version)\n`;
      const files = {
        [`${name}/__init__.py`]: main,
        [`${name}/marker.py`]: readFileSync(join(__dirname, 'marker.py'), 'utf8'),
        [`${name}-${version}.dist-info/entry_points.txt`]: `[console_scripts]\n${name} = ${name}:main\n`,
      };
      return this.publishWheel(name, version, { ...options, files }, `Requires-Dist: ${name}-lib\n`);
    }
    const main = `#!/usr/bin/env node\nprocess.env.MARKER_CODE = '${code} ' + require('${name}-lib');\nimport('./server.mjs');`;
    return this.publishToNpm(name, version, {
      ...options,
      files: { 'main.cjs': main, 'server.mjs': readFileSync(markerServer, 'utf8'), ...options.files },
      manifest: { bin: { [name]: 'main.cjs' }, dependencies: { [`${name}-lib`]: '^1' }, ...options.manifest },
    });
  }

  publishLibrary(ecosystem: 'npm' | 'pypi', name: string, version: string, options: Publication = {}) {
    const code = JSON.stringify(version + (options.variant ?? ''));
    if (ecosystem === 'pypi')
      this.publishWheel(`${name}_lib`, version, { ...options, files: { [`${name}_lib.py`]: `version = ${code}` } });
    else this.publishToNpm(`${name}-lib`, version, { ...options, files: { 'index.js': `module.exports = ${code}` } });
  }

  publishToNpm(
    name: string,
    version: string,
    { files, manifest: fields, record, time = new Date() }: Publication,
    installed?: string,
  ) {
    const manifest = { name, version, ...fields };
    const source = this.sourceOf({ ...files, 'package.json': JSON.stringify(manifest) }, 'package');
    const isOwn = (file: string) => !/^.(node_modules|package\.json)$/.test(file.slice(installed.length));
    if (installed) cpSync(installed, join(source, 'package'), { recursive: true, filter: isOwn });
    const archive = archiveOf(source);
    const path = `${name}/-/${name.replace(/.*\//, '')}-${version}.tgz`;
    this.scratch.write(join(this.folder, 'site', path), archive);
    const integrity = `sha512-${hash('sha512', archive, 'base64')}`;
    const dist = { tarball: `${this.origin}/${path}`, integrity, ...record?.dist };
    this.amend(`${name}/latest/index.json`, () => ({ ...manifest, ...record, dist }));
    this.amend(`${name}/index.json`, ({ versions, time: times }) => ({
      name,
      'dist-tags': { latest: version },
      versions: { ...versions, [version]: { ...manifest, ...record, dist } },
      time: time ? { ...times, modified: time, [version]: times?.[version] ?? time } : undefined,
    }));
  }

  /** Publishes every package that is installed in a folder, as it is. */
  mirror(folder: string, time = new Date(Date.now() - 86_400_000)) {
    const { packages } = JSON.parse(readFileSync(join(folder, 'package-lock.json'), 'utf8'));
    for (const path of Object.keys(packages).filter((path) => path && existsSync(join(folder, path))))
      this.republish(join(folder, path), { time });
  }

  republish(installed: string, { manifest: changes, time }: Publication) {
    const manifest = { ...JSON.parse(readFileSync(join(installed, 'package.json'), 'utf8')), ...changes };
    this.publishToNpm(manifest.name, manifest.version, { manifest, time }, installed);
  }

  publishWheel(name: string, version: string, { files, time = new Date() }: Publication, metadata = '') {
    const [info, filename] = [`${name}-${version}.dist-info`, `${name}-${version}-py3-none-any.whl`];
    const all = {
      ...files,
      [`${info}/METADATA`]: `Metadata-Version: 2.1\nName: ${name}\nVersion: ${version}\n${metadata}`,
      [`${info}/WHEEL`]: 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n',
      [`${info}/RECORD`]: '',
    };
    const archive = this.scratch.write(join(this.folder, 'site', filename), '');
    const tops = new Set(Object.keys(all).map((file) => file.split('/')[0]));
    execFileSync('python3', ['-m', 'zipfile', '-c', archive, ...tops], { cwd: this.sourceOf(all) });
    const hashes = { sha256: hash('sha256', readFileSync(archive)) };
    this.amend(`simple/${name.replaceAll('_', '-')}/index.json`, ({ files: earlier = [] }) => {
      const former = earlier.find((one) => one.filename === filename);
      const file = { filename, url: `/${filename}`, 'upload-time': time ?? undefined, ...former, hashes };
      return { meta: { 'api-version': '1.1' }, name, files: [...earlier.filter((one) => one !== former), file] };
    });
  }

  private sourceOf(files: Record<string, string>, inner = '') {
    const source = mkdtempSync(join(this.folder, 'source-'));
    for (const [file, text] of Object.entries(files)) this.scratch.write(join(source, inner, file), text);
    return source;
  }

  private amend(path: string, change: (before) => object) {
    const file = join(this.folder, 'site', path);
    this.scratch.write(file, change(existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')) : {}));
  }
}
