import * as z from 'zod/mini';
import { listOf } from '../../base/schema';
import { packagesOf } from '../../launch/packages';
import { remotesOf } from '../../launch/remotes';
import { Unwrapped } from '../../launch/unwrap';
import { isAbout, type Candidate } from '../candidate';

const like = (pattern: RegExp, example: string): z.ZodMiniString =>
  z.string().check(z.regex(pattern, `must be like ${example}`));

export const denialsSchema = z.lazy(() =>
  z.strictObject({
    fingerprints: listOf(like(/^[0-9a-f]{64}$/i, 'the 64 hex digits from "scan"').check(z.toLowerCase())),
    /** For a package or a container image. */
    packages: listOf(like(/^@?[^\s@*]+(@(\d[\w.!+-]*|sha256:\w+))?$/, '"name" or "name@1.2.3"')),
    hosts: listOf(
      like(/^((\*\.)?[\w-]+(\.[\w-]+)*|\[[\da-f:]+\])$/i, '"example.com" or "*.example.com"').check(z.toLowerCase()),
    ),
  }),
);

export type Denials = z.infer<typeof denialsSchema>;

interface Release {
  readonly name: string;
  readonly version?: string;
}

/** Which denial the entry falls under, such as `the package left-pad`. */
export function denialFor(candidate: Candidate, denials: Denials): string | undefined {
  const { declaration } = candidate;
  if (denials.fingerprints.some((fingerprint) => isAbout(candidate, { fingerprint }))) return 'this configuration';
  if (denials.packages.length === 0 && denials.hosts.length === 0) return undefined;

  const unwrapped = new Unwrapped(declaration.launch);
  if (unwrapped.unread) return 'some packages or hosts, and this command is too intricate to rule them out';
  const releases = [
    ...packagesOf(unwrapped.runs),
    ...unwrapped.containers.flatMap(({ image }) => (image ? imageRelease(image.text) : [])),
  ];
  const deniedPackage = denials.packages.find((rule) => releases.some((release) => covers(rule, release)));
  if (deniedPackage !== undefined) return `the package ${deniedPackage}`;

  const hosts = remotesOf(declaration, unwrapped).flatMap(({ host }) => host?.replace(/\.$/, '') ?? []);
  const deniedHost = denials.hosts.find((rule) =>
    hosts.some((host) => (rule.startsWith('*.') ? host.endsWith(rule.slice(1)) : host === rule)),
  );
  return deniedHost && `the host ${deniedHost}`;
}

/** An entry that names no version may resolve to the denied one. */
function covers(rule: string, { name, version }: Release): boolean {
  const at = rule.indexOf('@', 1);
  if (plain(at < 0 ? rule : rule.slice(0, at)) !== plain(name)) return false;
  return at < 0 || version === undefined || version === rule.slice(at + 1);
}

/** Python treats these spellings as one name, and a denied image stays denied from any registry or mirror. */
function plain(name: string): string {
  return name
    .toLowerCase()
    .replace(/^[\w-]+[.:][\w.:-]+\/(library\/)?/, '')
    .replace(/[_.-]+/g, '-');
}

/** A tag can be moved, so it rules no version out. */
function imageRelease(image: string): Release {
  const [tagged = '', version] = image.split('@');
  const colon = tagged.lastIndexOf(':');
  return { name: colon > tagged.lastIndexOf('/') ? tagged.slice(0, colon) : tagged, version };
}
