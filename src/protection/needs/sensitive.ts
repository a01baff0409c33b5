import { statSync } from 'node:fs';
import { basename, relative, sep } from 'node:path';
import { unlessFailing } from '../../base/errors';
import { canonicalPath, isWithin } from '../../base/files';
import { serversFolder, storePath, type Machine } from '../../base/machine';

/** At the top of a home: where programs keep their sign-ins, and what a shell or a desktop runs. */
const settingsInHome = /^(\..*|Library|AppData|snap|bin)$/i;
const credentialName =
  /^(\.(ssh|gnupg|aws|azure|kube|docker|git|npmrc|netrc|pgpass|env(\..*)?|envrc)|id_(rsa|dsa|ecdsa|ed25519)\w*|.*\.(pem|key|p12|pfx|kdbx)|\.?(secrets?|credentials|token)|.*(secret|credential|service[-_]?account|token).*\.(json|txt|ya?ml|toml))$/i;
const systemPlace =
  /^(\/private)?\/((etc|proc|sys|dev|run|boot|root|var\/(run|lib|log|spool))(\/|$)|(tmp|var|var\/tmp|opt|mnt|media|srv|Volumes)$)/;
const serverTemporary = /\/mcp-latch-[\da-f]{16}(\/|$)/;
const anyHome = /^(\/mnt\/[a-z](?=\/|$))?(\/(home|Users)(\/[^/]+)?)?(?=\/|$)/;

/** Completes "…, which …" for a real path that is never proposed, and that gets a warning when a user grants it. */
export function whySensitive(path: string, machine: Machine): string | undefined {
  const home = canonicalPath(machine.home);
  const wholeHome = 'holds a whole home folder, with its keys, tokens and shell profiles';
  if (isWithin(home, path)) return wholeHome;
  const ours = [storePath(machine), serversFolder(machine)].map(canonicalPath);
  if (ours.some((folder) => isWithin(path, folder) || isWithin(folder, path)) || serverTemporary.test(path))
    return "holds MCP Latch's own files";

  const isInHome = isWithin(path, home);
  const otherHome = isInHome ? '' : (anyHome.exec(path)?.[0] ?? '');
  if (otherHome === path) return wholeHome;
  const steps = (isInHome ? relative(home, path) : path.slice(otherHome.length + 1)).split(sep);
  if (credentialName.test(basename(path)) || steps.some((step) => step.startsWith('.') && credentialName.test(step)))
    return 'may hold credentials';
  if ((isInHome || otherHome !== '') && settingsInHome.test(steps[0] ?? ''))
    return 'is where programs keep their settings and sign-ins';
  if (!isInHome && systemPlace.test(path)) return 'is shared with the rest of the system';
  const stats = unlessFailing(undefined, () => statSync(path));
  return stats && !stats.isFile() && !stats.isDirectory() ? 'is a socket or a device' : undefined;
}
