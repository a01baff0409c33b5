import { UserError } from '../base/errors';
import type { JsonObject } from '../base/json';
import type { Declaration } from '../config/model';
import { doubtsInLaunch, doubtsInValue } from '../launch/harmless/places';
import { headerVariablesOf } from '../launch/remotes';
import { findSecrets } from '../launch/secrets/find';
import { flagBefore } from '../launch/texts';
import { Values, type Destination, type Question } from './values';

export interface Conversion {
  readonly name: string;
  readonly entry: JsonObject;
  readonly inputs: readonly JsonObject[];
  readonly questions: readonly Question[];
  /** What behaves differently from the original, as sentences. */
  readonly notes: readonly string[];
}

const carriedKeys = [
  'type',
  'transport',
  'transportType',
  'cwd',
  'envFile',
  'bearer_token_env_var',
  'env_http_headers',
];

/**
 * Rewrites another client's entry for VS Code. `inputIds` holds the ids in use, and gains those that it adds.
 * `copied` holds the questions whose values the user wants copied. Throws `UserError` if VS Code would not start the same thing.
 */
export function convert(
  declaration: Declaration,
  target: Destination,
  inputIds: Set<string>,
  copied: ReadonlySet<string>,
): Conversion {
  const { name, launch, entry } = declaration;
  const { transport, command, args, env, envFile, url, paths } = launch;
  if (transport === 'ws') throw new UserError('VS Code has no WebSocket transport.');
  if ((transport === 'stdio' ? command : url) === undefined) throw new UserError('It has no command or URL.');

  const values = new Values(declaration, target, inputIds, copied);
  if (target.folder !== undefined && [name, ...env.keys(), ...launch.headers.keys()].some(holdsToken))
    throw new UserError('One of its names holds a secret.');
  const named = (text: string, key: string): string => values.convert(text, key, doubtsInValue(text, key));
  const members = (map: ReadonlyMap<string, string | null>): JsonObject | undefined =>
    map.size === 0
      ? undefined
      : Object.fromEntries(Array.from(map, ([key, value]) => [key, value && named(value, key)]));
  const optional = (text: string | undefined, key: string): string | undefined => text && named(text, key);
  const [inCommand = [], ...inArguments] = doubtsInLaunch(launch);
  const argument = (text: string, index: number): string => {
    const flag = inArguments[index - 1]?.length === 0 ? flagBefore(args, index) : undefined;
    return values.convert(text, flag ?? `argument ${index + 1}`, inArguments[index] ?? []);
  };

  const converted =
    transport === 'stdio'
      ? {
          command: command && values.convert(command, 'the command', inCommand),
          args: args.length > 0 ? args.map(argument) : undefined,
          cwd: optional(launch.cwd, 'cwd') ?? values.homeFolder,
          env: members(env),
          envFile: optional(envFile, 'envFile'),
        }
      : { url: optional(url, 'url'), headers: withCodexHeaders(members(launch.headers), entry) };

  const carried = new Set([
    ...carriedKeys,
    ...[paths.command, paths.args, paths.env, paths.url, paths.headers].map(([key]) => key),
  ]);
  const dropped = Object.keys(entry).filter((key) => !carried.has(key));
  if (dropped.length > 0) values.notes.add(`Left out, as VS Code does not read them: ${dropped.join(', ')}.`);
  const defined = Object.entries({ type: transport, ...converted }).filter(([, value]) => value !== undefined);
  return {
    name,
    entry: Object.fromEntries(defined),
    inputs: values.inputs,
    questions: values.questions,
    notes: [...values.notes],
  };
}

function holdsToken(text: string): boolean {
  return findSecrets(text).some(({ certain }) => certain);
}

function withCodexHeaders(headers: JsonObject | undefined, entry: JsonObject): JsonObject | undefined {
  const added = headerVariablesOf(entry).map(
    ({ header, prefix, text }) => [header, `${prefix}\${env:${text}}`] as const,
  );
  return added.length > 0 ? { ...headers, ...Object.fromEntries(added) } : headers;
}
