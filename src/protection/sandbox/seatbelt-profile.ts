import { ancestorsOf, isWithin } from '../../base/files';
import { allowedPorts } from '../network/allowlist';
import type { Plan } from './plan';

const systemPaths =
  `/usr /bin /sbin /System/Library /System/Cryptexes /System/Volumes/Preboot/Cryptexes /Library/Apple /Library/Frameworks
  /Library/Java /Library/Developer/CommandLineTools /opt/homebrew/Cellar /opt/homebrew/opt /opt/homebrew/lib
  /opt/homebrew/bin /opt/homebrew/etc/openssl@3 /opt/homebrew/etc/ca-certificates /nix/store /private/etc
  /private/var/db/timezone /private/var/db/dyld /private/var/select /dev/random /dev/urandom`.split(/\s+/);
const devices = ['/dev/null', '/dev/zero', '/dev/fd', '/dev/dtracehelper'];
const services = ['system.opendirectoryd.libinfo', 'system.logger', 'logd', 'bsd.dirhelper'];
/** For certificates and proxy settings. They can fetch on a caller's behalf, so a server with no host gets none. */
const servicesForHosts = ['trustd.agent', 'SecurityServer', 'SystemConfiguration.configd'];
/** What runtimes ask of the machine. The arguments and environments of other processes are not among it. */
const kernelFacts = `kern.argmax kern.boottime kern.hostname kern.max kern.ngroups kern.os kern.secure_kernel kern.tcsm_
  kern.usrstack kern.version kern.proc.pid. kern.proc.pgrp. hw. machdep. net.routetable. vm.loadavg sysctl.proc_
  security.mac.lockdown_mode_state`.split(/\s+/);

/** The Seatbelt profile for a plan whose paths have their links resolved. A later rule overrides an earlier one. */
export function seatbeltProfile(plan: Plan, proxyPort?: number): string {
  const isInHidden = (path: string): boolean => plan.hidden.some((folder) => isWithin(path, folder));
  const fixedFolders = [...new Set([...plan.configs, ...plan.hidden].flatMap((path) => ancestorsOf(path)))];
  const ports = plan.network.allowLocalhost ? ['*'] : [proxyPort ?? [], allowedPorts(plan.network)].flat();
  const names = [...services, ...(plan.network.allowedHosts.length > 0 ? servicesForHosts : [])];
  const reachable = names.map((name) => `com.apple.${name}`);
  return [
    '(version 1)',
    '(deny default)',
    '(allow process-exec process-fork ipc-posix-sem file-read-metadata)',
    '(allow signal process-info* (target same-sandbox))',
    ...rule('allow sysctl-read', 'sysctl-name-prefix', kernelFacts),
    // Java asks a question through the first of these, and V8 turns on a mitigation through the second.
    ...rule('allow sysctl-read sysctl-write', 'sysctl-name', ['kern.grade_cputype', 'kern.tcsm_enable']),
    ...rule('allow mach-lookup', 'global-name', reachable),
    ...rule('allow file-read*', 'literal', ['/', plan.cwd]),
    ...rule('allow file-read* file-map-executable', 'subpath', [...systemPaths, ...plan.read]),
    ...rule('allow file-read* file-write* file-map-executable', 'subpath', [...devices, ...plan.write]),
    ...rule('deny file-read-data file-read-xattr file-write*', 'subpath', plan.hidden),
    ...rule('allow file-read-data file-read-xattr', 'subpath', [...plan.read, ...plan.write].filter(isInHidden)),
    ...rule('allow file-write*', 'subpath', plan.write.filter(isInHidden)),
    ...rule('deny file-write*', 'subpath', plan.configs),
    // Renaming a folder would move what is in it out from under its rule.
    ...rule('deny file-write-unlink', 'literal', fixedFolders),
    ...ports.map((port) => `(allow network-outbound (remote ip "localhost:${port}"))`),
  ].join('\n');
}

/** No rule for no values: without a filter it would apply to everything. */
function rule(action: string, filter: string, values: readonly string[]): string[] {
  const filters = values.map((value) => `(${filter} "${value.replace(/["\\]/g, '\\$&')}")`);
  return values.length === 0 ? [] : [`(${action} ${filters.join(' ')})`];
}
