import { UserError } from '../base/errors';
import { megabyte, readBytes, statOf } from '../base/files';
import { storePath, type Machine } from '../base/machine';
import { posixString } from '../base/posix-string';
import { powerShellString } from '../base/powershell';
import { heldPrograms } from '../clients';
import { Places } from '../config/places';
import { lineEndingOf } from '../config/splice';
import { shellLauncherPath } from '../protection/installation';
import { removeEmptyFolders, rewriteFile } from './config/file';
import type { Difference } from './difference';
import { withLedger, type Ledger } from './ledger';
import { windowsProfiles } from './powershell-profiles';

/** `clients` sends the terminal clients through `exec`; `path` puts `mcp-latch` on PATH. */
export type ShellFeature = 'clients' | 'path';

const maxBytes = 16 * megabyte;
const features: readonly ShellFeature[] = ['clients', 'path'];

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
export function shellProfiles(places: Places, { asksPowerShell = true } = {}): string[] {
  const { machine, paths } = places;
  const zsh = paths.join(places.movedBy('ZDOTDIR') ?? places.home(), '.zshrc');
  // Terminals on macOS start login shells, which do not read .bashrc.
  const bashFiles =
    machine.platform === 'darwin' ? ['.bash_profile', '.bash_login', '.profile'].map((name) => places.home(name)) : [];
  const bash = bashFiles.find((file) => statOf(file)) ?? bashFiles[0] ?? places.home('.bashrc');
  const powerShellFiles =
    machine.platform !== 'win32'
      ? [places.xdgConfig('powershell/profile.ps1')]
      : asksPowerShell
        ? windowsProfiles(machine)
        : [];
  const all = [
    { shell: 'bash', file: bash, sign: bash },
    { shell: 'zsh', file: zsh, sign: zsh },
    { shell: 'fish', file: places.xdgConfig('fish/config.fish'), sign: places.xdgConfig('fish') },
    ...powerShellFiles.map((file) => ({ shell: 'pwsh', file, sign: paths.dirname(file) })),
  ];
  const login = machine.platform === 'win32' ? 'pwsh' : paths.basename(machine.env.SHELL ?? 'bash');
  return all.filter(({ shell, sign }) => shell === login || statOf(sign)).map(({ file }) => file);
}

/** Adds a marked block to the end of each file, in place of an earlier one. The launcher must be installed. */
export function addToShells(machine: Machine, profiles: readonly string[], feature: ShellFeature): Promise<void> {
  return withLedger(machine, (ledger) => writeBlocks(machine, profiles, feature, ledger));
}

/** The start-up files that have a block of ours, whether or not the ledger knows of them. */
export function shellFilesInUse(places: Places, ledger: Ledger, options = { asksPowerShell: false }): string[] {
  const files = new Set([...Object.keys(ledger.shellFiles), ...shellProfiles(places, options)]);
  return [...files].filter((file) => places.attempt(() => features.some((feature) => hasShellFeature(file, feature))));
}

/** A block that the user has deleted is not wanted any more. */
export function shellDifferences(machine: Machine, files: readonly string[]): Difference[] {
  return files.flatMap((file) => {
    const text = readBytes(file, maxBytes)?.toString().replaceAll('\r\n', '\n') ?? '';
    return features
      .filter(
        (feature) => text.includes(opening(feature)) && !text.includes(blockOf(machine, file, feature).join('\n')),
      )
      .map((feature) => ({ code: 'shell', file, repair: (ledger) => writeBlocks(machine, [file], feature, ledger) }));
  });
}

function writeBlocks(machine: Machine, profiles: readonly string[], feature: ShellFeature, ledger: Ledger): void {
  if (machine.platform === 'win32') requireWorkingOnWindows(machine, profiles, feature);
  for (const file of profiles) {
    const block = ['', ...blockOf(machine, file, feature), ''];
    const created = rewriteFile({ file }, (text = '') => withoutBlock(text, feature) + block.join(lineEndingOf(text)));
    ledger.shellFiles[file] ??= { created };
  }
}

function blockOf(machine: Machine, file: string, feature: ShellFeature): string[] {
  const dialect = file.endsWith('.ps1') ? powerShell : file.endsWith('.fish') ? fish : posix;
  const launcher = dialect.quote(shellLauncherPath(machine, dialect === powerShell ? 'powerShell' : 'posix'));
  const lines =
    feature === 'path'
      ? [dialect.path(dialect.quote(storePath(machine, 'bin')))]
      : heldPrograms.map((program) => dialect.client(program, launcher));
  return [opening(feature), ...lines, closing(feature)];
}

function requireWorkingOnWindows(machine: Machine, profiles: readonly string[], feature: ShellFeature): void {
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
export function removeFromShells(machine: Machine, unwanted = features): Promise<void> {
  return withLedger(machine, (ledger) => {
    const places = new Places(machine, { folders: [] });
    for (const file of shellFilesInUse(places, ledger, { asksPowerShell: true })) {
      const { created = [] } = ledger.shellFiles[file] ?? {};
      rewriteFile({ file }, (text) => {
        const rest = text && unwanted.reduce(withoutBlock, text);
        return rest === '' && created.length > 0 ? undefined : rest;
      });
      removeEmptyFolders(created);
    }
    const inUse = shellFilesInUse(places, ledger);
    ledger.shellFiles = Object.fromEntries(Object.entries(ledger.shellFiles).filter(([file]) => inUse.includes(file)));
  });
}

export function hasShellFeature(file: string, feature: ShellFeature): boolean {
  return readBytes(file, maxBytes)?.includes(opening(feature)) ?? false;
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
