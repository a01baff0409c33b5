import type { JsonPath } from '../../base/json';

/** One argument, and the value of the entry that it was written in. */
export interface Word {
  readonly text: string;
  readonly path: JsonPath;
  /** The programs whose output a shell puts in its place. */
  readonly outputOf?: readonly Program[];
}

export interface Program {
  /** The lower-case base name, without `.exe` or `.cmd`. */
  readonly name: string;
  /** The program as written, then its arguments. */
  readonly argv: readonly string[];
  readonly words: readonly [Word, ...Word[]];
  /** The programs that are piped into it. */
  readonly stdin: readonly Program[];
  /** The files that a shell connects its input or output to. */
  readonly redirects: readonly string[];
  readonly inContainer: boolean;
}

export type ShellSyntax = 'posix' | 'cmd' | 'powershell';

/** Text that a shell is given to interpret. */
export interface Script {
  readonly word: Word;
  readonly dialect: ShellSyntax;
  /** The program that interprets it. Absent where the client does. */
  readonly shell?: string;
  /** Whether it is one command with fixed arguments, which needs no shell. */
  readonly isSimple: boolean;
  readonly isEncoded: boolean;
  readonly inContainer: boolean;
}

export interface Variable {
  readonly name: string;
  readonly value: string;
  readonly path: JsonPath;
  readonly inContainer?: boolean;
}

/** A command as a shell parser sees it. */
export interface ShellCommand {
  readonly words: { readonly text: string; readonly outputOf?: readonly ShellCommand[] }[];
  readonly variables: (readonly [name: string, value: string])[];
  readonly redirects: string[];
  readonly stdin: ShellCommand[];
}

export interface ParsedShell {
  /** A command comes after all those that feed it. */
  readonly commands: readonly ShellCommand[];
  readonly isSimple: boolean;
  readonly isTooDeep?: boolean;
}

export function programName(command: string): string {
  const base = command.slice(Math.max(command.lastIndexOf('/'), command.lastIndexOf('\\')) + 1).toLowerCase();
  return base.includes('.') ? base.replace(/\.(?:exe|cmd|bat|com)$/, '') : base;
}
