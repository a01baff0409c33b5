import { spawnSync } from 'node:child_process';
import { systemProgram } from './programs';

/** Windows PowerShell 5.1, which every Windows has. */
export function windowsPowerShell(): string {
  return systemProgram('WindowsPowerShell\\v1.0\\powershell.exe');
}

/** An expression for exactly this text. It is all ASCII, since version 5.1 reads a script in the ANSI code page. */
export function powerShellString(text: string): string {
  const quoted = `'${text.replaceAll("'", "''")}'`;
  const ascii = quoted.replace(/[^ -~]/g, (unit) => `' + [char]${unit.charCodeAt(0)} + '`);
  return ascii === quoted ? quoted : `(${ascii})`;
}

/** The lines that a script prints. None if the program is missing or fails. */
export function askPowerShell(program: string, script: string, env: NodeJS.ProcessEnv = process.env): string[] {
  // These describe the shell that started us, which may be of another version.
  const own = Object.entries(env).filter(([name]) => !/^PS(ModulePath|ExecutionPolicyPreference)$/i.test(name));
  const { status, stdout } = spawnSync(program, ['-NoProfile', '-NonInteractive', '-Command', script], {
    env: Object.fromEntries(own),
    encoding: 'utf8',
    timeout: 30_000,
    windowsHide: true,
  });
  return status === 0 ? stdout.split(/\r?\n/).filter(Boolean) : [];
}
