import { once } from 'node:events';
import { BlockList, connect, isIP, type Socket } from 'node:net';
import type { Protection } from '../../approval/protection';
import { UserError } from '../../base/errors';
import { visible } from '../../base/visible';
import type { Notice } from '../notice';

export type NetworkPolicy = Pick<Protection, 'allowedHosts' | 'allowLocalhost'>;
/** Asked at each connection, so that a change needs no restart. */
export type CurrentPolicy = () => NetworkPolicy;
export type HostLookup = (host: string) => Promise<string[]>;

/** Matches every host but localhost. It is for a package download and for a browser: `hostPattern` does not accept it. */
export const anyHost = '*';

export class Refusal extends Error {
  constructor(readonly notice: Notice) {
    super(notice.message);
  }
}

/** Connects to `host` if the policy allows it, and then only to an address that was checked. Throws a `Refusal`. */
export async function connectAllowed(policy: NetworkPolicy, host: string, port: number): Promise<Socket> {
  const addresses = (await allowedAddresses(policy, host, resolveName, port)).map((address) => ({
    address,
    family: isIP(address),
  }));
  const socket = connect({
    // A name, so that Node asks `lookup` and tries each address in turn.
    host: 'checked.invalid',
    port,
    allowHalfOpen: true,
    noDelay: true,
    autoSelectFamily: true,
    lookup: (_name, _options, done) => process.nextTick(done, null, addresses),
  });
  await once(socket, 'connect');
  return socket;
}

/** The addresses at which `host` may be reached. A name that is not allowed is never even resolved. */
export async function allowedAddresses(
  policy: NetworkPolicy,
  host: string,
  resolve: HostLookup = resolveName,
  port?: number,
): Promise<string[]> {
  const refusal = refusalOfName(policy, host, port);
  if (refusal) throw new Refusal(refusal);
  const name = canonicalHost(host) ?? '';
  if (isLocalhost(name)) return isIP(name) ? [name] : ['127.0.0.1', '::1'];
  const addresses = isIP(name) ? [name] : await resolve(name);
  const barred = addresses.find((address) => isIn(loopback, address) || isIn(offLimits, address));
  if (barred === undefined) return addresses;
  throw new Refusal({
    kind: 'address',
    message: `Refused ${name}: it leads to ${barred}, a loopback or link-local address.`,
  });
}

/** Why `host` is refused by its name alone, if it is. The port counts only on localhost. */
export function refusalOfName(policy: NetworkPolicy, host: string, port?: number): Notice | undefined {
  const name = canonicalHost(host);
  if (name === undefined)
    return { kind: 'address', message: `Refused ${visible(host.slice(0, 255))}: it is no host name.` };
  if (isLocalhost(name)) {
    if (policy.allowLocalhost) return undefined;
    if (!isPort(port)) return { kind: 'localhost', message: 'Refused a connection to localhost.' };
    if (allowedPorts(policy).includes(port)) return undefined;
    return { kind: 'localhost', port, message: `Refused a connection to localhost:${port}.` };
  }
  if (isIP(name) && isIn(offLimits, name))
    return { kind: 'address', message: `Refused ${name}: it is a link-local address.` };
  if (policy.allowedHosts.some((pattern) => matches(pattern, name))) return undefined;
  return { kind: 'host', host: name, message: `Refused a connection to ${name}.` };
}

/** What the user typed, in the one spelling that is stored and matched. */
export function hostPattern(text: string): string {
  const [, host = '', port] = /^(\[.*\]|[^:]*):(\d+)$/.exec(text) ?? [];
  if (isPort(Number(port)) && isLocalhost(canonicalHost(host) ?? '')) return `localhost:${Number(port)}`;
  const wildcard = text.startsWith('*.') ? '*.' : '';
  const name = canonicalHost(text.slice(wildcard.length));
  if (name !== undefined && !(wildcard && (isIP(name) || !name.includes('.')))) return wildcard + name;
  throw new UserError(
    `"${visible(text)}" is not a host. Write api.example.com, *.example.com or localhost:5432, with no scheme or path. Only localhost takes a port.`,
  );
}

/** The single ports of localhost, which are listed among the hosts. */
export function allowedPorts({ allowedHosts }: NetworkPolicy): number[] {
  return allowedHosts.map((host) => Number(/^localhost:(\d+)$/.exec(host)?.[1])).filter(isPort);
}

function isPort(port: number | undefined): port is number {
  return Number.isInteger(port) && Number(port) > 0 && Number(port) < 2 ** 16;
}

export function isLocalhost(name: string): boolean {
  return isIP(name) ? isIn(loopback, name) : name === 'localhost' || name.endsWith('.localhost');
}

function matches(pattern: string, name: string): boolean {
  return pattern.startsWith(anyHost) ? name.endsWith(pattern.slice(1)) : pattern === name;
}

/** Lower case and ASCII, with every odd way to write an address turned into the usual one. */
export function canonicalHost(host: string): string | undefined {
  const bare = host.replace(/^\[(.*)\]$/, '$1');
  const isV6 = isIP(bare) === 6;
  if (!isV6 && /[\s/\\:@?#%]/.test(bare)) return undefined;
  const name = URL.parse(`http://${isV6 ? `[${bare}]` : bare}`)?.hostname.replace(/^\[|[\].]$/g, '');
  return name !== undefined && /^[\w.:-]{1,253}$/.test(name) ? name : undefined;
}

async function resolveName(host: string): Promise<string[]> {
  const { lookup } = await import('node:dns/promises');
  return (await lookup(host, { all: true })).map(({ address }) => address);
}

const loopback = ['127.0.0.0/8', '0.0.0.0/8', '::/127'];
/** Link-local ranges, and the cloud metadata services that sit outside them. */
const offLimits = ['169.254.0.0/16', 'fe80::/10', '64:ff9b::a9fe:0/112', 'fd00:ec2::/32', '100.100.100.200/32'];

function isIn(subnets: readonly string[], address: string): boolean {
  const familyOf = (text: string): 'ipv4' | 'ipv6' => (text.includes(':') ? 'ipv6' : 'ipv4');
  const list = new BlockList();
  for (const [network = '', prefix] of subnets.map((subnet) => subnet.split('/'))) {
    list.addSubnet(network, Number(prefix), familyOf(network));
  }
  return list.check(address, familyOf(address));
}

export function hasNetwork({ allowedHosts, allowLocalhost }: NetworkPolicy): boolean {
  return allowLocalhost || allowedHosts.length > 0;
}
