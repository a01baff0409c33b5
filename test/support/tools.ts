// Installs the pinned programs that real tests and benchmarks need: on first use, once, outside the checkout.
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, readlinkSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';

export const toolsFolder =
  process.env.MCP_LATCH_TEST_TOOLS ?? join(existsSync('/var/tmp') ? '/var/tmp' : tmpdir(), 'mcp-latch-test-tools');

/** For `this.timeout()` in a hook that may be the first to ask for a tool. */
export const installTimeout = 20 * 60_000;

/** The prefix of Node 24, for tools that need a newer Node than the project. Its programs are in `bin`. */
export function node24() {
  return condaPackages('node-24', ['nodejs=24.16.0']);
}

/** `PATH` with Node 24 first. */
export function pathWithNode24() {
  return join(node24(), 'bin') + delimiter + process.env.PATH;
}

/**
 * Installs npm packages, given as `{ name: exactVersion }`, with Node 24.
 * Returns the folder that holds their `node_modules`; their programs are in `node_modules/.bin`.
 */
export function npmPackages(name: string, dependencies: Record<string, string>, { runScripts = true } = {}) {
  const pins = createHash('sha256').update(JSON.stringify(dependencies)).digest('hex').slice(0, 8);
  return installOnce(`${name}-${pins}`, (folder) => {
    mkdirSync(folder);
    writeFileSync(join(folder, 'package.json'), JSON.stringify({ private: true, dependencies }));
    npm(folder, ['install', `--ignore-scripts=${!runScripts}`]);
  });
}

/** Installs conda-forge packages, given as `name=version`. Returns their prefix. */
export function condaPackages(name: string, packages: string[], platform?: string) {
  return installOnce(name, (folder) => {
    const options = ['--yes', '--root-prefix', join(toolsFolder, '.conda'), '--prefix', folder];
    if (platform) options.push('--platform', platform);
    run('micromamba', ['create', ...options, '--override-channels', '--channel', 'conda-forge', ...packages]);
  });
}

/** The code-server builds that the suite knows, by the version of VS Code inside. */
export const codeServers = {
  '1.114'() {
    const prefix = condaPackages('code-server-4.114.0', ['code-server=4.114.0']);
    return { node: join(prefix, 'bin/node'), root: join(prefix, 'share/code-server') };
  },
  '1.139': () => codeServerFromNpm('4.139.1'),
  '1.151': () =>
    codeServerFromNpm('4.151.0', (manifest) => {
      // As published, it asks for packages and versions that the registry does not have.
      delete manifest.packageManager;
      delete manifest.dependencies.kerberos;
      Object.assign(manifest.dependencies, {
        '@vscode/diff': '0.0.2-154',
        '@vscode/proxy-agent': '*',
        '@microsoft/copilot-sdk': 'npm:@github/copilot-sdk@1.0.34',
      });
    }),
};

/** `mend` alters the `package.json` of the VS Code inside. */
function codeServerFromNpm(version: string, mend?: (manifest) => void) {
  const root = installOnce(`code-server-${version}`, (folder) => {
    const [archive, manifestFile] = [`code-server-${version}.tgz`, join(folder, 'lib/vscode/package.json')];
    mkdirSync(folder);
    npm(folder, ['pack', `code-server@${version}`]);
    run('tar', ['xzf', archive, '--strip-components=1'], { cwd: folder });
    rmSync(join(folder, archive));
    if (mend) {
      const manifest = JSON.parse(readFileSync(manifestFile, 'utf8'));
      mend(manifest);
      writeFileSync(manifestFile, JSON.stringify(manifest));
    }
    npm(folder, ['install', '--omit=dev'], { npm_config_legacy_peer_deps: 'true' });
  });
  return { node: join(node24(), 'bin/node'), root };
}

/** Fills a folder of the cache unless that was done before. Other processes that ask meanwhile wait for it. */
export function installOnce(name: string, install: (folder: string) => void) {
  const folder = join(toolsFolder, name);
  const stamp = join(folder, '.installed');
  if (existsSync(stamp)) return folder;

  // Some tests run their tools as another user.
  const umask = process.umask(0o022);
  mkdirSync(toolsFolder, { recursive: true });
  const unlock = lock(`${folder}.lock`);
  try {
    if (existsSync(stamp)) return folder;
    console.error(`Installing ${name} into ${toolsFolder}`);
    rmSync(folder, { recursive: true, force: true });
    install(folder);
    writeFileSync(stamp, '');
    return folder;
  } finally {
    unlock();
    process.umask(umask);
  }
}

/** The lock is a link to its holder's process id, since a link and its text come into being together. */
function lock(path: string) {
  for (;;) {
    try {
      symlinkSync(String(process.pid), path);
      return () => rmSync(path, { force: true });
    } catch (error) {
      if (error.code !== 'EEXIST') throw error;
    }
    if (isAbandoned(path)) rmSync(path, { force: true });
    else Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 250 + Math.random() * 500);
  }
}

function isAbandoned(lockPath: string) {
  try {
    process.kill(Number(readlinkSync(lockPath)), 0);
    return false;
  } catch (error) {
    return error.code === 'ESRCH';
  }
}

export function npm(cwd: string, args: string[], env = {}) {
  // Native modules compile against the headers in the prefix, so nothing but the registry is needed.
  const headers = { npm_config_nodedir: node24(), CPATH: join(node24(), 'include') };
  // Under `npm run`, these describe the checkout and its Node.
  const ofThisRun = /^npm_(?!config_)|^npm_config_(local_prefix|user_agent|node_gyp|npm_version)$|^NODE$/;
  const inherited = Object.fromEntries(Object.entries(process.env).filter(([name]) => !ofThisRun.test(name)));
  run('npm', [...args, '--no-audit', '--no-fund'], {
    cwd,
    env: { ...inherited, PATH: pathWithNode24(), ...headers, ...env },
  });
}

export function run(command: string, args: string[], options = {}) {
  const { error, status, stdout, stderr } = spawnSync(command, args, { maxBuffer: Infinity, ...options });
  if (error) throw new Error(`The test tools are installed with ${command}, which did not start. Is it on PATH?`);
  if (status !== 0) throw new Error(`${command} ${args.join(' ')} failed:\n${stdout}\n${stderr}`);
}
