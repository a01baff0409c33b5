import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { PackageTree } from '../../approval/locks';
import { UserError } from '../../base/errors';
import { megabyte, readText } from '../../base/files';
import type { Machine } from '../../base/machine';
import type { PackageRequest } from '../../launch/package-request';

/** One command of a package manager. */
export interface Step {
  readonly argv: readonly string[];
  /** The folder that it works on. */
  readonly folder: string;
  /** Set for one that runs install scripts, and so gets no registry token where that can be helped. */
  readonly isBuild?: boolean;
  readonly env?: Machine['env'];
}

export class StepFailed extends UserError {
  constructor(
    message: string,
    readonly output: string,
  ) {
    super(message);
  }
}

/** A server's request, with all that its runner would have seen. */
export interface Job extends Pick<Machine, 'home' | 'env'> {
  readonly request: PackageRequest;
  readonly cwd: string;
  /** Aborts when the server has ended. */
  readonly ended?: AbortSignal;
  /** Gives the step's standard output. Throws `StepFailed`. */
  readonly run: (step: Step) => Promise<string>;
}

/** What a registry says of one release. */
export interface Facts {
  readonly publishedAt?: string;
  readonly publisher?: string;
  readonly hasProvenance?: boolean;
  readonly deprecation?: string;
  /** The packages of its tree that run code when they are installed. */
  readonly scripted: readonly string[];
}

/** The user's own package manager, with the user's settings. */
export interface Manager {
  /** Works out the tree as it was at `asOf`, or as it is now. It installs nothing. */
  resolve(job: Job, folder: string, asOf?: Date): Promise<PackageTree>;
  /** Fails unless every archive is the one that `tree` records. Returns the interpreter that the copy is tied to. */
  install(job: Job, folder: string, tree: PackageTree): Promise<string | undefined>;
  facts(job: Job, folder: string, version: string): Promise<Facts>;
  /** How the server starts from an installed copy. Undefined if its files have gone. */
  start(job: Omit<Job, 'run'>, folder: string): { argv: string[]; bin: string } | undefined;
  /** The user's settings files, by their place in a home, and the variables that say the same. */
  settings(job: Pick<Job, 'home' | 'env'>): { files: Readonly<Record<string, string>>; variables: RegExp };
}

/** The manager's own program, which is beside its runner. */
export function programOf({ runner, manager }: PackageRequest): string {
  return runner.replace(/[^\\/.]+(?=(\.\w+)?$)/, manager);
}

/** The runner's options of these names, as its manager takes them. */
export function optionsOf({ options }: PackageRequest, names: RegExp): string[] {
  return options
    .filter(({ flag }) => names.test(flag))
    .map(({ flag, value: { text } }) => (text === flag ? flag : `${flag}=${text}`));
}

export function writeFiles(folder: string, files: PackageTree['files']): void {
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text, { mode: 0o600 });
}

/** They are stored, so a registry's address loses its credentials. */
export function readFiles(folder: string, names: readonly string[]): PackageTree['files'] {
  const textOf = (name: string): string => withoutCredentials(readText(join(folder, name), 32 * megabyte) ?? '');
  return Object.fromEntries(names.map((name) => [name, textOf(name)]));
}

export async function withFiles<T>(folder: string, files: PackageTree['files'], work: () => Promise<T>): Promise<T> {
  writeFiles(folder, files);
  try {
    return await work();
  } finally {
    for (const name of Object.keys(files)) rmSync(join(folder, name), { force: true });
  }
}

/** The user of an SSH address is no secret, and is needed. */
export function withoutCredentials(text: string): string {
  return text.replace(/(?<=https?:\/\/)[^/@\s]*@/g, '');
}

/** The earliest of the limits that are set, so that ours never loosens the user's own waiting time. */
export function earliest(asOf: Date, ...limits: number[]): Date {
  return new Date(Math.min(asOf.getTime(), ...limits.filter((limit) => !Number.isNaN(limit))));
}

/** Turns to `other` if the attempt fails with this complaint, as where a registry gives no dates. */
export function orElse<T>(attempt: Promise<T>, complaint: RegExp, other: () => Promise<T>): Promise<T> {
  return attempt.catch((error: unknown) => {
    if (error instanceof StepFailed && complaint.test(error.output)) return other();
    throw error;
  });
}
