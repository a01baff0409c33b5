import type { Machine } from '../base/machine';
import { readEnvFile } from '../config/formats/env';
import type { Declaration } from '../config/model';
import type { Places } from '../config/places';
import { interpolate, type Reference } from '../config/variables';
import { expandHome, workspaceSettings } from '../config/workspace';
import type { Dialect } from './dialect';

const maxNesting = 8;
const shellReference = /^\$\{([A-Za-z_]\w*)(?::-(.*))?\}$/s;

export interface Resolving {
  readonly dialect: Dialect;
  /** The open folder in which the server is started, as the client spells it. */
  readonly folder: string | undefined;
  /** What fills `${NAME}` and `$NAME`. By default, the machine's environment. */
  readonly variables?: Machine['env'];
  /** The value of a reference that only the client knows. Undefined leaves it as it is written. */
  readonly ask?: (reference: Reference) => string | undefined;
}

/** Says what a declaration launches: for the editor's gate, for the launcher and for the pins. */
export class Resolver {
  constructor(
    private readonly declaration: Pick<Declaration, 'launch' | 'pluginRoot'>,
    private readonly places: Places,
    private readonly resolving: Resolving,
  ) {}

  argv(): string[] | undefined {
    const { command, args } = this.declaration.launch;
    return command === undefined ? undefined : [command, ...args].map((text) => this.path(text));
  }

  cwd(): string {
    const { paths } = this.places;
    const { cwd } = this.declaration.launch;
    const path = cwd && !this.resolving.dialect.ignoresFolders ? this.path(cwd) : this.base;
    return paths.isAbsolute(path) ? path : paths.join(this.base, path);
  }

  /** What the entry sets, its env file first. Undefined removes a variable. Throws `UnreadableFile`. */
  env(): Map<string, string | undefined> {
    const { machine, paths } = this.places;
    const { dialect } = this.resolving;
    const { envFile, env } = this.declaration.launch;
    const hasFile = envFile !== undefined && !dialect.ignoresFolders;
    const declared = new Map<string, string | undefined>(
      hasFile ? readEnvFile(paths.resolve(this.base, this.path(envFile)), this.places) : [],
    );
    for (const [name, value] of env) {
      const extendsPath = dialect.appendsPath && name.toUpperCase() === 'PATH';
      // The client works on a plain copy of its environment, in which case matters on Windows too.
      const before = extendsPath && (declared.get(name) ?? { ...machine.env }[name]);
      declared.set(name, value === null ? undefined : (before ? before + paths.delimiter : '') + this.text(value));
    }
    return declared;
  }

  url(): string | undefined {
    const { url } = this.declaration.launch;
    return url === undefined ? undefined : this.text(url);
  }

  headers(): [string, string][] {
    return Array.from(this.declaration.launch.headers, ([name, value]) => [name, this.text(value)]);
  }

  path(text: string): string {
    return this.resolving.dialect.expandsHome ? expandHome(this.text(text), this.places.machine.home) : this.text(text);
  }

  private get base(): string {
    return this.resolving.folder ?? this.places.machine.home;
  }

  private text(text: string, depth = 0): string {
    const { dialect, ask } = this.resolving;
    return interpolate(text, (reference) => {
      const { syntax, name, start, end } = reference;
      // To a client that knows only `${NAME}`, `${workspaceFolder}` is a variable like any other.
      if (syntax === 'braced' || !dialect.syntaxes.includes(syntax)) {
        const [, variable, fallback] = shellReference.exec(text.slice(start, end)) ?? [];
        return variable && dialect.syntaxes.includes('braced') ? (this.variable(variable) ?? fallback) : undefined;
      }
      if (syntax === 'bare' || syntax === 'percent' || syntax === 'unprefixed') return this.variable(name);
      if (syntax !== 'config') return this.valueOf(reference) ?? ask?.(reference);
      const value = depth < maxNesting ? (this.setting(name) ?? ask?.(reference)) : undefined;
      return value && this.text(value, depth + 1);
    });
  }

  private variable(name: string): string | undefined {
    return (this.resolving.variables ?? this.places.machine.env)[name];
  }

  /** From the disk, where it is pinned, and not from the editor's memory. */
  private setting(key: string): string | undefined {
    const { folder } = this.resolving;
    const files = workspaceSettings(key, this.places, folder === undefined ? [] : [folder]);
    return settingText(files.find(({ values }) => values.length > 0)?.values.at(-1));
  }

  private valueOf({ syntax, name, argument }: Reference): string | undefined {
    const { machine, paths, workspace } = this.places;
    const { folder } = this.resolving;
    if (syntax === 'env') return machine.env[name] ?? '';
    if (syntax === 'plugin') {
      if (name.endsWith('PROJECT_DIR')) return folder;
      return /ROOT$|^extensionPath$|^__dirname$/.test(name) ? this.declaration.pluginRoot : undefined;
    }
    if (syntax !== 'editor') return undefined;

    const isNamed = (open: string): boolean => (workspace.names?.[open] ?? paths.basename(open)) === argument;
    const target = argument === undefined ? folder : workspace.folders.find(isNamed);
    switch (name) {
      case 'userHome':
        return machine.home;
      case 'pathSeparator':
      case '/':
        return paths.sep;
      case 'workspaceFolder':
      case 'workspaceRoot':
      case 'cwd':
        // VS Code's own paths begin with `c:`, and its variables with `C:`.
        return target?.replace(/^[a-z]:/, (drive) => drive.toUpperCase());
      case 'workspaceFolderBasename':
      case 'workspaceRootFolderName':
        return target && paths.basename(target);
      default:
        return undefined;
    }
  }
}

/** A setting as `${config:…}` gives it. */
export function settingText(value: unknown): string | undefined {
  const isScalar = typeof value === 'string' || typeof value === 'number' || typeof value === 'boolean';
  return isScalar ? String(value) : undefined;
}
