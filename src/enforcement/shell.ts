import { UserError } from '../base/errors';
import { megabyte, readBytes, statOf } from '../base/files';
import { storePath, type Machine } from '../base/machine';
import { posixString } from '../base/posix-string';
import { powerShellString } from '../base/powershell';
import { heldPrograms } from '../discovery/clients';
import type { Places } from '../discovery/places';
import { shellLauncherPath } from '../protection/installation';
import { removeEmptyFolders, rewriteFile } from './config-edit/file';
import { lineEndingOf } from './config-edit/layout';
import { withLedger } from './ledger';
import { windowsProfiles } from './powershell-profiles';

/** `clients` sends the terminal clients through `exec`; `path` puts `mcp-latch` on PATH. */
export type ShellFeature = 'clients' | 'path';

export interface ShellProfile {
  readonly shell: string;
  readonly file: string;
  readonly dialect: Dialect;
}

/** Each snippet does nothing once the launcher or the client is gone. */
interface Dialect {
  quote(path: string): string;
  client(program: string, launcher: string): string;
  path(folder: string): string;
}

const posix: Dialect = {
  // Git Bash spells a drive without the colon that would split PATH.
  quote: (path) =>
    posixString(
      path.replace(
        /^(\w):(\\.*)/,
        (_, drive: string, rest: string) => `/${drive.toLowerCase()}${rest.replaceAll('\\', '/')}`,
      ),
    ),
  client: (program, launcher) =>
    `if [ -x ${launcher} ] && command -v ${program} >/dev/null; then function ${program} { ${launcher} exec -- ${program} "$@"; }; fi`,
  path: (folder) => `case ":$PATH:" in *:${folder}:*) ;; *) export PATH="$PATH":${folder} ;; esac`,
};

const fish: Dialect = {
  quote: (text) => `'${text.replace(/['\\]/g, '\\$&')}'`,
  client: (program, launcher) =>
    `if test -x ${launcher}; and command -q ${program}; function ${program}; ${launcher} exec -- ${program} $argv; end; end`,
  path: (folder) => `contains ${folder} $PATH; or set -gx PATH $PATH ${folder}`,
};

const powerShell: Dialect = {
  quote: powerShellString,
  client(program, launcher) {
    const call = `& ${launcher} exec '--' ${program} @args`;
    const body = `if ($MyInvocation.ExpectingInput) { $input | ${call} } else { ${call} }`;
    return `if ((Test-Path -LiteralPath ${launcher}) -and (Get-Command ${program} -ErrorAction Ignore)) { function ${program} { ${body} } }`;
  },
  path: (folder) => `$env:PATH += [IO.Path]::PathSeparator + ${folder}`,
};

/** The start-up file of the login shell, and of each other shell that shows signs of use. */
export function shellProfiles(places: Places): ShellProfile[] {
  const { machine, paths } = places;
  const zsh = paths.join(places.movedBy('ZDOTDIR') ?? places.home(), '.zshrc');
  // Terminals on macOS start login shells, which do not read .bashrc.
  const bashFiles =
    machine.platform === 'darwin' ? ['.bash_profile', '.bash_login', '.profile'].map((name) => places.home(name)) : [];
  const bash = bashFiles.find((file) => statOf(file)) ?? bashFiles[0] ?? places.home('.bashrc');
  const powerShellFiles =
    machine.platform === 'win32' ? windowsProfiles(machine) : [places.xdgConfig('powershell/profile.ps1')];
  const all = [
    { shell: 'bash', file: bash, sign: bash, dialect: posix },
    { shell: 'zsh', file: zsh, sign: zsh, dialect: posix },
    { shell: 'fish', file: places.xdgConfig('fish/config.fish'), sign: places.xdgConfig('fish'), dialect: fish },
    ...powerShellFiles.map((file) => ({ shell: 'pwsh', file, sign: paths.dirname(file), dialect: powerShell })),
  ];
  const login = machine.platform === 'win32' ? 'pwsh' : paths.basename(machine.env.SHELL ?? 'bash');
  return all
    .filter(({ shell, sign }) => shell === login || statOf(sign))
    .map(({ shell, file, dialect }) => ({ shell, file, dialect }));
}

/** Adds a marked block to the end of each file, in place of an earlier one. The launcher must be installed. */
export function addToShells(machine: Machine, profiles: readonly ShellProfile[], feature: ShellFeature): Promise<void> {
  return withLedger(machine, (ledger) => {
    if (machine.platform === 'win32') requireWorkingOnWindows(machine, profiles, feature);
    for (const { file, dialect } of profiles) {
      const launcher = shellLauncherPath(machine, dialect === powerShell ? 'powerShell' : 'posix');
      const lines =
        feature === 'path'
          ? [dialect.path(dialect.quote(storePath(machine, 'bin')))]
          : heldPrograms.map((program) => dialect.client(program, dialect.quote(launcher)));
      const block = ['', opening(feature), ...lines, closing(feature), ''];
      const created = rewriteFile(
        { file },
        (text = '') => withoutBlock(text, feature) + block.join(lineEndingOf(text)),
      );
      ledger.shellFiles[file] ??= { created };
    }
  });
}

function requireWorkingOnWindows(machine: Machine, profiles: readonly ShellProfile[], feature: ShellFeature): void {
  if (profiles.length === 0)
    throw new UserError(
      'No shell was set up, because PowerShell may not run a profile here. Run "Set-ExecutionPolicy -Scope CurrentUser RemoteSigned" in it, restart the editor and try again.',
    );
  if (feature === 'clients' && !statOf(shellLauncherPath(machine, 'powerShell')))
    throw new UserError(
      'No shell was set up, because on Windows that needs Node.js 20.19 or later on PATH. Install it, restart the editor and try again.',
    );
}

/** Removes our blocks and nothing else. */
export function removeFromShells(machine: Machine, features: readonly ShellFeature[]): Promise<void> {
  return withLedger(machine, (ledger) => {
    for (const [file, { created }] of Object.entries(ledger.shellFiles)) {
      rewriteFile({ file }, (text) => {
        const rest = text && features.reduce(withoutBlock, text);
        return rest === '' && created.length > 0 ? undefined : rest;
      });
      removeEmptyFolders(created);
    }
    const isInUse = (file: string): boolean => hasShellFeature(file, 'clients') || hasShellFeature(file, 'path');
    ledger.shellFiles = Object.fromEntries(Object.entries(ledger.shellFiles).filter(([file]) => isInUse(file)));
  });
}

export function hasShellFeature(file: string, feature: ShellFeature): boolean {
  return readBytes(file, 16 * megabyte)?.includes(opening(feature)) ?? false;
}

function opening(feature: ShellFeature): string {
  return `# >>> mcp-latch ${feature} >>>`;
}

function closing(feature: ShellFeature): string {
  return `# <<< mcp-latch ${feature} <<<`;
}

function withoutBlock(text: string, feature: ShellFeature): string {
  const start = text.indexOf(opening(feature));
  const end = text.indexOf(closing(feature), start);
  if (start < 0 || end < 0) return text;
  const before = text.slice(0, start).replace(/\r?\n$/, '');
  const after = text.slice(end + closing(feature).length).replace(/^\r?\n/, '');
  const wouldJoinLines = /[^\n]$/.test(before) && /^[^\r\n]/.test(after);
  return before + (wouldJoinLines ? lineEndingOf(text) : '') + after;
}
