import { digest } from '../../base/digest';
import { canonicalJson, type Json } from '../../base/json';
import type { Client } from '../../clients/client';
import type { Declaration, Launch } from '../../config/model';
import type { Places } from '../../config/places';
import { isCodeLoadingVariable } from '../../launch/code-loading';
import { harmlessValue } from '../../launch/harmless';
import { redactText } from '../../launch/secrets';
import type { Program } from '../../launch/unwrap';

export type PinKind = 'env-file' | 'repository-input' | 'client-sandbox' | 'script';

/** 2 since imports, and the env files and package scripts that a command reaches, are pinned. 0.1.0 stored none. */
export const pinsVersion = 2;

/** A pin as the store keeps it. */
export interface StoredPin {
  readonly kind: PinKind;
  readonly file: string;
  /** Such as `NODE_OPTIONS in .env`. It holds no folder, so that it is the same in every checkout. */
  readonly name: string;
  readonly redacted: string;
  readonly digest: string;
  /** A sandbox rule that takes something away. Any other sandbox rule grants something. */
  readonly restricts?: boolean;
  /** For a script, the commit that was checked out when it was approved. */
  readonly commit?: string;
}

/** Something outside the entry that alters what runs. */
export interface Pin extends StoredPin {
  /** What a prompt shows: never masked if it loads code. */
  readonly shown: string;
  readonly loadsCode: boolean;
  /** The first `pinsVersion` that has it, unless every approval does. */
  readonly since?: number;
}

export interface Pins {
  readonly items: readonly Pin[];
  /** The files that could have held a pin, imports without their extension. Approved pins from other files belong to another project. */
  readonly consulted: readonly string[];
  /** Undefined when there are no pins. */
  readonly digest: string | undefined;
  /** Whether anything was consulted that 0.1.0 did not follow. */
  readonly reachesFurther?: boolean;
}

export interface PinValue {
  readonly key: string;
  readonly value: Json;
  readonly loadsCode: boolean;
  readonly restricts?: boolean;
}

/** What one file contributes, which may be nothing. */
export interface PinnedFile {
  readonly kind: PinKind;
  readonly file: string;
  readonly values: readonly PinValue[];
}

/** Throws `UnreadableFile` when a file that could hold a pin cannot be read. */
export type PinFinder = (declaration: Declaration, places: Places) => readonly PinnedFile[];

/** Like `PinFinder`, for what one of the entry's clients feeds in by itself. */
export type ClientPinFinder = (client: Client, declaration: Declaration, places: Places) => readonly PinnedFile[];

export interface StartedProgram extends Pick<Program, 'name' | 'argv'> {
  /** Its folder, where that is not the entry's. */
  readonly from?: string;
}

/** Like `PinFinder`, for one of the programs that the entry starts. */
export type ProgramPinFinder = (
  program: StartedProgram,
  declaration: Declaration,
  places: Places,
) => readonly PinnedFile[];

/** The values of an entry that decide what runs or whom it talks to. */
export function whatDecidesTheLaunch({ command, args, cwd, url, env }: Launch): Json {
  const loaders = [...env].filter(([name]) => isCodeLoadingVariable(name)).map(([, value]) => value);
  return [command ?? null, args, cwd ?? null, url ?? null, loaders];
}

export function pinsIn({ kind, file, values }: PinnedFile, places: Places): Pin[] {
  return values.map(({ key, value, loadsCode, restricts }) => {
    const text = typeof value === 'string' ? value : canonicalJson(value);
    const redacted = harmlessPin(text, key);
    const name = `${redactText(key)} in ${places.paths.basename(file)}`;
    return {
      kind,
      file,
      name,
      redacted,
      digest: digest([key, value]),
      restricts,
      loadsCode,
      shown: loadsCode ? text : redactText(text, key),
    };
  });
}

/** The digest that stands for a file's content is our own text. */
export function harmlessPin(text: string, key: string): string {
  return key === 'content' && text.startsWith('SHA-256 ') ? redactText(text, key) : harmlessValue(text, key);
}

export function storedPin({ kind, file, name, redacted, digest, restricts }: StoredPin): StoredPin {
  return { kind, file, name, redacted, digest, restricts };
}

/** Those that are of this project. */
export function consultedAmong<T extends StoredPin>(approved: readonly T[], { consulted }: Pins): T[] {
  if (approved.length === 0) return [];
  const files = new Set(consulted);
  return approved.filter(
    ({ kind, file }) => files.has(file) || (kind === 'script' && files.has(withoutExtension(file))),
  );
}

export function withoutExtension(file: string): string {
  return file.replace(/(?<=[^\\/])\.[^.\\/]*$/, '');
}

export function digestOfPins(pins: readonly StoredPin[]): string | undefined {
  return pins.length === 0 ? undefined : digest(pins.map((pin) => `${pin.kind} ${pin.digest}`).sort());
}
