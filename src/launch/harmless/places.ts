// Finds the place of each text of a config, and so its doubts.
import { kept } from '../../base/collections';
import { isArray, isObject, valueAt, type Json, type JsonObject } from '../../base/json';
import { readLaunch } from '../../config/launch';
import type { Launch } from '../../config/model';
import { isCodeLoadingVariable } from '../code-loading';
import { passwordsAmong } from '../secrets/password-flags';
import { flagBefore, type Text } from '../texts';
import { unwrap } from '../unwrap';
import { doubtsIn, type Doubt, type Surroundings } from './doubts';

/** For the command, and then for each argument. */
export function doubtsInLaunch(launch: Launch): readonly (readonly Doubt[])[] {
  const argv = [launch.command ?? '', ...launch.args];
  const { programs, scripts } = placeIn(launch);
  const passwords = passwordsAmong(argv);
  return argv.map((text, index) => {
    const start = passwords.get(index);
    if (start !== undefined && start > 0) return [{ start, end: text.length, name: 'password' }];
    return doubtsIn(text, { key: start === 0 ? 'password' : flagBefore(argv, index), programs, scripts });
  });
}

/** For a value that is no argument. */
export function doubtsInValue(text: string, key?: string): readonly Doubt[] {
  if (key === undefined) return doubtsIn(text);
  if (/^(?:command|script ".*")$|helper$/i.test(key)) return doubtsInLaunch(readLaunch({ command: text }))[0] ?? [];
  const isCommandLine = isCodeLoadingVariable(key) && /(?:^| )-/.test(text);
  return doubtsIn(text, { key, scripts: isCommandLine ? new Set([text]) : undefined });
}

/** For any text below `root`, which is an entry or a whole file. */
export function doubtsAt(root: Json | undefined, { text, path, key }: Text): readonly Doubt[] {
  const last = path.at(-1);
  const field = String(typeof last === 'number' ? path.at(-2) : last);
  if (!/^(?:command|path|args|arguments)$/.test(field)) return doubtsInValue(text, key);
  const owner = valueAt(root, path.slice(0, typeof last === 'number' ? -2 : -1));
  const command = isObject(owner) ? commandOf(owner) : undefined;
  const index = command?.firstIndexes.get(field);
  if (index === undefined) return doubtsInValue(text, key);
  return command?.doubts[index + (typeof last === 'number' ? last : 0)] ?? doubtsInValue(text, key);
}

interface Command {
  /** Where each field's words start among all of them. */
  readonly firstIndexes: ReadonlyMap<string, number>;
  readonly doubts: readonly (readonly Doubt[])[];
}

/** Each word of a command is asked about, so reading it anew would take the square of its length. */
const commands = new WeakMap<JsonObject, Command>();

/** Clients spell a command in several ways, but always as one or two members of one object. */
function commandOf(owner: JsonObject): Command | undefined {
  const head = ['command', 'path'].find((key) => key in owner);
  const tail = ['args', 'arguments'].find((key) => key in owner);
  if (head === undefined || (head === 'path' && tail === undefined)) return undefined;
  return kept(commands, owner, () => {
    const [leading = [], rest = []] = [owner[head], owner[tail ?? 'args']].map((part) =>
      (isArray(part) ? part : part === undefined ? [] : [part]).map((word) =>
        typeof word === 'object' ? '' : String(word),
      ),
    );
    const firstIndexes = new Map<string, number>().set(head, 0).set(tail ?? 'args', leading.length);
    return { firstIndexes, doubts: doubtsInLaunch(readLaunch({ command: [...leading, ...rest] })) };
  });
}

/** After these comes the name of a module, a script or a service. */
const beforeAName = /^(?:-m|run|run-script|exec)$/;
const takesAName = /^(?:python[\d.]*|py|npm|pnpm|yarn|bun|poetry|pdm|hatch|bundle)$/;

function placeIn(launch: Launch): Surroundings {
  const { programs, launchers, runs, containers, scripts } = unwrap(launch);
  const names = new Set<string>();
  for (const { name, argv, words } of [...programs, ...launchers]) {
    // What follows an image may be an argument of its entry point.
    if (!containers.some(({ image, command }) => image && command[0] === words[0])) names.add(argv[0] ?? '');
    if (takesAName.test(name) && beforeAName.test(argv[1] ?? '')) names.add(argv[2] ?? '');
    else if (/^(?:node|python[\d.]*|php|deno|bun|ruby)$/.test(name)) names.add(argv[1] ?? '');
  }
  for (const { packages, command } of runs)
    for (const { text } of [...packages, ...command.slice(0, 1)]) names.add(text);
  for (const { image } of containers) if (image) names.add(image.text);
  const lines = scripts.map(({ word }) => word.text);
  // Some clients split a command that holds its own arguments.
  if (launch.command !== undefined && !names.has(launch.command)) lines.push(launch.command);
  return { programs: names, scripts: lines.length > 0 ? new Set(lines) : undefined };
}
