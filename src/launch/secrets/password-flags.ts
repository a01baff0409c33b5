import { programName } from '../unwrap/model';

/** The one-letter flag by which each client takes a password. */
const passwordFlags: readonly (readonly [client: RegExp, flag: string])[] = [
  [/^(?:mysql\w*|mariadb[\w-]*|mongo(?:sh|dump|restore|export|import)?|cqlsh|cypher-shell|sshpass)$/, '-p'],
  [/^(?:sqlcmd|bcp|osql|isql|mosquitto_[ps]ub)$/, '-P'],
  [/^(?:redis|valkey)-cli$/, '-a'],
  [/^ldap(?:search|modify|add)$/, '-w'],
];
const none: ReadonlyMap<number, number> = new Map();
/** What `-p` is given where it means something else: a port, a path or a reference. */
const noPassword = /^(?:[\d.:]+(?:\/\w+)?$|[-.~/\\$%]|[A-Za-z]:[\\/]|$)/;

/** For each argument that holds a password, by its index, where in it the password starts. */
export function passwordsAmong(argv: readonly string[]): ReadonlyMap<number, number> {
  if (!argv.some((word) => /^-[pPaw]/.test(word))) return none;
  const found = new Map<number, number>();
  let [flag, isKnownClient] = ['', false];
  argv.forEach((word, index) => {
    const ofClient = passwordFlags.find(([client]) => client.test(programName(word)))?.[1];
    const next = argv[index + 1] ?? '';
    if (ofClient !== undefined && !found.has(index)) [flag, isKnownClient] = [ofClient, true];
    // Any program that is told a user's name is likely to take the password in the same way.
    else if (flag === '' && /^(?:-u|-U|--user|--username)$/.test(word) && /^[A-Za-z][\w@-]*$/.test(next))
      flag = word === '-U' ? '-P' : '-p';
    else if (word === flag && (!noPassword.test(next) || (isKnownClient && /^\d+$/.test(next))))
      found.set(index + 1, 0);
    else if (word.startsWith(flag || '-p') && !noPassword.test(word.slice(2))) {
      if (isKnownClient || /^-.(?=.*\d)(?=.*[A-Za-z])[^=]{6,}$/.test(word)) found.set(index, 2);
    }
  });
  return found;
}
