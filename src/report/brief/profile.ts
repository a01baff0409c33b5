import { pathsGivenTo } from '../../audit/reach';
import { AuditedServer } from '../../audit/server';
import { toolApprovalsOf } from '../../audit/tool-approval';
import type { Discovery } from '../../config/model';
import { doubtfulValuesIn, harmlessLaunch, harmlessName, harmlessValue } from '../../launch/harmless';
import { hostOf, isLoopback } from '../../launch/remotes';
import { mask } from '../../launch/secrets';
import { judgeName } from '../../launch/secrets/judge';
import { valuesOf } from '../../launch/unwrap/options';
import type { Server } from '../../scan/server';

/** What one server's config shows of its reach. Every string in it is still config text. */
export interface Profile {
  readonly server: Server;
  /** Those that it connects to, or that its arguments and variables name. */
  readonly hosts: readonly string[];
  /** Those that receive its tool calls, other than this machine. */
  readonly remoteHosts: readonly string[];
  readonly paths: readonly string[];
  /** The names of the credentials that it is handed. */
  readonly credentials: readonly string[];
  readonly unaskedTools: readonly string[] | 'all';
  readonly inContainer: boolean;
}

export function profileOf(server: Server, discovery: Discovery): Profile {
  const audited = new AuditedServer(server.declaration, discovery);
  const { remotes, variables, secrets, launch, unwrapped } = audited;
  const connected = remotes.flatMap(({ host }) => host ?? []);
  // Hosts are read from masked text, since part of an odd password can pass for one.
  const settings = variables
    .filter(({ name, value }) => value.includes('://') || /_HOST$/i.test(name))
    .map(({ name, value }) => ({ name, value: harmlessValue(value, name) }));
  const texts = [...harmlessLaunch(launch).slice(1), ...settings.map(({ value }) => value)];
  const named = texts
    .flatMap((text) =>
      Array.from(text.matchAll(/:\/\/[^\s"',;]+/g), ([address]) => hostOf(`http${address}`) ?? []).flat(),
    )
    .filter((host) => !host.includes(mask));
  const namedAlone = settings.filter(
    ({ name, value }) => /_HOST$/i.test(name) && /^[\w.-]+$/.test(value) && value !== '0.0.0.0',
  );
  // `docker run -e NAME` hands on the user's own variable, as does a reference in an argument.
  const handedOn = [
    ...unwrapped.containers.flatMap((container) => valuesOf(container, '-e', '--env')).map(({ text }) => text),
    ...audited.references.flatMap(({ reference, within }) => (within.path[0] === 'args' ? reference.name : [])),
  ].filter((name) => /^[\w-]+$/.test(name));
  const names = [...variables.map(({ name }) => name), ...launch.headers.keys(), ...handedOn];
  const credentials = [
    ...names.filter((name) => judgeName(name) === 'secret'),
    ...remotes.flatMap(({ sentVariables }) => sentVariables.map(({ text }) => text)),
    ...secrets.flatMap(({ secret }) => (secret.certain ? (secret.name ?? secret.kind) : [])),
  ];
  const given = pathsGivenTo(audited);
  const doubtful = given.length > 0 ? doubtfulValuesIn(server.declaration.entry) : [];
  const approvals = toolApprovalsOf(server.declaration.entry).map(({ tools }) => tools);
  return {
    server,
    hosts: [...new Set([...connected, ...named, ...namedAlone.map(({ value }) => value)])],
    remoteHosts: connected.filter((host) => !isLoopback(host)),
    paths: [
      ...new Set(
        given
          .filter(({ word }) => !doubtful.some((value) => value.includes(word.text)))
          .map(({ location, mount }) => `${harmlessName(location)}${mount === 'read-only' ? ' (read-only)' : ''}`),
      ),
    ],
    credentials: [...new Set(credentials.map(harmlessName))],
    unaskedTools: approvals.includes('all') ? 'all' : approvals.flat().map(harmlessName),
    inContainer: unwrapped.containers.length > 0,
  };
}
