// The hosts and paths that an entry names. Nothing is opened, resolved or contacted.
import { existsSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { canonicalPath } from '../../base/files';
import { readLaunch } from '../../config/launch';
import { expandHome } from '../../config/workspace';
import { codeLoadingOf } from '../../launch/code-loading';
import { harmlessValue } from '../../launch/harmless';
import { packageRequest } from '../../launch/package-request';
import { flagBefore } from '../../launch/texts';
import { programsOf } from '../../launch/unwrap';
import { canonicalHost, isLocalhost, refusalOfName } from '../network/allowlist';
import type { Access } from '../notice';
import { certificateVariables } from '../sandbox/plan';
import type { LocalStart } from '../server';

/** An argument or a variable's value, with the flag or variable that it is given to. */
interface Given {
  readonly name: string;
  readonly text: string;
}

export interface NamedPath {
  /** With its links resolved. */
  readonly path: string;
  readonly access: Access;
}

/** These are for the download or for our own proxy, or they name what the server must keep away from. */
const notForServer = /^(npm_config_|UV_|PIP_|(PATH|HOME|TMPDIR)$)|proxy|exclude|deny|block|ignore/i;
const namesPlace = /dir|root|path|folder|file|workspace|vault|repo|config|db|database/i;
const namesOutput =
  /out(put)?(?![a-z])|data|db(?![a-z])|sqlite|stor(e|age)|cache|logs?(?![a-z])|memory|save|download|write/i;
const usualPorts = new Map(
  Object.entries({
    http: 80,
    ws: 80,
    https: 443,
    wss: 443,
    postgres: 5432,
    postgresql: 5432,
    mysql: 3306,
    redis: 6379,
    mongodb: 27017,
  }),
);

export function givenTo({ command, args, declared }: LocalStart): Given[] {
  const request = packageRequest([command, ...args]);
  const lists = request ? [request.args] : programsOf(readLaunch({ command, args })).map(({ argv }) => argv.slice(1));
  const words = lists.flatMap((list) =>
    list.map((word, index) => {
      const [, name = flagBefore(list, index) ?? '', text = word] = /^(--?[\w-]+)=(.*)$/s.exec(word) ?? [];
      return { name, text };
    }),
  );
  const variables = Object.entries(declared)
    .filter(([name]) => !codeLoadingOf(name) && !certificateVariables.includes(name))
    .map(([name, text = '']) => ({ name, text }));
  return [...words, ...variables].filter(({ name, text }) => text !== '' && !notForServer.test(name));
}

/** As they are listed among the allowed hosts. */
export function hostsAmong(given: readonly Given[]): string[] {
  return given.flatMap(({ name, text }) => {
    const portName = name.replace(/host(name)?$/i, 'port').toLowerCase();
    if (portName === name.toLowerCase() || text.includes('://'))
      return (text.match(/\b[a-z][a-z\d+]{1,20}:\/\/[^\s"']+/gi) ?? []).flatMap(hostIn);
    const port = given.find((other) => other.name.toLowerCase() === portName)?.text;
    // A bare HOST is where the server listens.
    return /^-*port$/.test(portName) ? [] : hostIn(`tcp://${text}${port === undefined ? '' : `:${port}`}`);
  });
}

function hostIn(address: string): string[] {
  const url = URL.parse(address);
  // With an "@" further on, what looks like the host may be part of a password.
  if (!url || (`${url.pathname}${url.search}${url.hash}`.includes('@') && !/^https?:$/.test(url.protocol))) return [];
  const host = canonicalHost(url.hostname);
  if (host === undefined) return [];
  if (isLocalhost(host)) {
    const port = Number(url.port) || usualPorts.get(url.protocol.slice(0, -1));
    return port === undefined ? [] : [`localhost:${port}`];
  }
  // As it is written, since a secret would no longer be recognised in lower case.
  const at = address.toLowerCase().lastIndexOf(url.hostname.toLowerCase());
  const origin = `https://${at < 0 ? host : address.slice(at, at + url.hostname.length)}`;
  const isAllowable = refusalOfName({ allowedHosts: [host], allowLocalhost: false }, host) === undefined;
  return isAllowable && harmlessValue(origin, 'url') === origin ? [host] : [];
}

/** Only what exists is named, so that no text of the entry is kept. `usual` is the access where a name tells nothing. */
export function pathsAmong(given: readonly Given[], cwd: string, home: string, usual: Access = 'read'): NamedPath[] {
  return given.flatMap(({ name, text }) => {
    const access = namesOutput.test(name) || /\.(db|sqlite3?)$/.test(text) ? 'write' : usual;
    const items = text.replace(/^(file|sqlite):\/\//, '').split(/[,;]|(?<=..):(?=[/~])/);
    return items.flatMap((item) => {
      const looksLikePath = /^[.~]|[\\/]/.test(item) || namesPlace.test(name) || (name === '' && usual === 'write');
      if (item === '' || !looksLikePath || /:\/\/|^[\\/]{2}|\0/.test(item)) return [];
      const named = resolve(cwd, expandHome(item, home));
      // What is still to be made needs its folder.
      const isToBeMade = access === 'write' && name !== '' && /[\\/]/.test(item);
      const path = [named, ...(isToBeMade ? [dirname(named)] : [])].find((one) => existsSync(one));
      return path === undefined ? [] : { path: canonicalPath(path), access };
    });
  });
}
