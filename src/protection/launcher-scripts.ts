// The scripts in the store's `bin` folder, which start the installed copy of the command line.
import { win32 } from 'node:path';
import { posixString } from '../base/posix-string';
import { powerShellString } from '../base/powershell';
import type { Environment } from './server';

export interface Runtime {
  readonly node: string;
  /** The editor's own program, which acts as Node only when a variable says so. */
  readonly isElectron: boolean;
}

export interface Installation {
  readonly home: string;
  readonly cli: string;
  readonly runtime: Runtime;
  /** Set for a script that takes a runner's place on `PATH`. It then calls `run <folder> <runner>`. */
  readonly standsInFor?: { readonly runner: string; readonly folder: string };
}

/** Variables of a wrapped entry that would act on the launcher itself. It sets them aside for the server. */
export const setAside = ['NODE_OPTIONS', 'NODE_COMPILE_CACHE', 'OPENSSL_CONF', 'HOME', 'USERPROFILE'];
export const asidePrefix = 'MCP_LATCH_ASIDE_';
/** Prints the path of a Node that is new enough for us, and fails on any other. */
export const nodeProbe = "process.getBuiltinModule('node:crypto').hash.name && process.execPath";

const notice = 'Written by MCP Latch, which replaces it when it is upgraded.';
const noNode = 'mcp-latch: its Node is gone, and no other was found. Install Node.js, or open the editor.';
const usualFolders = ['/opt/homebrew/bin', '/usr/local/bin', '/usr/bin'];

/** The environment as the client gave it to the launcher. */
export function clientEnvironment(env: Environment): Environment {
  const isOurs = (name: string): boolean => name.startsWith(asidePrefix) || /^MCP_LATCH_(NODE|PROFILE)$/.test(name);
  const restored = setAside.map((name) => [name, env[asidePrefix + name]] as const).filter(([, value]) => value);
  return Object.fromEntries([...Object.entries(env).filter(([name]) => !isOurs(name)), ...restored]);
}

export function posixLauncher({ home, cli, runtime, standsInFor }: Installation): string {
  // A version manager keeps each release in a folder that is named after it.
  const otherReleases = runtime.node
    .split(/(?<=\/)[^/]*(?:\d+\.\d+\.\d+|[\da-f]{40})[^/]*(?=\/)/)
    .map(posixString)
    .join('*');
  const first = standsInFor && ['run', standsInFor.folder, standsInFor.runner].map(posixString).join(' ');
  return `#!/bin/sh
# ${notice}${first ? `\nset -- ${first} "$@"` : ''}

${runtime.isElectron ? 'export ELECTRON_RUN_AS_NODE=1\n' : ''}if [ "$1" = run ]; then
  export ${setAside.map((name) => `${asidePrefix}${name}="$${name}"`).join(' ')}
  unset ${setAside.join(' ')}
  export HOME=${posixString(home)}
fi
start() { exec "$MCP_LATCH_NODE" ${posixString(cli)} "$@"; }
MCP_LATCH_NODE=${posixString(runtime.node)}
[ -x "$MCP_LATCH_NODE" ] && start "$@"
# Under "run", PATH is the server's, and may name a folder that the server can write.
for MCP_LATCH_NODE in ${otherReleases} ${usualFolders.map((folder) => `${folder}/node`).join(' ')} "$([ "$1" = run ] || command -v node)"; do
  case $MCP_LATCH_NODE in /*) ;; *) continue ;; esac
  "$MCP_LATCH_NODE" -p "${nodeProbe}" </dev/null >/dev/null 2>&1 || continue
  unset ELECTRON_RUN_AS_NODE
  start "$@"
done
echo "${noNode}" >&2
exit 2
`;
}

/** cmd.exe reads this in the console's code page, so the home, which may hold any letter, is never spelled out. */
export function batchLauncher({ home, cli, runtime, standsInFor }: Installation): string {
  const pathOf = (file: string): string => {
    const route = win32.relative(home, file);
    const isInHome = !route.startsWith('..') && !win32.isAbsolute(route);
    return isInHome ? `%MCP_LATCH_PROFILE%\\${route.replaceAll('%', '%%')}` : file.replaceAll('%', '%%');
  };
  return `@echo off
rem ${notice}
setlocal DisableDelayedExpansion
goto begin
rem Only in a subroutine is this file's own path always right.
:profile
for %%F in ("%~dp0..\\..") do set "MCP_LATCH_PROFILE=%%~fF"
exit /b
:begin
call :profile
${standsInFor ? '' : 'if not "%~1"=="run" goto find'}
rem Expanded late, a value is never read as a command.
setlocal EnableDelayedExpansion
${setAside.map((name) => `set "${asidePrefix}${name}=!${name}!"\nset "${name}="`).join('\n')}
setlocal DisableDelayedExpansion
set "USERPROFILE=%MCP_LATCH_PROFILE%"
:find
set "MCP_LATCH_NODE=${pathOf(runtime.node)}"
${runtime.isElectron ? 'if exist "%MCP_LATCH_NODE%" set "ELECTRON_RUN_AS_NODE=1"\n' : ''}if exist "%MCP_LATCH_NODE%" goto start
for %%F in (node.exe) do set "MCP_LATCH_NODE=%%~$PATH:F"
if defined MCP_LATCH_NODE goto start
echo ${noNode} 1>&2
exit /b 2
:start
"%MCP_LATCH_NODE%" "${pathOf(cli)}" ${standsInFor ? `run "${pathOf(standsInFor.folder)}" ${standsInFor.runner} ` : ''}%*
`.replaceAll('\n', '\r\n');
}

/** For PowerShell on Windows. Through a batch file, cmd.exe would act on each `&` and `%` in a prompt. */
export function powerShellLauncher({ cli, runtime }: Installation): string {
  const call = `& $node ${powerShellString(cli)} @args`;
  return `# ${notice}
$node = ${runtime.isElectron ? '$null' : `Get-Item -LiteralPath ${powerShellString(runtime.node)} -ErrorAction Ignore`}
if (-not $node) { $node = Get-Command node -CommandType Application -TotalCount 1 -ErrorAction Ignore }
if (-not $node) { Write-Error '${noNode}'; exit 2 }
if ($MyInvocation.ExpectingInput) { $input | ${call} } else { ${call} }
exit $LASTEXITCODE
`;
}
