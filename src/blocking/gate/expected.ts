import { canonicalPath } from '../../base/files';
import { isObject } from '../../base/json';
import type { Machine } from '../../base/machine';
import type { Declaration, Launch } from '../../config/model';
import type { Places } from '../../config/places';
import { writtenLaunch } from '../../config/wrapper';
import { editorDialects, type Dialect } from '../../launch/dialect';
import { Resolver, settingText } from '../../launch/resolver';
import { ownHeaders, plainUrl, type Host } from './attempt';
import { fits, unknown } from './pattern';

/** Any other reference may change its value while no file does. */
const unsteadyReference = /\$\{(?!workspaceFolder|userHome|input:)/;

/** What VS Code makes of one declaration in one folder. Each value is a pattern for `fits`. */
export class Expected {
  /** As the file has it, which for a wrapped entry is a start of our launcher. */
  readonly launch: Launch;
  private readonly resolver: Resolver;
  /** The argv and URL, which every launch is compared with. */
  private readonly steady: { readonly argv?: readonly string[]; readonly url?: string } | undefined;

  constructor(
    readonly declaration: Declaration,
    private readonly dialect: Dialect,
    /** As the editor spells it, links and all. */
    folder: string | undefined,
    private readonly places: Places,
    host: Host,
  ) {
    const launch = (this.launch = writtenLaunch(declaration));
    this.resolver = new Resolver({ launch }, places, {
      dialect,
      folder,
      ask: ({ syntax, name }) => (syntax === 'config' ? settingText(host.userSetting(name)) : unknown),
    });
    const isSteady = ![launch.command, launch.url, ...launch.args].some((text) => unsteadyReference.test(text ?? ''));
    this.steady = isSteady ? { argv: this.argv(), url: this.url() } : undefined;
  }

  /** One for each folder in which the editor may resolve the declaration, and each way in which it may. */
  static of(declaration: Declaration, places: Places, host: Host): Expected[] {
    const { folders } = places.workspace;
    const own = folders.filter(
      (folder) => places.once(`canonical ${folder}`, () => canonicalPath(folder)) === declaration.folder,
    );
    return editorDialects(declaration, host.version).flatMap((dialect) =>
      (own.length > 0 ? own : [...folders, undefined]).map(
        (folder) => new Expected(declaration, dialect, folder, places, host),
      ),
    );
  }

  argv(): readonly string[] | undefined {
    return this.steady ? this.steady.argv : this.resolver.argv();
  }

  /** Windows ignores case, and VS Code spells a drive now `c:` and now `C:`. */
  isCwd(folder: string): boolean {
    const spelling = (path: string): string => (this.places.machine.platform === 'win32' ? path.toLowerCase() : path);
    return fits(spelling(folder), spelling(this.cwd()));
  }

  private cwd(): string {
    // A value that only the workbench knows may be a whole path.
    const written = this.dialect.ignoresFolders ? '' : this.resolver.path(this.launch.cwd ?? '');
    return written.startsWith(unknown) ? written : this.resolver.cwd();
  }

  /** Throws `UnreadableFile`. */
  env(): Map<string, string> {
    const { machine } = this.places;
    return asSpawned(new Map([...Object.entries(machine.env), ...this.resolver.env()]), machine);
  }

  /** In the spelling of `plainUrl`. */
  url(): string | undefined {
    if (this.steady) return this.steady.url;
    const url = this.resolver.url();
    return url === undefined ? undefined : plainUrl(url);
  }

  headers(): Map<string, string> {
    return ownHeaders(this.resolver.headers());
  }

  /** Whether a value that only the workbench knows decides what runs or what is contacted. */
  hasUnknowns(): boolean {
    return [...(this.argv() ?? []), this.url() ?? '', this.cwd()].some((text) => text.includes(unknown));
  }

  startsByItself(): boolean {
    const { entry, inputs, file } = this.declaration;
    const isLoaded = file === this.places.workspace.file || /[\\/](\.vscode|User)[\\/]mcp\.json$/.test(file);
    return isLoaded && !this.dialect.ignoresFolders && isObject(entry.dev) && inputs.length === 0;
  }
}

/** Of names that differ only in case, Node passes the first in sort order on Windows. */
function asSpawned(env: ReadonlyMap<string, string | undefined>, { platform }: Machine): Map<string, string> {
  const spawned = new Map<string, string>();
  const seen = new Set<string>();
  for (const name of [...env.keys()].sort()) {
    const [key, value] = [platform === 'win32' ? name.toUpperCase() : name, env.get(name)];
    if (!seen.has(key) && value !== undefined) spawned.set(name, value);
    seen.add(key);
  }
  return spawned;
}
