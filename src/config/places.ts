import type { PlatformPath } from 'node:path';
import { kept } from '../base/collections';
import { ancestorsOf, canonicalPath, unlessUnreadable, UnreadableFile } from '../base/files';
import type { Json } from '../base/json';
import { pathsOf, type Machine } from '../base/machine';
import { maxEntries } from './listing';
import type { Problem, Workspace } from './model';
import { Reader } from './reader';
import { repositoryOf, type Repository } from './repository';
import type { Source } from './source';

const anyName = /^/;

type SourceOptions = Omit<Source, 'file' | 'scope' | 'folder'>;

export interface PlacesOptions {
  /** For a machine whose disk is mounted on another, such as Windows seen from WSL. */
  readonly paths?: PlatformPath;
  /** When false, no folder is listed and no manifest is read, so that only fixed paths come out. */
  readonly searches?: boolean;
}

/** The vocabulary in which a client says where its files are. It never throws: what it cannot read is a problem. */
export class Places {
  readonly paths: PlatformPath;
  /** The open folders, each in its one canonical spelling. */
  readonly folders: readonly string[];
  readonly problems: Problem[] = [];
  /** What `movedBy` has found so far. */
  readonly moved: Record<string, string> = {};
  private readonly searches: boolean;
  private readonly homeFolder: string;
  private readonly remembered = new Map<unknown, unknown>();

  constructor(
    readonly machine: Machine,
    readonly workspace: Workspace,
    readonly reader = new Reader(),
    { paths = pathsOf(machine), searches = true }: PlacesOptions = {},
  ) {
    this.paths = paths;
    this.searches = searches;
    this.folders = [...new Set(workspace.folders.map(canonicalPath))];
    this.homeFolder = canonicalPath(machine.home);
  }

  home(...segments: string[]): string {
    return this.paths.join(this.homeFolder, ...segments);
  }

  /** The folder that an environment variable names, if it is set. */
  movedBy(variable: string): string | undefined {
    const folder = (this.workspace.moved ?? this.machine.env)[variable];
    return folder ? (this.moved[variable] = canonicalPath(this.paths.resolve(folder))) : undefined;
  }

  perPlatform<T>(choices: { linux: T; darwin: T; win32: T }): T {
    const { platform } = this.machine;
    return platform === 'darwin' || platform === 'win32' ? choices[platform] : choices.linux;
  }

  xdgConfig(...segments: string[]): string {
    return this.paths.join(this.movedBy('XDG_CONFIG_HOME') ?? this.home('.config'), ...segments);
  }

  /** Where desktop applications keep their settings. */
  appData(...segments: string[]): string {
    const base = this.perPlatform({
      linux: () => this.xdgConfig(),
      darwin: () => this.home('Library/Application Support'),
      win32: () => this.movedBy('APPDATA') ?? this.home('AppData/Roaming'),
    });
    return this.paths.join(base(), ...segments);
  }

  localAppData(...segments: string[]): string {
    return this.paths.join(this.movedBy('LOCALAPPDATA') ?? this.home('AppData/Local'), ...segments);
  }

  programData(...segments: string[]): string {
    return this.paths.join(this.movedBy('ProgramData') ?? 'C:\\ProgramData', ...segments);
  }

  /** `folder` and every folder above it, nearest first. */
  ancestors(folder: string): string[] {
    return ancestorsOf(folder, this.paths);
  }

  repository(folder: string): Repository | undefined {
    return this.once(`repository of ${folder}`, () =>
      repositoryOf(this.ancestors(folder), this.paths, (path) => this.reader.exists(path)),
    );
  }

  /** `folder` and those above it up to the root of its repository; `folder` alone outside one. */
  upToRepositoryRoot(folder: string): string[] {
    const ancestors = this.ancestors(folder);
    // Codex and Copilot CLI search on past a `.git` folder that is no repository.
    const root = ancestors.find((above) => this.isRepository(above)) ?? this.repository(folder)?.root ?? folder;
    return ancestors.slice(0, ancestors.indexOf(root) + 1);
  }

  private isRepository(folder: string): boolean {
    const { reader, paths } = this;
    const git = paths.join(folder, '.git');
    return (
      reader.exists(git) &&
      (!reader.isFolder(git) || ['HEAD', 'objects', 'refs'].every((name) => reader.exists(paths.join(git, name))))
    );
  }

  /** Like `upToRepositoryRoot`, for a client that searches all the way up outside a repository. */
  upToRepositoryOrTop(folder: string): string[] {
    return this.repository(folder) ? this.upToRepositoryRoot(folder) : this.ancestors(folder);
  }

  /** The open folders, and those above each up to the root of its repository. */
  repositoryFolders(): readonly string[] {
    return this.once('repository folders', () => [
      ...new Set(this.folders.flatMap((it) => this.upToRepositoryRoot(it))),
    ]);
  }

  /** The open folders, and all those above each. */
  foldersToTop(): string[] {
    return this.folders.flatMap((folder) => this.ancestors(folder));
  }

  isInRepository(path: string): boolean {
    const { sep } = this.paths;
    return this.repositoryFolders().some((root) => (path + sep).startsWith(root.endsWith(sep) ? root : root + sep));
  }

  /** Full paths of the matching names in a folder. */
  list(folder: string, pattern = anyName, { mayStopEarly = false } = {}): string[] {
    const names = this.searches ? this.attempt(() => this.reader.list(folder, pattern, mayStopEarly)) : undefined;
    return names?.map((name) => this.paths.join(folder, name)) ?? [];
  }

  /** The matching files at any depth of a folder. Links are followed, as clients follow them. */
  walk(top: string, pattern: RegExp): string[] {
    const [paths, files, visited] = [this.list(top), [] as string[], new Set<string>()];
    if (paths.length > 0) visited.add(canonicalPath(top));
    for (const path of paths) {
      if (!this.reader.isFolder(path)) {
        if (pattern.test(path)) files.push(path);
      } else if (paths.length > maxEntries) {
        const message = `not searched: ${top} holds more than ${maxEntries} entries`;
        this.problems.push({ file: path, line: 1, message });
        break;
      } else if (!visited.has(canonicalPath(path))) {
        visited.add(canonicalPath(path));
        paths.push(...this.list(path));
      }
    }
    return files;
  }

  /** The content of a file that says where other files are, such as a plugin's manifest. */
  value(file: string): Json | undefined {
    return this.searches ? this.attempt(() => this.reader.value(file)) : undefined;
  }

  /** As much as can be read of a file that is a source too, and has its problems reported there. */
  peek(file: string): Json | undefined {
    return this.searches ? unlessUnreadable(() => this.reader.document(file)?.value) : undefined;
  }

  /** A source at `relativePath` in each of `folders`. */
  inFolders(relativePath: string, options: SourceOptions, folders = this.folders): Source[] {
    const { paths } = this;
    return folders.map((folder) => ({
      ...options,
      file: paths.join(folder, relativePath),
      scope: 'workspace',
      folder,
    }));
  }

  ofUser(files: readonly string[], options: SourceOptions): Source[] {
    return files.map((file) => ({ ...options, file, scope: 'user' }));
  }

  /** Work that a thousand servers have in common is done once for each look at the disk. */
  once<T>(key: unknown, compute: () => T): T {
    return kept(this.remembered, key, compute) as T;
  }

  attempt<T>(read: () => T): T | undefined {
    try {
      return read();
    } catch (error) {
      if (!(error instanceof UnreadableFile)) throw error;
      this.problems.push({ file: error.file, line: error.line, message: error.reason });
      return undefined;
    }
  }
}
