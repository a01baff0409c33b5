import { closeSync, existsSync, openSync, readdirSync, readSync, type Dirent } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { ancestorsOf, canonicalPath, isWithin } from '../../base/files';
import { findProgram, linksAlong } from './paths';

/** The parts of an installation that a program needs. `share` and `etc` are left out: under a home they hold data. */
const installationParts = ['bin', 'lib', 'lib64', 'libexec', 'pyvenv.cfg', 'ssl', 'conf', 'etc/npmrc'];
/** What pyenv, asdf, mise, Volta and their like keep beside their shims. */
const versionManagerParts = ['shims', 'versions', 'version', 'installs', 'plugins', 'pyenv.d', 'tools'];
const manifests = ['package.json', 'pyproject.toml', 'deno.json', 'Gemfile'];
const codeFile = /\.([cm]?[jt]s|[jt]sx|py|rb|php|sh|jar|dll|wasm|node)$/;
const codeFolder = /^(src|lib|dist|build|out|\.?venv)$/;
const projectFlags = ['--directory', '--project', '--prefix'];

/** Works out which files make up a server and its runtime. A folder that it shares with the user's data is never one. */
export class OwnCode {
  readonly paths = new Set<string>();
  private readonly programs = new Set<string>();

  constructor(
    private readonly searchPath: string,
    private readonly cwd: string,
    /** The home and the open folders. */
    private readonly userFolders: readonly string[],
  ) {}

  addRuntime(command: string): this {
    this.addProgram(command);
    const name = basename(command);
    if (/^uvx?$/.test(name)) for (const helper of ['uv', 'python3']) this.addProgram(helper);
    if (/^(env|sh|bash|zsh)$/.test(name)) for (const helper of ['node', 'python3']) this.addProgram(helper);
    return this;
  }

  addServer(command: string, args: readonly string[]): this {
    if (/^(npx|npm|pnpm|pnpx|yarn)$/.test(basename(command))) this.addModules(this.cwd);
    const flag = args.findIndex((argument) => projectFlags.includes(argument));
    const folder = resolve(this.cwd, flag === -1 ? '.' : (args[flag + 1] ?? '.'));
    if (flag !== -1 || (args[0] === 'run' && hasManifest(folder)) || args.includes('-m'))
      this.addCodeIn(canonicalPath(folder));
    // Later files are the server's input, and not its code.
    const script = args.map((argument) => resolve(folder, argument)).find(isScript);
    if (script !== undefined) this.addScript(script);
    return this;
  }

  addProgram(command: string): this {
    const program = findProgram(command, this.searchPath, this.cwd);
    if (program === undefined || this.programs.has(program)) return this;
    this.programs.add(program);
    this.paths.add(program);
    const real = canonicalPath(program);
    // A virtual environment is the folder of a link, and its Python is where the link leads.
    for (const hop of [...linksAlong(program).map(({ path }) => path), real]) this.addInstallation(dirname(hop));
    const interpreter = interpreterOf(real);
    for (const word of interpreter) this.addProgram(word);
    if (interpreter.length > 0 && (isScript(real) || real.includes('/node_modules/'))) this.addScript(real);
    return this;
  }

  private addInstallation(folder: string): void {
    if (!/^(bin|shims)$/.test(basename(folder))) return;
    const prefix = dirname(folder);
    if (this.holdsUserData(prefix)) return;
    const isManager = existsSync(join(prefix, 'shims')) || basename(prefix) === '.volta';
    for (const part of [...installationParts, ...(isManager ? versionManagerParts : [])]) {
      const path = join(prefix, part);
      if (isWithin(canonicalPath(path), prefix)) this.paths.add(path);
    }
  }

  private addScript(script: string): void {
    this.paths.add(script);
    const folder = dirname(canonicalPath(script));
    const modules = ancestorsOf(folder).findLast((above) => basename(above) === 'node_modules');
    if (modules === undefined) this.addCodeIn(folder);
    else this.addModules(dirname(modules));
  }

  private addCodeIn(folder: string): void {
    const root = ancestorsOf(folder).find(hasManifest);
    if (root !== undefined && !this.holdsUserData(root)) this.paths.add(root);
    else
      for (const shared of new Set([folder, root ?? folder]))
        for (const path of codeAmong(shared)) this.paths.add(path);
    this.addModules(folder);
    for (const name of ['.venv', 'venv']) this.addProgram(join(root ?? folder, name, 'bin/python'));
  }

  private addModules(folder: string): void {
    for (const above of ancestorsOf(folder)) {
      for (const name of ['node_modules', 'package.json']) {
        // A link under one of these names must not open up something else.
        if (basename(canonicalPath(join(above, name))) === name) this.paths.add(join(above, name));
      }
    }
  }

  private holdsUserData(folder: string): boolean {
    return this.userFolders.some((userFolder) => isWithin(userFolder, folder));
  }
}

export function isRunByNode(program: string | undefined): boolean {
  return program !== undefined && [program, ...interpreterOf(program)].some((word) => basename(word) === 'node');
}

function hasManifest(folder: string): boolean {
  return manifests.some((name) => existsSync(join(folder, name)));
}

function isScript(path: string): boolean {
  return codeFile.test(path) && existsSync(path) && codeFile.test(canonicalPath(path));
}

/** Links are passed over, since whoever can write to the folder could aim them anywhere. */
function codeAmong(folder: string): string[] {
  const isCode = (entry: Dirent): boolean =>
    entry.isDirectory()
      ? codeFolder.test(entry.name) || existsSync(join(folder, entry.name, '__init__.py'))
      : entry.isFile() &&
        (codeFile.test(entry.name) || [...manifests, 'tsconfig.json', 'uv.lock'].includes(entry.name));
  const entries = existsSync(folder) ? readdirSync(folder, { withFileTypes: true }) : [];
  return entries.filter(isCode).map(({ name }) => join(folder, name));
}

/** The words of a `#!` line, less its flags. */
function interpreterOf(program: string): string[] {
  const start = Buffer.alloc(256);
  const descriptor = openSync(program, 'r');
  readSync(descriptor, start);
  closeSync(descriptor);
  const line = /^#!(.*)/.exec(start.toString())?.[1] ?? '';
  return line.split(/\s+/).filter((word) => word !== '' && !word.startsWith('-'));
}
