import { kept } from '../../base/collections';
import type { Launch } from '../../config/model';
import { containerEngines, readContainer, type Container } from './containers';
import { innerOf } from './launchers';
import {
  programName,
  type Program,
  type Script,
  type ShellCommand,
  type ShellSyntax,
  type Variable,
  type Word,
} from './model';
import { valuesOf } from './options';
import { parsePosixShell } from './posix-shell';
import { readRun, type Run } from './runners';
import { parseWindowsShell } from './windows-shell';

export type { Program } from './model';

const maxLayers = 12;
/** In characters, over all the layers of one entry. */
const maxShellText = 64 * 1024;

interface Setting {
  readonly depth: number;
  readonly stdin: readonly Program[];
  readonly redirects: readonly string[];
  readonly inContainer: boolean;
}

const outermost: Setting = { depth: 0, stdin: [], redirects: [], inContainer: false };

/** All that an entry starts, with every layer taken off. Nothing is run. */
export class Unwrapped {
  /** A program comes after those that feed it. */
  readonly programs: Program[] = [];
  /** The programs that only start another, such as `sudo` or `bash -c`. */
  readonly launchers: Program[] = [];
  readonly scripts: Script[] = [];
  readonly runs: Run[] = [];
  readonly containers: Container[] = [];
  /** Set by `env`, by a shell or for a container. */
  readonly variables: Variable[] = [];
  /** Where unwrapping stopped at one of its limits. */
  unread: Word | undefined;
  private shellText = 0;

  /** `helpers` are further commands that the client runs in a shell. */
  constructor(launch: Launch, helpers?: readonly Word[]) {
    this.addLaunch(launch);
    helpers?.forEach((helper) => this.addScript(helper, 'posix'));
  }

  private addLaunch({ command, args, paths }: Launch): void {
    if (command === undefined) return;
    const first: Word = { text: command, path: paths.command };
    const rest = args.map((text, index): Word => ({ text, path: [...paths.args, paths.firstArg + index] }));
    if (!isCommandLine(command)) this.addCommand([first].concat(rest), outermost);
    else if (rest.length === 0) this.addScript(first, command.includes('\\') ? 'cmd' : 'posix');
    else {
      const leading = Array.from(command.matchAll(/\S+/g), ([text]): Word => ({ text, path: first.path }));
      this.addCommand(leading.concat(rest), outermost);
    }
  }

  /** Returns the programs whose output is the script's. */
  private addScript(
    word: Word,
    dialect: ShellSyntax,
    setting = outermost,
    shell?: string,
    isEncoded = false,
  ): Program[] {
    this.shellText += word.text.length;
    if (this.shellText > maxShellText) {
      this.unread ??= word;
      return [];
    }
    const { commands, isSimple, isTooDeep } =
      dialect === 'posix' ? parsePosixShell(word.text) : parseWindowsShell(word.text, dialect);
    if (isTooDeep) this.unread ??= word;
    const { inContainer } = setting;
    this.scripts.push({ word, dialect, shell, isSimple, isEncoded, inContainer });
    const started = new Map<ShellCommand, Program[]>();
    const outputs = (feeders: readonly ShellCommand[] = []): Program[] =>
      feeders.flatMap((feeder) => started.get(feeder) ?? []);
    let last: Program[] = [];
    for (const command of commands) {
      for (const [name, value] of command.variables) this.variables.push({ name, value, path: word.path, inContainer });
      // A variable in a nested script may hold whatever was put into the script's text.
      const words = command.words.map(({ text, outputOf }) => ({
        text,
        path: word.path,
        outputOf: outputs(outputOf).concat((text.startsWith('$') && !outputOf?.length && word.outputOf) || []),
      }));
      const stdin = started.size === 0 ? setting.stdin : outputs(command.stdin);
      last = this.addCommand(words, { ...setting, stdin, redirects: command.redirects });
      started.set(command, last);
    }
    return last;
  }

  private addCommand(words: readonly Word[], setting: Setting): Program[] {
    if (!isNotEmpty(words)) return [];
    if (setting.depth > maxLayers) {
      this.unread ??= words[0];
      return [];
    }
    const { stdin, redirects, inContainer } = setting;
    const name = programName(words[0].text);
    const program: Program = { name, argv: words.map(({ text }) => text), words, stdin, redirects, inContainer };
    const inside: Setting = { depth: setting.depth + 1, stdin, redirects, inContainer };

    const inner = innerOf(name, words);
    if (inner) {
      this.launchers.push(program);
      if ('script' in inner) return this.addScript(inner.script, inner.dialect, inside, name, inner.isEncoded);
      this.addVariables(inner.assignments ?? [], inContainer);
      return this.addCommand(inner.command, inside);
    }

    this.programs.push(program);
    const run = readRun(program);
    if (run) {
      this.runs.push(run);
      if (run.script) this.addScript(run.script, 'posix', inside, name);
      else if (run.command[0] !== run.packages[0] || /^(?:node|python|cross-env)/.test(run.command[0]?.text ?? '')) {
        this.addCommand(run.command, inside);
      }
    }
    const container = containerEngines.has(name) ? readContainer(words) : undefined;
    if (container) {
      this.containers.push(container);
      this.addVariables(valuesOf(container, '-e', '--env'), true);
      this.addCommand(container.command, { ...inside, inContainer: true });
    }
    return [program];
  }

  private addVariables(assignments: readonly Word[], inContainer: boolean): void {
    for (const { text, path } of assignments) {
      const equals = text.indexOf('=');
      if (equals > 0)
        this.variables.push({ name: text.slice(0, equals), value: text.slice(equals + 1), path, inContainer });
    }
  }
}

const unwrapped = new WeakMap<Launch, Unwrapped>();

/** Pins and rules both ask, so the answer is kept. */
export function unwrap(launch: Launch): Unwrapped {
  return kept(unwrapped, launch, () => new Unwrapped(launch));
}

/** The real programs that a launch starts on this machine: `node` for `sudo bash -c "node x.js"`. */
export function programsOf(launch: Launch): readonly Program[] {
  return unwrap(launch).programs.filter(({ inContainer }) => !inContainer);
}

/** Whether `command` holds arguments too, which some clients split, and is not just a path with a space in it. */
function isCommandLine(command: string): boolean {
  if (!/\s/.test(command)) return false;
  return /^[\w.-]+\s|\s--?\w|[|;`]|&&|\$\(|^\S*\/(?:bin|usr)\/\w+\s/.test(command);
}

function isNotEmpty<T>(list: readonly T[]): list is readonly [T, ...T[]] {
  return list.length > 0;
}
