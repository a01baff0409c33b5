import { fingerprintOf } from '../../approval/fingerprint';
import type { JsonObject } from '../../base/json';
import { pathsOf, type Machine } from '../../base/machine';
import { vscodeClient } from '../../clients/vscode';
import { idOf } from '../../config/declarations';
import { parseDocument } from '../../config/formats';
import { readLaunch } from '../../config/launch';
import type { Declaration } from '../../config/model';
import type { Attempt, Host, HttpAttempt, StdioAttempt } from './attempt';

/** Gives a launch that no config declares the form of a declaration, so that it is decided like one. */
export function declareUnlisted(attempt: Attempt, machine: Machine, host: Host): Declaration {
  const steady = (text: string): string => withoutExtensionVersion(withoutLoopbackPort(text), machine, host);
  const entry = attempt.kind === 'stdio' ? processEntry(attempt, machine, steady) : requestEntry(attempt, steady);
  const { command, url = '' } = readLaunch(entry);
  const program = command === undefined ? undefined : pathsOf(machine).basename(command);
  return declareLaunch(entry, '', program ?? /\/\/(?:[^/]*@)?([^/?#]*)/.exec(url)?.[1] ?? 'unnamed');
}

/** `entry` is what VS Code is about to start in place of `original`. */
export function declareDeparture(entry: JsonObject, original: Declaration): Declaration {
  const { file, name, inputs, scope, folder } = original;
  return { ...declareLaunch(entry, file, name), inputs, scope, folder, departsFrom: original };
}

function declareLaunch(entry: JsonObject, file: string, name: string): Declaration {
  const launch = readLaunch(entry);
  // With no place in a file to tell two launches apart, the fingerprint does.
  const subject = { file, section: fingerprintOf({ entry, launch, inputs: [] }), name };
  return {
    ...subject,
    id: idOf(subject),
    scope: 'user',
    clients: [vscodeClient.id],
    carrier: 'launch',
    document: parseDocument('launch.json', JSON.stringify(entry)),
    path: [],
    line: 1,
    entry,
    wrapped: false,
    launch,
    inputs: [],
  };
}

function processEntry({ argv, env }: StdioAttempt, machine: Machine, steady: (text: string) => string): JsonObject {
  const [command, ...args] = argv.map(steady);
  const added = [...env].flatMap(([name, value]) => {
    const inherited = machine.env[name];
    if (value === inherited) return [];
    // Only what was appended to the host's PATH belongs to the launch.
    const isAppended = name.toUpperCase() === 'PATH' && inherited && value.startsWith(inherited);
    return [[name, steady(isAppended ? `\${env:${name}}${value.slice(inherited.length)}` : value)] as const];
  });
  return { command, args, env: Object.fromEntries(added) };
}

function requestEntry({ url, headers }: HttpAttempt, steady: (text: string) => string): JsonObject {
  const steadyHeaders = [...headers].map(([name, value]) => [name, steady(steadyHeader(name, value))] as const);
  return { url: steady(url), headers: Object.fromEntries(steadyHeaders) };
}

/** The editor signs an extension's server in by itself, with a token that expires. */
export function steadyHeader(name: string, value: string): string {
  return name === 'authorization' ? '${token}' : value;
}

function withoutLoopbackPort(text: string): string {
  return text.replace(/(?<![\w.-])(localhost|127\.0\.0\.1|\[::1\]):\d{1,5}(?![\w.@:-])/g, '$1:${port}');
}

function withoutExtensionVersion(text: string, machine: Machine, { extensionFolders }: Host): string {
  // VS Code spells a drive in lower case, and an extension may not.
  const spellings = extensionFolders.flatMap((folder) => [
    folder,
    folder.replace(/^[a-z]:/, (drive) => drive.toUpperCase()),
  ]);
  return [...new Set(spellings)].reduce((result, folder) => {
    const [before = '', ...parts] = result.split(folder + pathsOf(machine).sep);
    const steady = parts.map((part) => part.replace(/^([\w-]+\.[\w-]+?)-\d+\.\d+\.\d+[\w.-]*/, '$1-${version}'));
    return [before, ...steady].join(folder + pathsOf(machine).sep);
  }, text);
}
