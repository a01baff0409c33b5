import { posix } from 'node:path';
import { codeLoadingOf } from '../launch/code-loading';
import { flagBefore } from '../launch/texts';
import { containerEngines, type Container } from '../launch/unwrap/containers';
import type { Word } from '../launch/unwrap/model';
import { valuesOf } from '../launch/unwrap/options';
import type { AuditedServer } from './server';

/** A file or folder of this machine that the entry hands to the server. */
export interface GivenPath {
  readonly word: Word;
  /** With forward slashes, without `..`, and with `~` for any home folder. */
  readonly location: string;
  readonly mount?: 'read-only' | 'writable';
}

const pathStart =
  /^(?:[/\\~.]|[A-Za-z]:(?:[\\/]|$)|\$\{?(?:env:)?(?:HOME|USERPROFILE|userHome|workspaceFolder)\b|%USERPROFILE%)/i;
const anyHome =
  /^(?:\$\{?(?:env:)?(?:HOME|USERPROFILE|userHome)\}?|%USERPROFILE%|\/root|(?:[a-z]:|\/mnt\/[a-z]|\/[a-z])?\/(?:home|Users)\/(?!(?:Shared|Public|linuxbrew)\b)[^/]+)(?=\/|$)/i;
/** Their values look like paths but give no access: a URL's path, a separator, a place to start in. */
const notAccess =
  /base|prefix|endpoint|route|url|sep|delim|cwd|exclude|deny|block|ignore|(?:http|sse|mcp|api|message|health)[-_]?path/i;
const namesFolders = /dir|root|path|folder|workspace|allow|vault|config|credentials/i;

export function pathsGivenTo(server: AuditedServer): GivenPath[] {
  const { programs, containers, runs } = server.unwrapped;
  const given: GivenPath[] = [];
  const add = (word: Word, mount?: GivenPath['mount']): void => {
    if (pathStart.test(word.text)) given.push({ word, location: locationOf(word.text, server), mount });
  };
  const addList = ({ text, path }: Word): void => {
    for (const item of text.split(/[,;]|(?<=..):(?=[/~$])/)) add({ text: item.trim(), path });
  };
  for (const { name, words, argv, inContainer } of programs) {
    if (inContainer || containerEngines.has(name) || /^(?:cd|ssh|source|\.)$/.test(name)) continue;
    const command = runs.find(({ program }) => program === words[0])?.command;
    for (let index = words.length - (command ?? words).length + 1; index < words.length; index++) {
      const word = words[index];
      if (!word || !/[/\\~$%:]|\.\./.test(word.text) || word.text.startsWith('@')) continue;
      const [, flag = flagBefore(argv, index) ?? '', text = word.text] = /^(--?[\w-]+)=(.*)$/s.exec(word.text) ?? [];
      if (!notAccess.test(flag) && !text.includes('://')) addList({ text, path: word.path });
    }
  }
  for (const { name, value, path, inContainer } of containers.length > 0 ? [] : server.variables) {
    if (!inContainer && namesFolders.test(name) && !notAccess.test(name) && !codeLoadingOf(name))
      addList({ text: value, path });
  }
  for (const container of containers) for (const [word, mount] of mountsOf(container)) add(word, mount);
  return given;
}

/** The host's side of each mount. */
export function mountsOf(container: Container): [Word, GivenPath['mount']][] {
  return valuesOf(container, '-v', '--volume', '--mount').map(({ text, path }) => {
    const source =
      /(?:^|,)(?:src|source)=([^,]*)/.exec(text)?.[1] ??
      /^(?:[A-Za-z]:(?=[\\/]))?(?:\$\{[^{}]*\}|[^:])*/.exec(text)?.[0];
    return [
      { text: source ?? '', path },
      /[:,](?:ro|readonly)(?:=true|=1)?(?:,|$)/.test(text) ? 'read-only' : 'writable',
    ];
  });
}

function locationOf(text: string, { declaration: { folder }, discovery: { machine } }: AuditedServer): string {
  if (/^\.\/\w[\w./-]*$/.test(text) && !text.includes('..')) return text.slice(2);
  const slashed = (path: string): string => path.replaceAll('\\', '/');
  const home = slashed(machine.home);
  let path = slashed(text).replace(/^\$\{workspaceFolder\}/, '.');
  if (path.includes('..') && folder && path.startsWith('.')) path = `${slashed(folder)}/${path}`;
  // A stand-in for the home folder, so that `~/..` resolves.
  path = path.replace(/^[~$%][^/]*/, (start) => (start === '~' || anyHome.test(start) ? '/home/user' : start));
  // `..` never leads above a drive.
  const drive = /^[a-z]:(?=\/)/i.exec(path)?.[0] ?? '';
  path = drive + posix.normalize(path.slice(drive.length));
  if (`${path}/`.startsWith(`${home}/`) && home.length > 1) path = `~${path.slice(home.length)}`;
  return path.replace(anyHome, '~').replace(/(?<=.)\/\*{0,2}$/, '');
}
