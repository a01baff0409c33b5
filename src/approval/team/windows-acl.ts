// Who may change a file on Windows, from its security descriptor in SDDL.
import { statOf } from '../../base/files';
import { askPowerShell, powerShellString, windowsPowerShell } from '../../base/powershell';

const trustedInstaller = 'S-1-5-80-956008885-3418522649-1831038044-1853292631-2271478464';
/** Administrators, the system, the built-in Administrator and the domain's administrators. */
const administrators = ['BA', 'SY', 'LA', 'DA', trustedInstaller];

/** Delete, delete a child, change the permissions, take ownership, and everything. */
const toReplace = 0x10000 | 0x40 | 0x40000 | 0x80000 | 0x10000000;
/** Write, append and generic write. In a folder, the first two add a file or a folder. */
const toWrite = 0x2 | 0x4 | 0x40000000;
const namedRights: Readonly<Record<string, number>> = {
  ...{ GA: 0x10000000, GW: 0x40000000, GR: 0, GX: 0, FA: 0x1f01ff, FW: 0x120116, FR: 0, FX: 0 },
  ...{
    SD: 0x10000,
    WD: 0x40000,
    WO: 0x80000,
    RC: 0,
    CC: 0,
    DC: 0x2,
    LC: 0x4,
    SW: 0,
    RP: 0,
    WP: 0,
    DT: 0x40,
    LO: 0,
    CR: 0,
  },
};

/** Further up, others may add entries, as everyone may in `C:\`, as long as they can replace none. */
export function isForAdministrators(descriptor: string, isFurtherUp: boolean): boolean {
  const [, owner = '', entries] = /^O:(.+?)G:.*?D:[A-Z]*((?:\([^()]*\))+)(?:S:.*)?$/.exec(descriptor) ?? [];
  if (entries === undefined || !administrators.includes(owner)) return false;
  const forbidden = isFurtherUp ? toReplace : toReplace | toWrite;
  return entries
    .slice(1, -1)
    .split(')(')
    .every((entry) => {
      const [type, flags = '', rights = '', , , account = ''] = entry.split(';');
      const isInForce = type !== 'D' && !pairsOf(flags).includes('IO');
      return !isInForce || administrators.includes(account) || (maskOf(rights) & forbidden) === 0;
    });
}

const known = new Map<string, { readonly stamp: string; readonly descriptors: string[] }>();

/** One for each path, or none if Windows does not tell. PowerShell is slow, so it is asked again only after a change. */
export function securityDescriptors(paths: readonly string[]): string[] {
  const key = paths.map(powerShellString).join(',');
  const stamp = paths.map((path) => statOf(path)?.ctimeMs).join();
  const before = known.get(key);
  if (before?.stamp === stamp) return before.descriptors;
  const descriptors = askPowerShell(windowsPowerShell(), `(Get-Acl -LiteralPath ${key} -ErrorAction Stop).Sddl`);
  if (descriptors.length !== paths.length) return [];
  known.set(key, { stamp, descriptors });
  return descriptors;
}

/** A name that we do not know counts as every right. */
function maskOf(rights: string): number {
  if (rights.startsWith('0x')) return Number(rights);
  return pairsOf(rights).reduce((mask, name) => mask | (namedRights[name] ?? -1), 0);
}

function pairsOf(text: string): string[] {
  return text.match(/../g) ?? [];
}
