import { kept } from '../base/collections';
import type { Machine } from '../base/machine';
import { askPowerShell, windowsPowerShell } from '../base/powershell';
import { windowsProgram } from '../base/programs';

const runsUnsignedScripts = ['RemoteSigned', 'Unrestricted', 'Bypass'];
const known = new WeakMap<Machine, string[]>();

/** The profile of each PowerShell on Windows that would load ours. Asked once, since each takes a second to start. */
export function windowsProfiles(machine: Machine): string[] {
  const programs = [windowsProgram('pwsh.exe', machine.env), windowsPowerShell()];
  return kept(known, machine, () => programs.flatMap((program) => loadedProfile(program, machine) ?? []));
}

/**
 * Only PowerShell knows where Documents is, as on OneDrive. Under a stricter policy, the default of version 5.1, a
 * profile only makes each new shell print an error.
 */
export function loadedProfile(program: string, { env }: Machine): string | undefined {
  // As numbers, since the console's code page may lack a letter of the path.
  const script = "[string](Get-ExecutionPolicy); [int[]][char[]]$PROFILE.CurrentUserAllHosts -join ' '";
  const [policy = '', path] = askPowerShell(program, script, env);
  if (path === undefined || !runsUnsignedScripts.includes(policy)) return undefined;
  return String.fromCharCode(...path.split(' ').map(Number));
}
